"""The `ot_llm` pack, and the `ask` functions that go through it."""

import pytest

from agent import Agent
from chat_protocols import MODEL, PROTOCOLS
from chat_script import End, Hold, Refusal, Say
from chat_support import Provider, configure, keep_on_loopback

SECRET = "sk-4f9a1c77e2b04d58"
TRANSFORM = "llm.transform(data='one two', prompt='Count')"
ASK = "ctx.ask(ctx.write('one two'), q='How many?')"
TO_FILE = "llm.transform_file(prompt='Count', in_file='in.txt', out_file='out.txt')"
# Where each protocol is told to write JSON.
JSON_FIELDS = {
    "openai": {"response_format": {"type": "json_object"}},
    "responses": {"text": {"format": {"type": "json_object"}}},
    "gemini": {"generationConfig": {"temperature": 0.1, "responseMimeType": "application/json"}},
    "ollama": {"format": "json", "truncate": False, "shift": False},
    "anthropic": {},
}


@pytest.fixture(scope="module")
def nowhere(shared_home):
    """It stands at the address of every built-in provider."""
    nowhere = keep_on_loopback(shared_home)
    shared_home.env["OPENAI_API_KEY"] = "sk-of-the-environment-91c2"
    return nowhere


@pytest.fixture(scope="module")
def config(shared_home, nowhere):
    shared_home.write("secrets.yaml", {"SOME_TOKEN": SECRET})
    shared_home.write(shared_home.project / "in.txt", "one two")
    return {}


@pytest.fixture
def set_up(agent, shared_home):
    """Puts a config in force whose `ot_llm` asks a new scripted provider, and gives that."""

    def set_up(protocol="openai", settings=None, **sections):
        provider = Provider(shared_home, protocol)
        tools = {"ot_llm": {"provider": "local", "model": MODEL} | (settings or {})}
        configure(shared_home, {"local": provider}, tools=tools, **sections)
        shared_home.cli("run", "ot.reload()")
        return provider

    return set_up


def reconfigure(home, **sections):
    home.configure(**sections)
    home.cli("run", "ot.reload()")


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_transforms_and_a_cut_reply_is_an_error(agent, set_up, protocol):
    provider = set_up(protocol)
    provider.will([Say('```json\n{"n": 2}\n```')])
    assert agent.text("llm.transform(data={'a': [1]}, prompt='Count', json_mode=True)") == '{"n": 2}'
    request = provider.request
    assert request.texts("user") == ['<data>\n{"a":[1]}\n</data>\n\nCount\n\nReply with JSON only.']
    assert {key: request.body[key] for key in JSON_FIELDS[protocol]} == JSON_FIELDS[protocol]

    provider.will([Say("The first half"), End("limit")])
    assert "cut off" in agent.error(TRANSFORM)


def test_a_reply_that_is_of_no_use_is_an_error(agent, set_up):
    provider = set_up(settings={"timeout": 2})
    for reply, words in [
        ([Say(" ")], "empty"),
        ([Say("No"), End("refusal")], "refused"),
        (Refusal(401, f"bad key {provider.key}"), "bad key [REDACTED:secret]"),
        (Refusal(400, "over the context length"), "in parts"),
        (Hold(), "tools.ot_llm.timeout"),
    ]:
        provider.will(reply)
        assert words in agent.error(TRANSFORM)
    provider.will([Say("Two")])
    assert "not JSON" in agent.error("llm.transform(data='one two', prompt='Count', json_mode=True)")


def test_bad_input_reaches_no_model(agent, set_up):
    provider = set_up()
    for arguments, code in [
        ("data='a', prompt=' '", "INVALID_PARAMETERS"),
        ("data='', prompt='Count'", "INVALID_PARAMETERS"),
        ("data=[10**30 + 1], prompt='Count'", "INVALID_PARAMETERS"),
        ("data='a' * 5_000_000, prompt='Count'", "LIMIT_EXCEEDED"),
    ]:
        assert agent.error_code(f"llm.transform({arguments})") == code
    assert provider.requests == []


def test_a_model_that_takes_no_temperature_is_asked_without(agent, set_up):
    provider = set_up()
    provider.rules = [lambda body: "temperature" in body and "Unsupported value: 'temperature'"]
    assert agent.text(TRANSFORM) == "Hello"
    assert [request.body.get("temperature") for request in provider.requests] == [0.1, None]


@pytest.mark.parametrize("section", [None, "text", [1], {"base_url": {"a": 1}}, {"max_tokens": "many"}])
def test_no_provider_is_picked_and_any_llm_section_loads(agent, shared_home, nowhere, section):
    reconfigure(shared_home, llm=section, alias={"ponder": "util.think"})
    assert agent.text("ponder(thought='loaded')") == "loaded"
    assert agent.error_code("llm.transform(data='a', prompt='b', model='openai/gpt')") == "NOT_CONFIGURED"
    assert "ot_llm" in agent.error(ASK)
    assert nowhere.requests == []


