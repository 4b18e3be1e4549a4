"""Every provider's protocol, against a scripted server. The official SDK's types judge each request."""

import base64
import json

import pytest

from chat_protocols import MODEL, PROTOCOLS
from chat_script import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    Call,
    Cut,
    End,
    Fault,
    Fetch,
    Hold,
    Raw,
    Refusal,
    Say,
    Search,
    Think,
)
from chat_sdks import request_misfits
from chat_support import Provider, Window, cli_chat, configure, keep_on_loopback
from helpers import Gate, calls
from support.waiting import until

MAX_STEPS = 4
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(40))).decode()
DIRECT = {"is_direct": True, "tools": ["probe.*"]}
DONE = [Say("Done")]

every = pytest.mark.parametrize("name", PROTOCOLS)


def only(*names):
    return pytest.mark.parametrize("name", names)


def echo(text, **fields):
    return Call("probe_echo", {"text": text}, **fields)


@pytest.fixture(scope="module")
def providers(shared_home):
    keep_on_loopback(shared_home)
    providers = {name: Provider(shared_home, name) for name in PROTOCOLS}
    entries = {name: each.entry(images=True) for name, each in providers.items()}
    entries["blind"] = providers["openai"].entry()
    configure(shared_home, entries, {"max_steps": MAX_STEPS}, servers={"probe": shared_home.probe()})
    shared_home.settle()
    return providers


@pytest.fixture(scope="module")
def window(shared_home, providers):
    return Window(shared_home)


@pytest.fixture
def provider(providers, name):
    provider = providers[name]
    provider.pages.clear()
    provider.will(DONE)
    yield provider
    for request in provider.requests:
        assert request.history
        # Anthropic's SDK has dropped these two, which its older models take.
        body = {key: value for key, value in request.body.items() if key not in ("temperature", "top_p")}
        assert request_misfits(name, body if name == "anthropic" else request.body) == []


@pytest.fixture
def chat(window, provider, name):
    return window.chat(name, **DIRECT)


@every
def test_text_arrives_before_the_rest_is_sent(provider, chat):
    hold = Hold()
    provider.will([Think("Wie spät? 🤔"), Say("Grüße, 世界 🌍"), hold, Say(" and\n\nmore")])
    chat.begin()
    until(lambda: chat.streamed() == "Grüße, 世界 🌍")
    so_far = chat.read()
    assert so_far["is_replying"] and so_far["messages"][1]["thoughts"] == "Wie spät? 🤔"
    hold.opened.set()
    reply = chat.finish()
    assert reply["text"] == chat.streamed() == "Grüße, 世界 🌍 and\n\nmore"
    assert (reply["ending"], reply["model"], reply["error"]) == ("complete", MODEL, None)
    assert (reply["input_tokens"], reply["output_tokens"]) == (INPUT_TOKENS, OUTPUT_TOKENS)


@every
def test_the_command_runs_a_turn(shared_home, provider, name):
    provider.will([Think("Hm"), Call("run", {"command": "probe.echo(text='ab') * 2"})], [Say("It is abab")])
    done = shared_home.attempt(*cli_chat(name, "--system", "Be brief", "Double it"))
    assert (done.returncode, done.stdout) == (0, "It is abab\n"), done.stderr
    assert "▸ tool call: run" in done.stderr
    first, second = provider.requests
    protocol = provider.protocol
    assert first.headers[protocol.key_header] == protocol.key_form.format(provider.key)
    assert first.tools == ["run"] and first.texts("user") == ["Double it"]
    assert first.texts("system")[0].startswith("Be brief\n")
    assert "abab" in second.texts("result")[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "openai": {"temperature": 0.5, "top_p": 0.25, "max_tokens": 4000, "reasoning_effort": "medium"},
        "responses": {
            "temperature": 0.5,
            "top_p": 0.25,
            "max_output_tokens": 4000,
            "reasoning": {"effort": "medium", "summary": "auto"},
            "store": False,
        },
        "anthropic": {
            "temperature": 0.5,
            "top_p": 0.25,
            "max_tokens": 4000,
            "thinking": {"type": "enabled", "budget_tokens": 2000},
        },
        "gemini": {
            "generationConfig": {
                "temperature": 0.5,
                "topP": 0.25,
                "maxOutputTokens": 4000,
                "thinkingConfig": {"includeThoughts": True},
            }
        },
        "ollama": {"options": {"temperature": 0.5, "top_p": 0.25, "num_predict": 4000}, "think": True},
    }.items(),
)
def test_parameters_are_sent_only_when_set(window, provider, name, expected):
    window.chat(name).send()
    parameters = {"temperature": 0.5, "top_p": 0.25, "max_tokens": 4000, "thinking": True}
    window.chat(name, parameters=parameters).send()
    window.chat(name, parameters={"thinking": False}).send()
    plain, tuned, _ = provider.requests
    assert expected.items() <= tuned.body.items()
    assert plain.body.keys() & expected.keys() <= {"store", "max_tokens"}
    assert (plain.tools, plain.history) == ([], [("user", "Hi")])


