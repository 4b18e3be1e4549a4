"""The `ot_context` pack: a face on the result store."""

import json

import jmespath
import pytest

from agent import Agent, whole_text
from chat_support import Window

SECRET = "sk-4f9a1c77e2b04d58"
NOTES = "# T\nintro\n## A\naa\n### B\nbb\n## C\ncc"
DATA = {
    "z": 1,
    "items": [
        {"id": 3, "name": "cé", "tags": ["x", "y"], "price": 1.5, "day": "2026-03-01"},
        {"id": -1, "name": "a", "tags": [], "price": 10, "day": "2025-12-31"},
        {"id": 2, "name": "b", "tags": ["y"], "price": 10, "day": None},
    ],
    "a-b": {"n": None, "t": True},
}
EXPRESSIONS = """
@ ; * ; keys(@) ; values("a-b") ; items[-1] ; items[].tags[] ; items[*].day ; items[::-1].id ; items[1:9].id
items[-9:-1].id ; items[1::2147483647].id ; items[?price > `2`].name ; items[?day >= '2026'].id
items[?!tags].id ; items[?id == `2` || name == 'a'] | [0] ; items[?tags && price != `10.0`].id
items[].{z: name, a: id} ; items[].[id, nope] ; items[?tags == `["y"]`].id ; `{"b": 1, "a": "\\`"}`
sort_by(items, &price)[].id ; max_by(items, &price).id ; min_by(items, &name).id ; map(&day, items)
sum(items[].id) ; sum(items[].price) ; avg(items[].id) ; avg(`[]`) ; max(items[].name) ; min(items[].id)
sort(items[].name) ; abs(items[1].id) ; ceil(items[0].price) ; floor(items[0].price) ; length(items[0].name)
join(', ', items[].name) ; reverse(items[0].name) ; contains(items[0].tags, 'x') ; contains('abc', 'd')
starts_with('abc', 'a') ; ends_with('abc', 'a') ; merge("a-b", {t: z}) ; not_null(nope, z) ; to_array(z)
to_number('007') ; to_number('1.5') ; to_number('x') ; to_string("a-b") ; type(items) ; nope.[a] ; z[0]
"""


@pytest.fixture(scope="module")
def config(shared_home):
    shared_home.write("secrets.yaml", {"SOME_TOKEN": SECRET})
    return {"profiles": {"reader": {"read_only": True}, "other": {}}}


@pytest.fixture(autouse=True)
def nothing_stored(agent):
    agent.text("ctx.purge(delete_all=True)")


def store(agent, text, source=""):
    return agent.text(f"ctx.write({text!r}, source={source!r})['handle']")


def query(agent, handle, expression):
    return agent.text(f"ctx.query({handle!r}, {expression!r})['result']")


def test_writing_and_describing(agent):
    written = agent.value(f"ctx.write({NOTES!r}, source='Notes', verbose=True)")
    handle = written["handle"]
    summary = {"handle": handle, "source": "Notes", "format": "markdown", "size_bytes": 34, "total_lines": 8}
    summary["status"] = "ready"
    assert written == summary | {"preview": "# T\nintro\n## A\naa\n### B"}
    agent.text(f"ctx.read({written!r})")
    inspected = agent.value(f"ctx.inspect({handle!r})")
    meta = summary | {"created_at": inspected["created_at"], "access_count": 1}
    assert inspected == meta | {"toc_entries": 4, "ttl_remaining": inspected["ttl_remaining"]}
    assert agent.value(f"ctx.read({handle!r}, mode='meta', store=None, config=None)") == meta

    store(agent, "other")
    (listed,) = agent.value("ctx.list(source='NOTE', status='ready')")
    assert listed == summary | {"command": f"ctx.read('{handle}')", "ttl_remaining": listed["ttl_remaining"]}
    assert agent.value("ctx.list(status='failed')") == []
    assert agent.value("ctx.stats()") == {
        "total_handles": 2,
        "handles_by_status": {"ready": 2},
        "total_bytes_stored": 39,
        "estimated_tokens_saved": 9,
    }


