"""Large replies are stored, and read back by pages."""

import json

import pytest

from agent import Agent, whole_text
from helpers import query

LINES = [
    f"row {number} {'Connection refused' if number % 100 == 0 else 'is fine and says so'}"
    for number in range(1, 344)
]


@pytest.fixture(scope="module")
def handle(agent):
    return agent.value(repr("\n".join(LINES)))["handle"]


@pytest.fixture(scope="module")
def page(agent, handle):
    return lambda arguments: agent.value(f"ot.result(handle={handle!r}, {arguments})")


def all_pages(agent, command):
    while command:
        page = agent.value(command)
        yield page
        command = page.get("next_query")


def test_the_threshold_counts_utf8_bytes(agent):
    assert agent.text("'é' * 2500") == "é" * 2500
    stub = agent.value("'é' * 2500 + 'x'")
    assert list(stub) == [
        "handle",
        "total_lines",
        "size_bytes",
        "content_type",
        "preview",
        "status",
        "next_query",
    ]
    assert (stub["size_bytes"], stub["status"]) == (5001, "ready")


@pytest.mark.parametrize(
    "code",
    ["'\\x01' * 99_999", "'😀\\n' * 9999", "{str(n) * 300: n for n in range(999)}", "print('\"' * 99_999)"],
)
def test_the_stub_is_small_whatever_the_content(agent, code):
    reply = whole_text(agent.run(code))
    assert '"handle"' in reply and len(reply.encode()) < 2048


def test_json_is_outlined_indented_and_loads_back(agent):
    stub = agent.value("{'items': [{'id': n} for n in range(777)], 'cursor': 'abc'}")
    assert "json" in stub["content_type"]
    assert all(word in json.dumps(stub["preview"]) for word in ("items", "777", "id", "cursor"))
    assert agent.value(f"ot.result(handle={stub['handle']!r}, limit=2)")["content"] == '{\n  "items": ['
    assert agent.value(f"ot.load(handle={stub['handle']!r})['items'][-1]") == {"id": 776}


def test_a_page(page, handle):
    first = page("limit=50")
    assert first.pop("next_query").startswith("ot.result(")
    assert first == {
        "handle": handle,
        "content": "\n".join(LINES[:50]),
        "total_lines": 343,
        "returned": 50,
        "offset": 1,
        "has_more": True,
        "progress": "lines 1-50 of 343 (15%)",
        "total_size_bytes": len("\n".join(LINES)),
    }


@pytest.mark.parametrize(
    ("arguments", "lines"),
    [
        ("offset=342", LINES[341:]),
        ("offset=999", []),
        ("tail=2, offset=5, search='refused'", LINES[-2:]),
        (r"search=r'ROW [12]00\b'", [LINES[99], LINES[199]]),
        ("search='conection refsued', fuzzy=True", LINES[99::100]),
        ("search='[12]00', context=1", [*LINES[98:101], "---", *LINES[198:201]]),
        ("search='absent'", []),
    ],
)
def test_filters(page, arguments, lines):
    found = page(arguments)
    assert (found["content"].splitlines(), found["has_more"]) == (lines, False)
    assert "next_query" not in found


def test_next_query_keeps_the_filter(agent, handle):
    pages = list(all_pages(agent, f"""ot.result(handle={handle!r}, search=r'''\\brefused|"'x''', limit=1)"""))
    assert [(page["content"], page["total_lines"]) for page in pages] == [
        (line, 3) for line in LINES[99::100]
    ]


def test_every_byte_of_one_long_line_is_reachable(agent):
    code = "''.join(f'{n}é😀\"' for n in range(9000))"
    pages = list(all_pages(agent, f"ot.result(handle={agent.value(code)['handle']!r}, limit=10**6)"))
    assert "".join(page["content"] for page in pages) == eval(code)
    assert len(pages) > 1 and all(page["continues"] for page in pages[:-1])


@pytest.mark.parametrize(
    ("arguments", "cause"), [("offset=0", "offset"), ("limit=-1", "limit"), ("search='('", "regex")]
)
def test_bad_paging_arguments(agent, handle, arguments, cause):
    assert cause in agent.error(f"ot.result(handle={handle!r}, {arguments})").split("\n")[0]


@pytest.mark.parametrize("function", ["result", "load"])
def test_an_unknown_handle(agent, function):
    assert agent.error_code(f"ot.{function}(handle='../pegboard.db')") == "NOT_FOUND"


def test_a_20_mb_result_is_stored_whole(agent):
    stub = agent.value("probe.repeat(text='x' * 99 + '\\n', times=200_000)")
    assert (stub["size_bytes"], stub["total_lines"]) == (20_000_000, 200_000)


def test_discovery_stays_inline_past_the_threshold(agent):
    reply = agent.text("ot.tool_info(pattern='ot.', info='full')")
    assert len(reply) > 5000 and isinstance(json.loads(reply), list)


def test_a_handle_survives_a_killed_engine_until_it_expires(home):
    home.configure(output={"result_ttl": 3600})
    agent = Agent(home)
    load = f"len(ot.load(handle={agent.value('chr(120) * 6000')['handle']!r}))"
    home.kill_engine()
    assert home.cli("run", load).strip() == "6000"
    query(home.data_dir() / "pegboard.db", "UPDATE results SET created_at = created_at - 3601000")
    assert agent.error_code(load) == "NOT_FOUND"


def test_a_full_store_evicts_the_oldest(home):
    home.configure(output={"max_store_mb": 1})
    agent = Agent(home)
    handles = [agent.value("'x' * 400_000")["handle"] for _ in range(3)]
    assert "max_store_mb" in agent.error("'x' * 2_000_000")
    assert [agent.error_code(f"ot.load(handle={each!r})") for each in handles] == [
        "NOT_FOUND",
        "no error",
        "no error",
    ]


def test_zero_turns_storing_off(home):
    home.configure(output={"max_inline_size": 0})
    assert Agent(home).text("'x' * 50_000") == "x" * 50_000
