"""Replies, errors, redirects and retries."""

import base64
import threading

import pytest

from openapi_support import HANG_UP, Reply, body, failure, openapi, operation, record, service

pytest_plugins = ["openapi_fixtures"]

NOW = {"Retry-After": "0"}


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    paths = {
        "/a": {method: operation(method) for method in ("get", "put", "patch", "delete")},
        "/b": {"post": operation("post", requestBody=body(record(n="integer")))},
        "/c": {
            "post": operation("safe_post", x_cli_safety={"idempotent": True}),
            "put": operation("unsafe_put", x_cli_safety={"idempotent": False}),
            "get": operation("once", x_cli_retry={"recommended": False}),
            "patch": operation("insistent", x_cli_retry={"recommended": True, "maxAttempts": 5}),
        },
    }
    entry = service(shared_home, "api", openapi(paths), recorders[0])
    return {"services": {"api": entry, "hasty": entry | {"timeout": 0.2}}}


@pytest.mark.parametrize(
    ("content", "media_type", "value"),
    [
        (b'{"result": [1.5, null]}', "application/json", {"result": [1.5, None]}),
        (b'\xef\xbb\xbf{"a": 1}', "application/problem+json", {"a": 1}),
        (b"12", "application/json", 12),
        (b"12", "text/plain", "12"),
        (b"{broken", "application/json", "{broken"),
        ("é".encode("latin-1"), "text/plain; charset=ISO-8859-1", "é"),
        (b"", "application/json", None),
        (b"%\xff\x00", "application/pdf", {"base64": "Jf8A", "content_type": "application/pdf"}),
    ],
)
def test_a_reply_becomes_a_value(agent, wire, content, media_type, value):
    wire.will_answer(Reply(content, headers={"Content-Type": media_type}))
    assert agent.value("[api.get()]") == [value]


def test_an_image_reaches_the_client_as_one(agent, wire):
    wire.will_answer(Reply(b"\x89PNG", headers={"Content-Type": "image/png"}))
    (image,) = (block for block in agent.run("api.get()").content if block.type == "image")
    assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", b"\x89PNG")


def test_a_raw_call_gives_the_status_and_headers_but_no_cookie(agent, wire):
    wire.will_answer(Reply({"why": "gone"}, 410, {"ETag": "v1", "Set-Cookie": "session=abc"}))
    reply = agent.value("ot.call(name='api:get', raw=True)")
    assert (reply["status"], reply["body"], reply["headers"]["etag"]) == (410, {"why": "gone"}, "v1")
    assert "set-cookie" not in reply["headers"]


@pytest.mark.parametrize(
    ("status", "code"),
    [
        (400, "TOOL_FAILED"),
        (401, "NOT_AUTHORIZED"),
        (403, "NOT_AUTHORIZED"),
        (404, "TOOL_FAILED"),
        (500, "TOOL_FAILED"),
        (502, "UNAVAILABLE"),
    ],
)
def test_an_error_keeps_its_status_and_body_and_is_not_retried(agent, wire, status, code):
    wire.will_answer(Reply({"why": "no luck"}, status))
    error = failure(agent, "api.get()")
    assert (error["code"], error["details"]) == (code, {"status": status, "body": {"why": "no luck"}})
    assert wire.lines == ["GET /a"]


def test_an_uncaught_error_shows_the_status_and_body(agent, wire):
    wire.will_answer(Reply(b"title is taken", 409, {"Content-Type": "text/plain"}))
    text = agent.error("api.put()")
    assert "409" in text and "title is taken" in text


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize(
    ("name", "attempts"),
    [
        ("get", 3),
        ("put", 3),
        ("delete", 3),
        ("post", 1),
        ("patch", 1),
        ("safe_post", 3),
        ("unsafe_put", 1),
        ("once", 1),
        ("insistent", 5),
    ],
)
def test_only_what_is_safe_is_retried(agent, wire, status, name, attempts):
    wire.will_answer(*[Reply(status=status, headers=NOW)] * 9)
    assert failure(agent, f"api.{name}()")["details"]["status"] == status
    assert len(wire.requests) == attempts


def test_a_retry_gives_the_later_reply(agent, wire):
    wire.will_answer(Reply(status=503), Reply({"n": 2}))
    assert agent.value("api.get()") == {"n": 2}


@pytest.mark.parametrize("wait", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_long_wait_is_left_to_the_caller(agent, wire, wait):
    wire.will_answer(Reply(status=429, headers={"Retry-After": wait}))
    assert failure(agent, "api.get()")["details"]["retry_after"] == wait
    assert wire.lines == ["GET /a"]


def test_a_call_that_breaks_off_is_not_repeated(agent, wire):
    wire.will_answer(HANG_UP)
    error = failure(agent, "api.post(n=1)")
    assert error["code"] == "UNAVAILABLE" and "unknown" in error["message"]
    assert wire.lines == ["POST /b"]


def test_a_silent_service_times_out(agent, wire):
    released = threading.Event()
    wire.will_answer(lambda: released.wait() and HANG_UP)
    try:
        assert failure(agent, "hasty.get()")["code"] == "TIMEOUT"
    finally:
        released.set()


@pytest.mark.parametrize(
    ("call", "status", "line", "content"),
    [
        ("api.get()", 301, "GET /moved", b""),
        ("api.get()", 302, "GET /moved", b""),
        ("api.post(n=1)", 303, "GET /moved", b""),
        ("api.post(n=1)", 307, "POST /moved", b'{"n":1}'),
        ("api.post(n=1)", 308, "POST /moved", b'{"n":1}'),
    ],
)
def test_redirects_within_the_origin(agent, wire, call, status, line, content):
    wire.will_answer(Reply(status=status, headers={"Location": "moved"}), Reply([1]))
    assert agent.value(call) == [1]
    assert (wire.requests[1].line, wire.requests[1].body) == (line, content)


def test_endless_redirects_end(agent, wire):
    wire.will_answer(*[Reply(status=302, headers={"Location": "/a"})] * 50)
    assert failure(agent, "api.get()")["details"]["status"] == 302
    assert len(wire.requests) == 11