@pytest.mark.parametrize(
    ("text", "format", "display"),
    [
        (
            NOTES,
            "markdown",
            "1. T (H1, line 1)\n  2. A (H2, line 3)\n    3. B (H3, line 5)\n  4. C (H2, line 7)",
        ),
        ('{"z": [1], "o": {}, "f": 1.0}', "json", "z (list, 1 items)\no (dict, 0 keys)\nf (float)"),
        ("- a\n- b", "yaml", "[array] (list, 2 items)"),
        ("```\n# comment\n```", "text", None),
        ("", "text", None),
    ],
)
def test_formats(agent, text, format, display):
    toc = agent.value(f"ctx.toc(ctx.write({text!r}))")
    assert (toc["format"], toc.get("display")) == (format, display)


def test_pages(agent):
    handle = store(agent, NOTES)
    page = agent.value(f"ctx.read({handle!r}, offset=2, limit=2)")
    assert page == {
        "handle": handle,
        "content": "intro\n## A",
        "total_lines": 8,
        "returned": 2,
        "offset": 2,
        "has_more": True,
        "progress": "lines 2-3 of 8 (37%)",
        "total_size_bytes": 34,
        "next_query": f"ctx.read('{handle}', offset=4, limit=2)",
    }
    assert agent.value(page["next_query"])["content"] == "aa\n### B"
    assert agent.value(f"ctx.read({handle!r}, tail=2)")["content"] == "## C\ncc"
    assert agent.value(f"ctx.read({handle!r}, offset=9)")["returned"] == 0


def test_a_long_line_says_that_it_is_cut_and_a_slice_gives_it_whole(agent):
    calls = "[ctx.read(h), ctx.grep(h, 'É'), ctx.slice(h, '1:1')]"
    contents = agent.value(f"h = ctx.write('é' * 900)\n[each['content'] for each in {calls}]")
    assert contents == ["é" * 500 + "  [+400 chars]"] * 2 + ["é" * 900]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("grep(h, 'AA|cc')", {"content": "aa\ncc", "returned": 2}),
        ("grep(h, 'intro|cc', context=1)", {"content": "# T\nintro\n## A\n---\n## C\ncc", "returned": 6}),
        ("grep(h, 'aa|bb', context=1)", {"content": "## A\naa\n### B\nbb\n## C", "returned": 5}),
        ("slice(h, '7:99')", {"select": "7:99", "content": "## C\ncc", "start_line": 7, "end_line": 8}),
        (
            "slice(h, '#2')",
            {"section": 2, "title": "A", "content": "## A\naa\n### B\nbb", "start_line": 3, "end_line": 6},
        ),
        (
            "slice(h, 'b')",
            {"section": 3, "title": "B", "content": "### B\nbb", "start_line": 5, "end_line": 6},
        ),
    ],
)
def test_parts(agent, call, expected):
    handle = store(agent, NOTES)
    assert agent.value(f"h = {handle!r}\nctx.{call}") == {"handle": handle} | expected


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("read('0123456789ab')", "No stored result"),
        ("read(h, offset=0)", "offset"),
        ("read(h, mode='z')", "no mode z"),
        ("grep(h, '(')", "not a valid regex"),
        ("slice(h, '5:2')", "no lines 5:2"),
        ("slice(h, '#9')", "no section #9"),
        ("query(h, 'a')", "not JSON"),
        ("list(status='z')", "no status z"),
        ("purge(minutes=0)", "minutes"),
        ("write({'a': 1})", "json.dumps"),
        ("write('a' * 68_000_000)", "limit"),
    ],
)
def test_mistakes(agent, call, words):
    assert words in agent.error(f"h = ctx.write({NOTES!r})\nctx.{call}")


