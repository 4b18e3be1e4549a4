"""`context7` against a loopback stand-in."""

import pytest

from web_services import Service, pointed_at, reply

DOCS = reply("### Größe", content_type="text/plain")
LIBRARIES = {
    "results": [
        {"id": "/acme/nextjs-starter", "title": "Starter"},
        {"id": "/vercel/next.js", "title": "Next.js", "description": "The React Framework", "stars": 7},
    ]
}


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(service):
    return {"tools": pointed_at(service, context7={"api_key": "ctx7sk-made-up"})}


def doc(library):
    return f"[c7.doc({library!r}, 'a & b')]"


def test_search(agent, service):
    service.will(reply(LIBRARIES))
    assert agent.value("[context7.search('a & b', 'next')]") == [
        "- **Starter** (`/acme/nextjs-starter`)\n- **Next.js** (`/vercel/next.js`)\n  The React Framework"
    ]
    sent = service.request
    assert (sent.path, sent.query) == ("/context7/v2/libs/search", {"libraryName": "next", "query": "a & b"})
    assert sent.headers["Authorization"] == "Bearer ctx7sk-made-up"
    assert agent.value("context7.search('q', 'next', 'dict')") == LIBRARIES
    service.will(reply({"results": []}), reply({}))
    assert agent.text("context7.search('q', 'next')") == "No libraries found."
    assert "a reply without `results`" in agent.error("context7.search('q', 'next')")


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("/vercel/next.js", "/vercel/next.js"),
        ("vercel/next.js/v15.1.8", "/vercel/next.js/v15.1.8"),
        ("https://github.com/vercel/next.js.git", "/vercel/next.js"),
        ("github.com/vercel/next.js/", "/vercel/next.js"),
    ],
)
def test_an_id_is_used_as_it_is(agent, service, given, sent):
    service.will(DOCS)
    assert agent.value(doc(given)) == ["### Größe"]
    assert service.request.path == "/context7/v2/context"
    assert service.request.query == {"libraryId": sent, "query": "a & b", "type": "txt"}


def test_a_name_finds_only_the_library_of_that_name(agent, service):
    service.will(reply(LIBRARIES), DOCS)
    assert agent.value(doc("NextJS")) == ["[Resolved 'NextJS' → '/vercel/next.js']\n\n### Größe"]
    service.will(reply(LIBRARIES))
    error = agent.error(doc("next"))
    assert "[NOT_FOUND]" in error and "The nearest are /acme/nextjs-starter, /vercel/next.js." in error
    assert len(service.requests) == 1


def test_a_library_that_moved_is_followed_by_its_id(agent, service):
    moved = reply({"error": "library_redirected", "redirectUrl": "/new/b"}, 301)
    service.will(moved, DOCS)
    assert agent.value(doc("/old/b")) == ["[Resolved '/old/b' → '/new/b']\n\n### Größe"]
    assert [each.query["libraryId"] for each in service.requests] == ["/old/b", "/new/b"]
    service.will(moved)
    assert "more than 3 times" in agent.error(doc("/old/b"))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (reply({"error": "library_not_finalized"}, 202), ["[UNAVAILABLE]", "has not finished reading /a/b"]),
        (
            reply({"error": "tag_not_found", "message": "Available tags: v2"}, 404),
            ["[NOT_FOUND]", "tags: v2"],
        ),
        (reply({"error": "library_too_large", "message": "Too large"}, 422), ["[TOOL_FAILED]", "Too large"]),
    ],
)
def test_an_error_never_passes_for_documentation(agent, service, answer, words):
    service.will(answer)
    error = agent.error(doc("/a/b"))
    assert [word for word in words if word not in error] == [], error


@pytest.mark.parametrize(
    "arguments", ["'/a/b', ' '", "'', 'q'", "'/a/b', 'q' * 501", "'/a/b/c/d', 'q'", "'https://e.test/a', 'q'"]
)
def test_what_context7_would_refuse_is_not_sent(agent, service, arguments):
    service.will(DOCS)
    assert agent.error_code(f"context7.doc({arguments})") == "INVALID_PARAMETERS"
    assert service.requests == []
