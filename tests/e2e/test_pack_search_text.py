"""The text that `brave` and `ground` give when asked for it, against loopback stand-ins."""

import pytest

from web_services import SILENCE, Service, brave_hits, gemini_answer, pointed_at, reply

HITS = [
    {
        "title": f"T{n}",
        "url": f"https://e.test/{n}",
        "description": f"D{n}",
        "age": f"{3 - n} days ago",
        "page_age": f"2024-01-0{n}T00:00:00",
        "breaking": n == 2,
        "meta_url": {"hostname": "e.test"},
        "source": "e.test",
        "confidence": "high",
        "properties": {"url": "https://e.test/i.png", "width": 4, "height": 3},
        "video": {"duration": "01:00", "views": 1234, "creator": "Cr"},
    }
    for n in (1, 2)
]
RESULTS = "1. T1\n   2 days ago\n   https://e.test/1\n   D1\n\n"
RESULTS += "2. [BREAKING] T2\n   1 days ago\n   https://e.test/2\n   D2\n"
LINKS = "1. [T1](https://e.test/1)\n2. [T2](https://e.test/2)"
ANSWER = "Yes\n\n## Sources\n1. [a.test](https://a.test/)\n"


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(service):
    key = {"api_key": "made-up-key"}
    return {"tools": pointed_at(service, brave=key, ground=key | {"model": "configured"})}


def returned(agent, call):
    return agent.value(f"[{call}]")[0]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ("search('q', output_format='full')", f"{RESULTS}\n## Sources\n{LINKS}\n"),
        ("search('q', max_sources=1)", f"{RESULTS}\n## Sources\n1. [T1](https://e.test/1)\n"),
        ("search('q', output_format='text_only')", RESULTS),
        ("search('q', output_format='sources_only')", LINKS),
        ("search('q', output_format='sources_only', max_sources=0)", "No sources found."),
        (
            "news('q', output_format='full')",
            "1. [BREAKING] T2\n   Source: e.test (1 days ago)\n   https://e.test/2\n\n"
            "2. T1\n   Source: e.test (2 days ago)\n   https://e.test/1\n",
        ),
    ],
)
def test_brave(agent, service, call, text):
    service.will(reply({"web": {"results": HITS}, "results": HITS}))
    assert returned(agent, f"brave.{call}") == text
    assert set(service.request.query) <= {"q", "count", "text_decorations"}


@pytest.mark.parametrize(
    ("tool", "details"),
    [
        ("image", ["Confidence: high", "Size: 4x3", "Source: e.test", "Image: https://e.test/i.png"]),
        ("video", ["Creator: Cr", "Duration: 01:00", "Views: 1234", "D1"]),
    ],
)
def test_brave_media(agent, service, tool, details):
    call = f"brave.{tool}('q', output_format='full')"
    service.will(reply({"results": HITS[:1]}), reply({"results": []}))
    assert returned(agent, call) == "\n   ".join(["1. T1", *details, "https://e.test/1\n"])
    assert returned(agent, call) == f"No {tool} results found."


def test_a_batch_passes_its_options_on_and_labels_its_parts(agent, service):
    options = {"country": "DE", "search_lang": "de", "safesearch": "off", "freshness": "pw"}
    service.will(brave_hits("a"), reply(status=500), brave_hits("c"))
    call = (
        f"brave.search_batch(['one', 'two', ('three', 'Last')], 3, output_format='sources_only', **{options})"
    )
    assert returned(agent, call) == (
        "=== one ===\n1. [a](https://a.test/)\n\n"
        "=== two ===\nError: Brave Search answered 500 Internal Server Error\nTry again later.\n\n"
        "=== Last ===\n1. [c](https://c.test/)"
    )
    assert service.requests[2].query == options | {"q": "three", "count": "3", "text_decorations": "false"}


def test_a_batch_of_data_is_keyed_by_label(agent, service):
    service.will(brave_hits("a"))
    assert agent.value("brave.search_batch([('one', 'A')])") == {
        "A": [{"title": "a", "url": "https://a.test/"}]
    }
    assert agent.error_code("brave.search_batch([('one', 'A'), ('two', 'A')])") == "INVALID_PARAMETERS"
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("call", "text"),
    [
        ("search('q', output_format='full')", ANSWER),
        ("search('q', max_sources=0)", "Yes"),
        ("search('q', output_format='text_only')", "Yes"),
        ("docs('q', output_format='sources_only')", "1. [a.test](https://a.test/)\n"),
        ("search_batch(['a', ('b', 'B')], output_format='text_only')", "=== a ===\nYes\n\n=== B ===\nYes"),
    ],
)
def test_ground(agent, service, call, text):
    service.will(gemini_answer("Yes"))
    assert returned(agent, f"ground.{call}") == text


def test_repeated_sources_go_before_the_list_is_cut(agent, service):
    chunks = [{"web": {"uri": f"https://e.test/{n}", "title": f"T{n}"}} for n in (1, 1, 2, 3)]
    candidate = {"content": {"parts": [{"text": "Yes"}]}, "groundingMetadata": {"groundingChunks": chunks}}
    service.will(reply({"candidates": [candidate]}))
    assert returned(agent, "ground.dev('q', max_sources=2)") == f"Yes\n\n## Sources\n{LINKS}\n"


@pytest.mark.parametrize(
    ("call", "guidance"),
    [
        (
            "dev('q', 'Rust', 'Tokio')",
            "Language: Rust\n\nFramework: Tokio\n\n"
            "Prefer GitHub, Stack Overflow and the official documentation, and show working code.",
        ),
        ("docs('q', 'SQLite')", "Technology: SQLite\n\nAnswer from the official documentation."),
        ("reddit('q', 'r/rust')", "Answer from the discussions on reddit.com/r/rust."),
        ("reddit('q')", "Answer from the discussions on reddit.com."),
    ],
)
def test_ground_steers_the_search(agent, service, call, guidance):
    service.will(gemini_answer("Yes"))
    assert returned(agent, f"ground.{call}") == ANSWER
    assert service.request.json["contents"][0]["parts"] == [{"text": f"q\n\n{guidance}"}]
    assert service.request.path == "/ground/v1beta/models/configured:generateContent"


def test_a_call_s_own_model_and_timeout(agent, service):
    service.will(gemini_answer("Yes"))
    assert agent.value("ground.search('q', model='own', timeout=60)")["answer"] == "Yes"
    assert service.request.path == "/ground/v1beta/models/own:generateContent"
    service.will(SILENCE)
    error = agent.error("ground.dev('q', timeout=0.2)")
    assert "[TIMEOUT]" in error and "longer than 0.2 s" in error and "pass a longer timeout" in error