def test_queries_agree_with_the_python_library(agent):
    handle = store(agent, json.dumps(DATA))
    for expression in EXPRESSIONS.strip().replace("\n", " ; ").split(" ; "):
        # The list keeps a null from being an error, and makes every result JSON.
        found = query(agent, handle, f"[({expression})]")
        assert found == json.dumps([jmespath.search(expression, DATA)], indent=2, ensure_ascii=False), (
            expression
        )
    assert [query(agent, handle, each) for each in ("z", "items[0].name", '"a-b".t')] == ["1", "cé", "True"]
    for expression, words in [("nope", "nothing"), ("a[", "not valid"), ("sum(items)", "sum(numbers)")]:
        assert words in agent.error(f"ctx.query({handle!r}, {expression!r})")
    assert query(agent, store(agent, "# A comment\na: [no, 2]"), "a[0]") == "no"


def test_numbers_stay_exact(agent):
    ids = [9007199254740993, 9007199254740992, 10**30 + 1, 10**30]
    handle = store(agent, f'{{"ids": {ids}, "price": 0.10000000000000000001}}')
    for wanted in ids:
        assert json.loads(query(agent, handle, f"ids[?@ == `{wanted}`]")) == [wanted]
    assert json.loads(query(agent, handle, "[sum(ids), sort(ids)]")) == [sum(ids), sorted(ids)]
    assert query(agent, handle, "price") == "0.10000000000000000001"
    assert agent.error_code(f"ctx.query(ctx.write('id: {10**30 + 1}'), 'id')") == "INVALID_PARAMETERS"


@pytest.mark.parametrize(
    "expression",
    [
        "(" * 5000 + "@" + ")" * 5000,
        "@" + " | [@, @][]" * 100,
        "@" + " | [@, @]" * 100,
        "'ab'" + " | join('', [@, @])" * 90,
    ],
    ids=["long", "many values", "long result", "long text"],
)
def test_a_query_that_would_not_end_is_refused(agent, expression):
    assert agent.error_code(f"ctx.query(ctx.write('[1]'), {expression!r})") == "LIMIT_EXCEEDED"


def test_the_deepest_query_fits_the_stack(agent):
    handle = store(agent, "[1]")
    assert query(agent, handle, "!" * 1998 + "@") == "True"
    assert query(agent, handle, "length(" + "[" * 990 + "@" + "]" * 990 + ")") == "1"
    assert agent.error_code(f"ctx.query({handle!r}, '(' * 2000)") == "INVALID_PARAMETERS"
    assert agent.error_code("ctx.query(ctx.write('[' * 5000 + ']' * 5000), '@')") == "LIMIT_EXCEEDED"
    assert agent.value("ctx.write('- ' * 5000 + 'a')")["format"] == "text"


def test_handles_of_replies_and_of_ctx_are_the_same_thing(agent):
    reply = agent.value("{'rows': list(range(3000)), 'log': 'a line\\n' * 2000}")
    handle = reply["handle"]
    assert agent.value(f"ctx.query({reply!r}, 'rows[-1]')")["result"] == "2999"
    assert [entry["handle"] for entry in agent.value("ctx.list(source='rows')")] == [handle]
    agent.text(f"ctx.append({handle!r}, 'the end')")
    assert "the end" in agent.value(f"ot.result({handle!r}, search='the end')")["content"]

    assert agent.value("ot.load(ctx.write('{\"a\": [1, 2]}')['handle'])") == {"a": [1, 2]}
    assert agent.value("ot.result(ctx.write('a\\nb')['handle'], offset=2)")["content"] == "b"
    assert agent.value("ot.result(ctx.write('a\\nb'), offset=2)")["content"] == "b"
    assert agent.text("ot.load(ctx.write(ctx.write('copied')))") == "copied"


def test_appending_and_removing(agent):
    handle = store(agent, "a: 1", "kept")
    appended = agent.value(f"ctx.append({handle!r}, 'b: 2')")
    assert appended == {
        "handle": handle,
        "status": "ready",
        "format": "yaml",
        "size_bytes": 9,
        "total_lines": 2,
    }
    agent.text(f"ot.parallel([(ctx.append, dict(handle={handle!r}, content='x\\n' * 99 + 'x'))] * 8)")
    assert agent.value(f"ot.result({handle!r}, offset=802)")["content"] == "x"

    store(agent, "12345", "scratch")
    assert agent.value("ctx.purge()") == {"deleted": 0, "bytes_freed": 0}
    assert agent.value("ctx.purge(delete_all=True, source='scratch')") == {"deleted": 1, "bytes_freed": 5}
    assert agent.value(f"ctx.delete({handle!r})") == {"deleted": handle}
    assert agent.error_code(f"ot.result({handle!r})") == "NOT_FOUND"