@every
def test_a_call_that_is_split_across_chunks_is_made_once(shared_home, provider, chat):
    text, before = 'a "quoted" \\ é 🌍\nsecond line', len(calls(shared_home))
    provider.will([Say("Looking"), echo(text)], DONE)
    assert chat.send()["text"] == "Done"
    assert [call["arguments"] for call in shared_home.journal("call")[before:]] == [{"text": text}]
    (call,) = chat.messages[1]["calls"]
    assert (call["tool"], json.loads(call["arguments"])) == ("probe.echo", {"text": text})
    assert provider.requests[1].history == [
        ("user", "Hi"),
        ("model", "Looking"),
        ("call", "probe_echo", {"text": text}),
        ("result", call["result"]["text"]),
    ]
    assert text in call["result"]["text"]


@every
def test_parallel_calls_run_at_once_and_answer_in_their_order(shared_home, provider, chat, name):
    gate = Gate(shared_home, f"parallel-{name}")
    provider.will(
        [Call("probe_wait_for", {"path": str(gate.path)}), echo("quick"), Call("probe_pid", {})], DONE
    )
    chat.begin()
    until(lambda: [result is not None for result in chat.results()] == [False, True, True])
    gate.open()
    assert chat.finish()["ending"] == "complete"
    slow, quick, _ = provider.requests[1].texts("result")
    assert "opened" in slow and "quick" in quick


@every
def test_thoughts_are_shown_and_go_back_as_they_came(provider, chat, name):
    thought = Think("First the echo.\n\nThen “done”.")
    provider.will([thought, echo("x")], DONE)
    chat.send()
    assert (chat.messages[1]["thoughts"], chat.messages[1]["text"]) == (thought.text, "")
    assert thought.signature not in json.dumps(chat.read())
    body = provider.requests[1].body
    match name:
        case "openai":
            assert body["messages"][1]["reasoning_content"] == thought.text
        case "ollama":
            assert body["messages"][1]["thinking"] == thought.text
        case "responses":
            item = body["input"][1]
            assert (item["summary"][0]["text"], item["encrypted_content"]) == (
                thought.text,
                thought.signature,
            )
        case "anthropic":
            block = {"type": "thinking", "thinking": thought.text, "signature": thought.signature}
            assert body["messages"][1]["content"][0] == block
        case "gemini":
            (call,) = [part for part in body["contents"][1]["parts"] if "functionCall" in part]
            assert call["thoughtSignature"] == thought.signature


@only("responses", "anthropic", "gemini")
def test_the_signature_of_an_answer_is_stored_for_the_next_turn(provider, chat):
    thought = Think("Hm")
    provider.will([thought, Say("One")], DONE)
    chat.send()
    chat.send("Again")
    assert provider.requests[1].holds(thought.signature)


@every
@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        (Fault("Overloaded"), "Overloaded"),
        (Cut(is_clean=True), "ended early"),
        (Cut(is_clean=False), "broke off"),
    ],
    ids=["error", "ended", "dropped"],
)
def test_a_broken_stream_keeps_the_texts_and_calls_nothing(shared_home, provider, chat, trouble, said):
    before = calls(shared_home)
    provider.will([Say("So far"), echo("never"), trouble], DONE)
    reply = chat.send()
    assert (reply["ending"], reply["calls"], chat.texts) == ("failed", [], ["Hi", "So far"])
    assert said in reply["error"]
    assert (len(provider.requests), calls(shared_home)) == (1, before)
    assert chat.send("Go on")["text"] == "Done"
    assert provider.requests[1].history == [("user", "Hi"), ("model", "So far"), ("user", "Go on")]


@every
@pytest.mark.parametrize("reply", [Raw(""), Raw("<html>Log in</html>", "text/html"), Raw("data: {oops\n\n")])
def test_what_is_no_stream_is_an_error(provider, chat, name, reply):
    provider.will(reply)
    failed = chat.send()
    assert failed["ending"] == "failed" and failed["error"].startswith(name)


