"""A key goes to its own provider only, and no secret reaches a model, an error or a file."""

import json

import pytest

from chat_protocols import MODEL, PROTOCOLS
from chat_script import Call, Fault, Refusal, Say, run
from chat_support import Provider, Window, cli_chat, configure, keep_on_loopback

# The protocol of each at another address, and its variables.
BUILT_IN = {
    "anthropic": ("anthropic", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "openai": ("openai", "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "gemini": ("gemini", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"),
    "ollama": ("ollama", "OLLAMA_HOST", None),
}


def key_headers(request):
    names = ("authorization", "x-api-key", "x-goog-api-key")
    return {name: request.headers[name] for name in names if name in request.headers}


def own_header(provider):
    return {provider.protocol.key_header: provider.protocol.key_form.format(provider.key)}


def set_up_by_variables(home):
    keep_on_loopback(home)
    providers = {name: Provider(home, protocol) for name, (protocol, *_) in BUILT_IN.items()}
    for name, (_, address, key) in BUILT_IN.items():
        home.env |= {address: providers[name].url} | ({key: providers[name].key} if key else {})
    home.env["OLLAMA_HOST"] = providers["ollama"].url.removeprefix("http://")
    return providers


def test_each_provider_gets_its_own_key_as_a_chat_moves_among_them(home):
    providers = set_up_by_variables(home)
    providers["local"] = Provider(home)
    configure(home, {"local": {"base_url": providers["local"].origin}})
    chat = Window(home).chat("local", capabilities=["summarize"])
    for name in providers:
        chat.change(provider=name)
        assert chat.send()["text"] == "Hello"
    for name, provider in providers.items():
        expected = {} if name in ("local", "ollama") else own_header(provider)
        assert provider.look_ups
        for request in [provider.request, *provider.look_ups]:
            assert key_headers(request) == expected
            assert [
                other for other, each in providers.items() if other != name and request.holds(each.key)
            ] == []


def test_a_built_in_name_at_another_address_does_not_inherit_the_key(home):
    originals = set_up_by_variables(home)
    others = {name: Provider(home, protocol) for name, (protocol, *_) in BUILT_IN.items()}
    configure(home, {name: {"base_url": each.url} for name, each in others.items()})
    for name, other in others.items():
        assert home.cli(*cli_chat(name, "--no-tools", "Hi")) == "Hello\n"
        assert key_headers(other.request) == {} and not other.request.holds(originals[name].key)
        assert originals[name].requests + originals[name].look_ups == []


def test_a_redirect_is_not_followed(home):
    keep_on_loopback(home)
    providers, elsewhere = {name: Provider(home, name) for name in PROTOCOLS}, Provider(home)
    configure(home, providers)
    window = Window(home)
    for name, provider in providers.items():
        for status in (302, 307):
            moved = Refusal(status, "Moved", {"Location": elsewhere.origin + provider.protocol.path})
            provider.will(moved)
            window.refusal("list_models", provider=name)
            window("context_window", provider=name, model=MODEL)
            provider.pages = {request.path: moved for request in provider.look_ups}
            assert "redirect" in window.chat(name, capabilities=["summarize"]).send()["error"]
            assert "redirect" in json.dumps(window.refusal("list_models", provider=name))
    assert elsewhere.requests + elsewhere.look_ups == []


def test_without_a_key_a_provider_says_how_to_start_and_is_not_asked(home):
    nowhere = keep_on_loopback(home)
    listed = {each["name"]: each for each in Window(home)("list_providers")}
    for name, (*_, variable) in BUILT_IN.items():
        if variable:
            assert variable in listed[name]["problem"]
            done = home.attempt(*cli_chat(name, "Hi"))
            assert done.returncode != 0 and f"pegboard secret set {variable}" in done.stderr
    assert nowhere.requests + nowhere.look_ups == []


def test_a_provider_that_is_added_keeps_its_key_out_of_the_config(home):
    keep_on_loopback(home)
    home.configure(servers={})
    provider, window = Provider(home), Window(home)
    window("add_provider", name="mine", base_url=provider.url, api_key=provider.key)
    assert window.chat("mine").send()["text"] == "Hello"
    assert key_headers(provider.request) == own_header(provider)
    assert provider.key not in home.config.read_text()
    for name, url in [
        ("mine", provider.url),
        ("openai", provider.url),
        ("a b", provider.url),
        ("x", "nonsense"),
    ]:
        assert window.refusal("add_provider", name=name, base_url=url)["code"] == "INVALID_PARAMETERS"


def test_no_secret_reaches_a_model_an_error_or_a_file(home):
    keep_on_loopback(home)
    provider, unused, of_server = Provider(home), Provider(home), "server-5d4c3b2a"
    home.env["GEMINI_API_KEY"] = in_environment = "gemini-91827364"
    secrets = [provider.key, unused.key, of_server, in_environment]
    (home.project / "keys.txt").write_text("\n".join(secrets))
    probe = home.probe(env={"API_TOKEN": of_server})
    configure(home, {"used": provider, "unused": unused}, servers={"probe": probe})
    home.settle()
    seen = {}
    steps = {
        "run": [run("file.read(path='keys.txt')"), run("probe.leak(name='API_TOKEN')"), run("ot.config()")],
        "direct": [Call("file_read", {"path": "keys.txt"}), Call("probe_leak", {"name": "API_TOKEN"})],
    }
    failures = [Refusal(401, f"Bad key {provider.key}"), [Say("So"), Fault(f"Bad key {provider.key}")]]
    for (mode, made), failure in zip(steps.items(), failures, strict=True):
        provider.will(made, failure)
        done = home.attempt(*cli_chat("used", "--expose", mode, "--with", "filesystem", "Hi"))
        assert "Bad key [REDACTED" in done.stderr
        assert all("[REDACTED" in result for result in provider.requests[1].texts("result")[:2])
        seen |= {mode: done.stdout + done.stderr, f"{mode} request": json.dumps(provider.requests[1].body)}
    window = Window(home)
    provider.pages["/v1/models"] = failures[0]
    seen["models"] = json.dumps(window.refusal("list_models", provider="used"))
    seen["providers"] = json.dumps(window("list_providers"))
    data = home.data_dir()
    home.cli("stop")
    seen |= {str(file): file.read_bytes().decode("latin-1") for file in data.rglob("*") if file.is_file()}
    assert str(data / "pegboard.db") in seen
    assert [(place, secret) for place, text in seen.items() for secret in secrets if secret in text] == []


def test_a_secret_that_the_user_pastes_is_masked_for_the_model(home):
    keep_on_loopback(home)
    provider, unused = Provider(home), Provider(home)
    configure(home, {"used": provider, "unused": unused})
    home.cli(*cli_chat("used", "--no-tools", "--system", f"Use {provider.key}", f"Is {unused.key} right?"))
    assert provider.request.history == [
        ("system", "Use [REDACTED:secret]"),
        ("user", "Is [REDACTED:secret] right?"),
    ]


@pytest.mark.parametrize(
    ("key", "model"), [("ollama", "ollama/qwen3"), ("lmstudio", "lmstudio-community/gemma")]
)
def test_a_placeholder_key_does_not_spoil_the_model_s_name(home, key, model):
    keep_on_loopback(home)
    provider = Provider(home)
    configure(home, {"local": provider.entry(api_key=key)})
    home.cli("chat", "--provider", "local", "--model", model, "--no-tools", "Hi")
    assert provider.request.body["model"] == model
