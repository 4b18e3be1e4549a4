"""`tavily` against a loopback stand-in."""

import pytest

from web_services import Service, pointed_at, reply

HITS = [{"title": f"T{n}", "url": f"https://e.test/{n}", "content": f"C{n}", "score": 1 / n} for n in (1, 2)]
FOUND = reply({"answer": "Yes.", "results": HITS, "usage": {"credits": 1}})
FIRST = "1. T1\n   https://e.test/1\n   C1\n"
SECOND = "2. T2\n   https://e.test/2\n   C2\n"
LINK = "1. [T1](https://e.test/1)"
LINKS = f"{LINK}\n2. [T2](https://e.test/2)"
USUAL = {"query": "q", "max_results": 5, "search_depth": "basic", "topic": "general"}
USUAL |= {"include_answer": True, "include_usage": True}
PAGE = {"url": "https://e.test/1", "raw_content": "Raw"}
FAILURE = {"url": "https://e.test/2", "error": "Blocked"}
STARTED = reply({"request_id": "r-1", "status": "pending"}, 201)
WORKING = reply({"request_id": "r-1", "status": "in_progress"}, 202)


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(service):
    return {"tools": pointed_at(service, tavily={"api_key": "tvly-made-up"})}


def returned(agent, call):
    return agent.value(f"[tav.{call}]")[0]


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, f"Yes.\n\n{FIRST}\n{SECOND}\n## Sources\n{LINKS}\n\n[Credits: 1]"),
        ({"max_sources": 1}, f"Yes.\n\n{FIRST}\n{SECOND}\n## Sources\n{LINK}\n\n[Credits: 1]"),
        ({"min_score": 0.6}, f"Yes.\n\n{FIRST}\n## Sources\n{LINK}\n\n[Credits: 1]"),
        ({"min_score": 2}, "Yes.\nNo results found."),
        ({"output_format": "text_only"}, "Yes."),
        ({"output_format": "sources_only"}, LINKS),
    ],
)
def test_search(agent, service, options, text):
    service.will(FOUND)
    assert returned(agent, f"search('q', **{options})") == text
    sent = service.request
    assert (sent.method, sent.path, sent.json) == ("POST", "/tavily/search", USUAL)
    assert sent.headers["Authorization"] == "Bearer tvly-made-up"


@pytest.mark.parametrize(
    "options",
    [
        {"topic": "news", "days": 9},
        {"topic": "news", "time_range": "year"},
        {"max_results": 20, "search_depth": "advanced", "include_domains": ["a"], "exclude_domains": ["b"]},
    ],
)
def test_options_reach_tavily(agent, service, options):
    service.will(FOUND)
    returned(agent, f"search('q', **{options})")
    assert service.request.json == USUAL | options


def test_search_batch(agent, service):
    service.will(FOUND, reply({"detail": {"error": "Query is too long."}}, 400))
    text = returned(agent, "search_batch(['a', ('b', 'B')], 3, 'advanced', 'news', 'text_only')")
    assert text == "=== a ===\nYes.\n\n=== B ===\nError: Tavily answered 400 Bad Request: Query is too long."
    changes = {"query": "b", "max_results": 3, "search_depth": "advanced", "topic": "news", "days": 3}
    assert service.requests[1].json == USUAL | changes


def test_a_plan_that_is_used_up(agent, service):
    service.will(reply({"detail": {"error": "Over your plan's limit."}}, 432))
    error = agent.error("tavily.search('q')")
    assert "[LIMIT_EXCEEDED]" in error and "Tavily answered 432: Over your plan's limit." in error


def test_extract_names_the_pages_that_failed(agent, service):
    urls = [PAGE["url"], FAILURE["url"]]
    service.will(reply({"results": [PAGE], "failed_results": [FAILURE]}))
    text = returned(agent, f"extract({urls}, 'text', 'advanced')")
    assert text == "1. https://e.test/1\nRaw\n\nFailed (1):\n  - https://e.test/2: Blocked"
    sent = service.request
    assert (sent.path, sent.json) == (
        "/tavily/extract",
        {"urls": urls, "format": "text", "extract_depth": "advanced"},
    )
    service.will(reply({"results": [], "failed_results": [FAILURE]}))
    assert "https://e.test/2: Blocked" in agent.error(f"tavily.extract({urls})")


def test_extract_batch_tells_two_urls_from_a_label(agent, service):
    service.will(reply({"results": [PAGE]}))
    text = returned(agent, "extract_batch([['u1', 'u2'], (['u3'], 'Third')])")
    assert text == "=== u1 ===\n1. https://e.test/1\nRaw\n\n\n=== Third ===\n1. https://e.test/1\nRaw\n"
    assert [each.json["urls"] for each in service.requests] == [["u1", "u2"], ["u3"]]


def completed(content):
    return reply({"request_id": "r-1", "status": "completed", "content": content, "sources": HITS})


def test_research_is_waited_for_through_a_failed_request(agent, service):
    service.will(STARTED, WORKING, reply(status=502), completed("Report [2]"))
    assert returned(agent, "research('Why?', 'mini')") == f"Report [2]\n\n## Sources\n{LINKS}\n"
    first, *polls = service.requests
    assert (first.method, first.path, first.json) == (
        "POST",
        "/tavily/research",
        {"input": "Why?", "model": "mini"},
    )
    asked = [(each.method, each.path, each.query, each.headers["Authorization"]) for each in polls]
    assert asked == [("GET", "/tavily/research/r-1", {}, "Bearer tvly-made-up")] * 3


def test_a_report_with_its_own_sources_is_left_alone(agent, service):
    service.will(STARTED, completed(f"Report\n{LINKS}"))
    assert returned(agent, "research('Why?')") == f"Report\n{LINKS}"


@pytest.mark.parametrize(
    ("replies", "seconds", "words"),
    [
        ([STARTED, WORKING], 1, ["[TIMEOUT]", "r-1", "timeout_seconds"]),
        ([STARTED, reply({"status": "failed"})], 60, ["[TOOL_FAILED]", "`failed`", "r-1"]),
        ([STARTED, completed("")], 60, ["an empty report"]),
        ([reply({"status": "pending"})], 60, ["without `request_id`"]),
    ],
)
def test_research_that_gives_no_report(agent, service, replies, seconds, words):
    service.will(*replies)
    error = agent.error(f"tavily.research('Why?', timeout_seconds={seconds})")
    assert [word for word in words if word not in error] == [], error


@pytest.mark.parametrize(
    "call",
    [
        "search(' ')",
        "search('q', 21)",
        "search('q', topic='sport')",
        "search('q', days=31)",
        "search_batch([])",
        "extract([])",
        "extract(['u'] * 21)",
        "extract_batch([['u'], []])",
        "research(' ')",
    ],
)
def test_what_tavily_would_refuse_is_not_sent(agent, service, call):
    service.will(FOUND)
    agent.error(f"tavily.{call}")
    assert service.requests == []
