"""The scripted providers speak as the real ones do, by the measure of their official SDKs."""

import pytest

from chat_protocols import PROTOCOLS
from chat_script import Call, End, Fault, Fetch, Refusal, Say, Search, Think
from chat_sdks import READERS, check_event, request_misfits
from chat_support import Provider

SCRIPT = [
    Think("Zwei Schritte, 二"),
    Search("tides", "https://a.test/"),
    Fetch("https://a.test/"),
    Say("Let me look 🔎."),
    Call("first", {"text": 'a "quoted" é', "deep": {"list": [1, 2]}}),
    Call("second", {}),
]


@pytest.fixture(scope="module", params=PROTOCOLS)
def provider(request, shared_home):
    return Provider(shared_home, request.param)


@pytest.fixture
def read(provider, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda: READERS[provider.protocol.name](provider)


def test_the_sdk_reads_a_script_to_its_thoughts_text_and_calls(provider, read):
    provider.will(SCRIPT)
    assert read() == (SCRIPT[0].text, SCRIPT[3].text, [(call.name, call.arguments) for call in SCRIPT[4:]])
    protocol, request = provider.protocol, provider.request
    assert request.headers[protocol.key_header] == protocol.key_form.format(provider.key)
    assert request.history == [("user", "Hi")]


@pytest.mark.parametrize("ending", [[], [End("limit")], [End("refusal")]])
def test_every_event_has_its_published_type(provider, ending):
    events = [each for each in provider.protocol.events(SCRIPT + ending) if isinstance(each, dict)]
    assert len(events) > len(SCRIPT)
    for event in events:
        check_event(provider.protocol.name, event)


@pytest.mark.parametrize("reply", [[Say("So"), Fault("Overloaded")], Refusal(429, "Overloaded")])
def test_the_sdk_takes_a_scripted_error_for_one(provider, read, reply):
    provider.will(reply)
    with pytest.raises(Exception, match="Overloaded"):
        read()


def test_the_judge_of_requests_takes_the_sdk_s_own_and_no_unknown_field(provider, read):
    provider.will(SCRIPT)
    read()
    name, body = provider.protocol.name, provider.request.body
    assert request_misfits(name, body) == []
    next(body[key] for key in ("messages", "input", "contents") if key in body)[0]["colour"] = "red"
    with pytest.raises((AssertionError, ValueError), match="colour"):
        assert request_misfits(name, body) == []