@every
def test_a_short_rate_limit_is_waited_out(provider, chat):
    provider.will(Refusal(429, "Slow down", {"Retry-After": 0}), DONE)
    assert chat.send()["text"] == "Done"
    first, second = provider.requests
    assert first.body == second.body
    assert "is busy" in chat.heard("status")[0]["status"]


@every
@pytest.mark.parametrize(
    ("refusal", "attempts", "advice"),
    [
        (Refusal(429, "Slow down", {"Retry-After": 0}), 3, "Try again"),
        (Refusal(429, "Slow down", {"Retry-After": 3600}), 1, "Try again in 3600 s"),
        (Refusal(401, "Who are you"), 1, "Check its key"),
        (Refusal(404, "No such model"), 1, "Check the model's name"),
    ],
    ids=["lasting", "long", "key", "model"],
)
def test_a_refusal_keeps_the_user_s_text_for_a_retry(provider, chat, refusal, attempts, advice):
    provider.will(refusal)
    error = chat.send()["error"]
    assert f"{refusal.status}: {refusal.message}" in error and advice in error
    assert (len(provider.requests), chat.texts) == (attempts, ["Hi", ""])
    provider.will(DONE)
    chat.send(None, keep=1)
    assert (chat.texts, provider.request.history) == (["Hi", "Done"], [("user", "Hi")])


@pytest.mark.parametrize(
    ("name", "fields", "advice"),
    [
        (
            "gemini",
            {"details": [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "777s"}]},
            "777 s",
        ),
        ("responses", {"code": "insufficient_quota"}, "quota"),
    ],
)
def test_a_provider_s_own_word_on_a_rate_limit(provider, chat, fields, advice):
    provider.will(Refusal(429, "No", fields=fields))
    assert advice in chat.send()["error"]
    assert len(provider.requests) == 1


@every
def test_stopping_hangs_up_and_keeps_the_text(shared_home, provider, chat):
    hold, before = Hold(), calls(shared_home)
    provider.will([Say("So far"), echo("never"), hold], DONE)
    chat.begin()
    until(lambda: hold.reached.is_set() and chat.streamed() == "So far")
    reply = chat.stop()
    until(hold.abandoned.is_set)
    assert (reply["ending"], reply["text"], reply["calls"]) == ("stopped", "So far", [])
    assert calls(shared_home) == before
    chat.send("Go on")
    assert provider.requests[1].history == [("user", "Hi"), ("model", "So far"), ("user", "Go on")]


@every
def test_stopping_in_a_call_cancels_it_and_the_chat_goes_on(shared_home, provider, chat, name):
    gate, before = Gate(shared_home, f"stop-{name}"), len(shared_home.journal("cancelled"))
    provider.will([Call("probe_wait_for", {"path": str(gate.path)})], DONE)
    chat.begin()
    gate.reached()
    assert chat.stop()["ending"] == "stopped"
    until(lambda: len(shared_home.journal("cancelled")) > before)
    assert len(provider.requests) == 1
    assert chat.send("Go on")["text"] == "Done"
    assert [entry[0] for entry in provider.requests[1].history] == ["user", "call", "result", "user"]


@only("openai")
def test_stopping_ends_the_wait_for_a_rate_limit_or_for_headers(provider, chat):
    hold = Hold()
    provider.will(Refusal(429, "Slow down", {"Retry-After": 60}), hold)
    chat.begin()
    until(lambda: chat.read()["status"])
    assert (chat.stop()["ending"], chat.read()["status"], len(provider.requests)) == ("stopped", None, 1)
    chat.begin("Again")
    until(hold.reached.is_set)
    assert chat.stop()["ending"] == "stopped"
    until(hold.abandoned.is_set)
    assert provider.requests[1].history == [("user", "Hi\n\nAgain")]


@only("openai", "responses", "anthropic")
def test_arguments_that_are_not_json_go_back_as_an_error(shared_home, provider, chat):
    before = calls(shared_home)
    provider.will([Call("probe_echo", '{"text": "unclosed')], DONE)
    assert chat.send()["text"] == "Done"
    (call,) = chat.messages[1]["calls"]
    assert call["arguments"] == '{"text": "unclosed' and call["result"]["is_error"]
    assert "not a JSON object" in provider.requests[1].texts("result")[0]
    assert calls(shared_home) == before


@only("gemini")
def test_a_call_that_gemini_could_not_parse_goes_back_as_an_error(provider, chat):
    provider.will([End("MALFORMED_FUNCTION_CALL")], DONE)
    assert chat.send()["text"] == "Done"
    assert provider.requests[1].history != provider.requests[0].history