def test_the_settings_of_onetool_and_which_key_goes_to_their_address(agent, shared_home):
    provider = Provider(shared_home)
    top = {"base_url": provider.url, "model": "weak", "max_tokens": 50, "embedding_model": "e"}
    reconfigure(shared_home, llm=top, tools={"ot_llm": {"model": "strong"}})
    assert agent.text(TRANSFORM) == "Hello"
    assert [provider.request.body[key] for key in ("model", "max_tokens")] == ["strong", 50]
    assert provider.request.headers["authorization"] is None

    shared_home.write("secrets.yaml", {"SOME_TOKEN": SECRET, "OPENAI_API_KEY": provider.key})
    shared_home.cli("run", "ot.reload()")
    provider.will([Say("Hello")])
    agent.text("llm.transform(data='a', prompt='b', model='anthropic/other')")
    assert provider.request.body["model"] == "anthropic/other"
    assert provider.request.headers["authorization"] == f"Bearer {provider.key}"


def test_a_client_cannot_choose_where_a_stored_key_goes(home):
    keep_on_loopback(home)
    provider = Provider(home)
    home.write("secrets.yaml", {"OPENAI_API_KEY": SECRET})
    home.configure(llm={"base_url": "${MODEL_ADDRESS}", "model": MODEL})
    Agent(home)
    client = Agent(home, env={"MODEL_ADDRESS": provider.url})
    assert "may not decide where a stored key goes" in client.error(TRANSFORM)
    assert provider.requests == []


def test_a_file_is_transformed_whole_or_not_at_all(agent, set_up, shared_home):
    provider = set_up()
    target = shared_home.project / "new/out.txt"
    call = "llm.transform_file(prompt='Count', in_file='in.txt', out_file='new/out.txt')"
    provider.will([Say("Zwölf\n")], [Say("Half"), End("limit")])
    assert agent.text(call) == "OK: Transformed in.txt -> new/out.txt (7 bytes)"
    assert "cut off" in agent.error(call)
    assert target.read_text(encoding="utf-8") == "Zwölf\n"

    provider.will([Say("Hello")])
    shared_home.write(shared_home.project / "latin.txt", b"caf\xe9")
    outside = shared_home.write(shared_home.root / "outside.txt", "private")
    for in_file, out_file, code in [
        ("latin.txt", "o.txt", "INVALID_PARAMETERS"),
        ("missing.txt", "o.txt", "NOT_FOUND"),
        ("in.txt", "new", "INVALID_PARAMETERS"),
        (str(outside), "o.txt", "NOT_AUTHORIZED"),
        ("in.txt", str(outside), "NOT_AUTHORIZED"),
    ]:
        assert agent.error_code(f"llm.transform_file('Count', {in_file!r}, {out_file!r})") == code
    assert provider.requests == []


def test_a_secret_reaches_no_model_and_is_not_lost_from_its_file(agent, set_up, shared_home):
    provider = set_up()
    source = shared_home.write(shared_home.project / "keys.txt", f"key = {SECRET}")
    provider.will([Say("KEY = [REDACTED:secret]")])
    assert "It is unchanged" in agent.error("llm.transform_file('Upper case', 'keys.txt', 'keys.txt')")
    assert provider.request.texts("user") == ["<data>\nkey = [REDACTED:secret]\n</data>\n\nUpper case"]
    assert source.read_text() == f"key = {SECRET}"
    said = agent.text("llm.transform_file('Upper case', 'keys.txt', 'upper.txt')")
    assert said.endswith("Secrets in it are now [REDACTED:secret]")


def test_several_questions_take_one_request_and_no_answer_is_guessed(agent, set_up):
    provider = set_up()
    call = "ctx.ask(ctx.write('one two'), q=['How many?', 'Which?'])['result']"
    provider.will([Say("Here you are:\n1. 2\n2. These:\n- one\n- two")])
    assert agent.value(call) == [
        {"question": "How many?", "answer": "2"},
        {"question": "Which?", "answer": "These:\n- one\n- two"},
    ]
    assert provider.request.holds("one two")
    for unclear in ("1. 2", "1. Steps:\n1. a\n2. b"):
        provider.will([Say(unclear)])
        assert "not 2 numbered answers" in agent.error(call)
    provider.will([Say("1. a\n2. b")])
    assert agent.value(f"{ASK}['result']") == [{"question": "How many?", "answer": "1. a\n2. b"}]
    assert "external-content" in agent.run(ASK).content[0].text


@pytest.mark.parametrize(
    ("restriction", "words"),
    [
        ({"settings": {"enabled": False}}, "ot_llm is disabled"),
        ({"policy": {"deny": ["ot_llm:transform"]}}, "policy.deny"),
        ({"policy": {"approval_required": ["ot_llm:transform"], "approval_timeout": 0.1}}, "approv"),
        (
            {"profiles": {"p": {"deny": ["ot_llm:transform"]}}, "policy": {"default_profile": "p"}},
            "profiles.p",
        ),
    ],
)
def test_no_tool_is_a_way_round_a_rule_about_transform(agent, set_up, restriction, words):
    provider = set_up(**restriction)
    for call in (TRANSFORM, TO_FILE, ASK):
        assert words in agent.error(call)
    assert provider.requests == []


@pytest.mark.parametrize(
    "restriction",
    [
        {"policy": {"deny": ["file:write"]}},
        {"policy": {"deny": ["file:read"]}},
        {"profiles": {"p": {"read_only": True}}, "policy": {"default_profile": "p"}},
    ],
)
def test_the_rules_about_files_hold_before_the_model_is_asked(agent, set_up, restriction):
    provider = set_up(**restriction)
    assert agent.error_code(TO_FILE) == "NOT_AUTHORIZED"
    assert provider.requests == []
    assert agent.text(TRANSFORM) == "Hello"