def test_a_secret_is_not_stored_and_outside_text_keeps_its_boundary(agent, shared_home):
    shared_home.write(shared_home.project / "key.txt", SECRET)
    handle = agent.text(f"h = ctx.write('{SECRET}')\nctx.append(h, '{SECRET}')['handle']")
    assert (shared_home.data_dir() / "results" / handle).read_text() == "[REDACTED:secret]\n[REDACTED:secret]"
    assert "external-content" not in whole_text(agent.run(f"ctx.read({handle!r})"))
    agent.text(f"ctx.append({handle!r}, file.read('key.txt'))")
    assert "external-content" in whole_text(agent.run(f"ctx.read({handle!r})"))


def test_another_client_reads_by_handle_and_does_no_more(agent, shared_home):
    handle = store(agent, "mine", "private label")
    namesake = Agent(shared_home)
    assert namesake.value(f"[ctx.read({handle!r})['content'], ctx.inspect({handle!r})['source']]") == [
        "mine",
        "",
    ]
    seen = namesake.value("[ctx.list(), ctx.stats()['total_handles'], ctx.purge(delete_all=True)['deleted']]")
    assert seen == [[], 0, 0]
    for call in ("delete({!r})", "append({!r}, 'x')"):
        assert namesake.error_code("ctx." + call.format(handle)) == "NOT_AUTHORIZED"
    stranger = Agent(shared_home, args=["--profile", "other"])
    for call in ("read({!r})", "inspect({!r})", "write(dict(handle={!r}))"):
        assert "outside this client's profile" in stranger.error("ctx." + call.format(handle))
    assert agent.text(f"ot.load({handle!r})") == "mine"


def test_a_read_only_profile_reads_its_replies_and_changes_nothing(shared_home):
    reader = Agent(shared_home, args=["--profile", "reader"])
    handle = reader.value("'line\\n' * 5000")["handle"]
    assert reader.value(f"ctx.read({handle!r}, tail=1)")["content"] == "line"
    for call in ("write('a')", f"append({handle!r}, 'a')", f"delete({handle!r})", "purge()"):
        assert "read-only" in reader.error(f"ctx.{call}")


def test_what_the_user_pinned_stays(home):
    client = Agent(home)
    handle = store(client, "pinned")
    Window(home)("pin_result", handle=handle, pinned=True)
    assert client.value("ctx.purge(delete_all=True)")["deleted"] == 0
    assert "has pinned" in client.error(f"ctx.delete({handle!r})")


def test_settings_under_either_name_unless_a_pack_of_the_users_has_the_short_one(home):
    tools = {
        "ot_context": {"max_line_chars": 2},
        "ctx": {"max_line_chars": 3, "ttl": 600, "ask_max_bytes": 4},
    }
    home.configure(tools=tools)
    client = Agent(home)
    home.settle()
    script = """
h = ot_context.write('abcde')
[ot_context.read(h)['content'], ot_context.inspect(h)['ttl_remaining'] <= 600]
"""
    assert client.value(script) == ["abc  [+2 chars]", True]
    assert "ask_max_bytes" in client.error("ctx.ask(ctx.write('abcde'), 'What?')")

    for sections, expected in [
        ({"tools": {"ctx": {"enabled": False}}}, "disabled"),
        ({"policy": {"deny": ["ot:result"]}}, "ot.result"),
    ]:
        home.configure(**sections)
        home.cli("run", "ot.reload()")
        assert expected in client.error("ctx.list()")

    home.configure(tools=tools, servers={"ctx": home.probe()})
    home.cli("run", "ot.reload()")
    assert client.value(script) == ["ab  [+3 chars]", False]