@every
def test_wrong_arguments_and_unknown_tools_go_back_as_errors(shared_home, provider, chat):
    before = calls(shared_home)
    provider.will([Call("probe_echo", {"txet": "x"}), Call("probe_ecko", {"text": "x"})], DONE)
    assert chat.send()["text"] == "Done"
    assert [result["is_error"] for result in chat.results()] == [True, True]
    arguments, tool = provider.requests[1].texts("result")
    assert "text" in arguments and "probe_echo" in tool
    assert calls(shared_home) == before


@only("openai", "anthropic")
def test_a_call_that_the_token_limit_cut_before_its_arguments_is_not_made(shared_home, provider, chat):
    before = calls(shared_home)
    provider.will([Call("probe_pid", ""), End("limit")], DONE)
    chat.send()
    assert calls(shared_home) == before


@every
def test_the_step_limit(provider, chat):
    provider.will(lambda _: [echo("again")])
    assert (chat.send()["ending"], len(provider.requests)) == ("step_limit", MAX_STEPS)
    provider.will(DONE)
    assert chat.send("Go on")["text"] == "Done"
    assert len(provider.request.texts("result")) == MAX_STEPS


@every
def test_the_token_limit_and_a_refusal_are_told_apart(provider, chat, name):
    provider.will([Say("So"), End("limit")], [Say("No"), End("refusal")])
    assert chat.send()["ending"] == "token_limit"
    # Ollama has no filter.
    assert chat.send()["ending"] == ("complete" if name == "ollama" else "refused")


def picture():
    content = [{"type": "text", "text": "A chart"}, {"type": "image", "mimeType": "image/png", "data": PNG}]
    return Call("probe_reply", {"result": {"content": content}})


@every
def test_an_image_reaches_the_user_and_the_model(provider, chat):
    provider.will([picture(), echo("after")], DONE)
    chat.send()
    assert chat.results()[0]["media"] == [{"mime_type": "image/png", "data": PNG}]
    assert provider.requests[1].texts("image") == [PNG]
    assert "A chart" in provider.requests[1].texts("result")[0]


@only("openai")
def test_a_local_model_is_only_told_of_an_image(window, provider):
    provider.will([picture()], DONE)
    window.chat("blind", **DIRECT).send()
    assert provider.requests[1].texts("image") == []
    assert "image/png" in provider.requests[1].texts("result")[0]


@pytest.mark.parametrize(
    ("name", "offered", "shown"),
    [
        ("anthropic", ["web_search", "web_fetch"], ["web_search", "web_fetch"]),
        ("gemini", ["googleSearch", "urlContext"], ["web_search", "web_fetch"]),
        ("responses", ["webfetch_fetch", "web_search"], ["web_search"]),
    ],
)
def test_a_provider_s_own_web_tools(window, provider, name, offered, shown):
    provider.will([Search("tides", "https://a.test/"), Fetch("https://b.test/"), Say("High")], DONE)
    chat = window.chat(name, is_direct=True, capabilities=["web_search", "web_fetch"])
    reply = chat.send()
    assert [tool for tool in provider.request.tools if "batch" not in tool] == offered
    assert [(call["tool"], call["is_native"]) for call in reply["calls"]] == [(tool, True) for tool in shown]
    assert "tides" in reply["calls"][0]["arguments"] and "https://a.test/" in json.dumps(reply["calls"][0])
    assert (reply["text"], reply["ending"]) == ("High", "complete")
    chat.send("Thanks")
    assert provider.requests[1].history == [("user", "Hi"), ("model", "High"), ("user", "Thanks")]


@only("anthropic")
def test_anthropic_s_pause_is_resumed_with_its_blocks(window, provider, name):
    provider.will([Search("tides", "https://a.test/"), End("pause_turn")], DONE)
    assert window.chat(name, capabilities=["web_search"]).send()["text"] == "Done"
    use, result = provider.requests[1].body["messages"][-1]["content"]
    assert (use["input"], result["content"][0]["encrypted_content"]) == ({"query": "tides"}, "RW5j")


@only("anthropic")
def test_anthropic_thinks_as_its_model_can(window, provider, name):
    kinds = {"adaptive": True, "enabled": False, "disabled": False, "between_tools": True}
    thinking = {"types": {kind: {"supported": is_taken} for kind, is_taken in kinds.items()}}
    provider.pages["/v1/models/new"] = {"max_tokens": 8192, "capabilities": {"thinking": thinking}}
    for is_on in (True, False):
        window.chat(name, model="new", parameters={"thinking": is_on}).send()
    sent = [(request.body["thinking"]["type"], request.body["max_tokens"]) for request in provider.requests]
    assert sent == [("adaptive", 8192), ("between_tools", 8192)]


@only("anthropic")
def test_anthropic_s_budget_for_thoughts_is_below_the_limit_of_tokens(window, provider, name):
    window.chat(name, parameters={"thinking": True, "max_tokens": 1000}).send()
    body = provider.request.body
    assert body.get("thinking", {}).get("budget_tokens", 0) < body["max_tokens"]


@every
@pytest.mark.parametrize("earlier", PROTOCOLS)
def test_another_provider_gets_the_history_and_no_signature(window, providers, provider, name, earlier):
    thought = Think("Private")
    # Some servers number their calls afresh in each reply, in a form that others refuse.
    ids = ["functions.echo:0"] * 2 if earlier == "openai" else ["call_a", "call_b"]
    providers[earlier].will([thought, Say("Looking"), echo("a", id=ids[0])], [echo("b", id=ids[1])], DONE)
    chat = window.chat(earlier, **DIRECT)
    chat.send()
    provider.will([Say("Me too")])
    chat.change(provider=name)
    assert chat.send("And you?")["text"] == "Me too"
    a, b = (result["text"] for result in chat.results())
    assert provider.request.history == [
        *[("user", "Hi"), ("model", "Looking"), ("call", "probe_echo", {"text": "a"}), ("result", a)],
        *[("call", "probe_echo", {"text": "b"}), ("result", b), ("model", "Done"), ("user", "And you?")],
    ]
    if name != earlier:
        assert not provider.request.holds(thought.signature)
        assert not provider.request.holds(providers[earlier].key)


def completions(*deltas):
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    return Raw("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n")


def piece(arguments, name=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}} | fields]}


A, B = '{"text": "a"}', '{"text": "b"}'
WHOLE = [piece(each, "probe_echo", id="x")["tool_calls"][0] for each in (A, B)]
QUIRKS = {
    "interleaved": completions(
        piece(A[:5], "probe_echo", index=0, id="x"),
        piece(B[:5], "probe_echo", index=1, id="y"),
        piece(A[5:], index=0),
        piece(B[5:], index=1),
    ),
    "one index": completions(
        piece(A, "probe_echo", index=0, id="x"), piece(B, "probe_echo", index=0, id="y")
    ),
    "no index": completions(piece(A, "probe_echo", id="x"), piece(B, "probe_echo", id="y")),
    "no ids": completions(piece(A, "probe_echo", index=0), piece(B, "probe_echo", index=1)),
    "one id": completions(piece(A, "probe_echo", index=0, id="x"), piece(B, "probe_echo", index=1, id="x")),
    "name repeated": completions(
        piece(A[:5], "probe_echo", index=0, id="x"),
        piece(A[5:], "probe_echo", index=0, id="x"),
        piece(json.loads(B), "probe_echo", index=1, id="y"),
    ),
    "not streamed": {
        "choices": [
            {"message": {"tool_calls": [WHOLE[0], WHOLE[1] | {"id": "y"}]}, "finish_reason": "tool_calls"}
        ]
    },
}


@only("openai")
@pytest.mark.parametrize("quirk", QUIRKS)
def test_compatible_servers_differ_in_how_they_send_calls(provider, chat, quirk):
    provider.will(QUIRKS[quirk], DONE)
    chat.send()
    made = chat.messages[1]["calls"]
    assert [(call["tool"], json.loads(call["arguments"])["text"]) for call in made] == [
        ("probe.echo", "a"),
        ("probe.echo", "b"),
    ]
    assert made[0]["id"] != made[1]["id"]


@pytest.mark.parametrize(
    ("name", "path", "page"),
    [
        ("openai", "/v1/models", {"object": "list", "data": [{"id": "a"}, {"id": "b/c"}]}),
        ("responses", "/v1/models", {"object": "list", "data": [{"id": "a"}, {"id": "b/c"}]}),
        ("anthropic", "/v1/models?limit=1000", {"data": [{"id": "a"}, {"id": "b/c"}], "has_more": False}),
        ("ollama", "/api/tags", {"models": [{"name": "a"}, {"name": "b/c"}]}),
        (
            "gemini",
            "/v1beta/models?pageSize=1000",
            {
                "models": [
                    {"name": f"models/{model}", "supportedGenerationMethods": [method]}
                    for model, method in [
                        ("a", "generateContent"),
                        ("e", "embedContent"),
                        ("b/c", "generateContent"),
                    ]
                ]
            },
        ),
    ],
)
def test_the_list_of_models(window, provider, name, path, page):
    provider.pages[path] = page
    assert window("list_models", provider=name) == ["a", "b/c"]
