"""A user's own names keep their meaning beside the built-in packs that came after the first release."""

import json

import pytest
import yaml

from agent import Agent
from helpers import calls, tool

OWN_PACK = '''
pack = "convert"
__all__ = ["pdf"]

def pdf(*, page: int = 1) -> str:
    """Mine."""
    return f"my page {page}"
'''
SHEETS = [
    tool("read_sheet", "Read the rows of a spreadsheet", path="string"),
    tool("write_sheet", "Write rows to a spreadsheet", path="string"),
]


@pytest.fixture(scope="module")
def config(shared_home):
    home = shared_home
    home.write("tools/convert.py", OWN_PACK)
    bare = [tool(name, text="string") for name in ("query", "tavily", "transform", "formulas")]
    return {
        "servers": {
            "db": home.catalog("db", [tool("tables", text="string")]),
            "Context-7": home.catalog("Context-7", [tool("search", text="string")]),
            "ctx": home.catalog("ctx", [tool("stats")]),
            "mine": home.catalog("mine", bare + SHEETS),
            "off": home.catalog("off", [tool("cell_shift")], enabled=False),
        },
        "tools_dir": ["tools/*.py"],
        "tools": {"convert": {"max_file_size": "as the pack likes"}, "db": {"connections": 5}},
        "alias": {"llm": "mine.transform", "ask_db": "query"},
        "policy": {"deny": ["mine:formulas"]},
    }


@pytest.mark.parametrize(
    ("call", "server", "name"),
    [
        ("db.tables()", "db", "tables"),
        ("context7.search()", "Context-7", "search"),
        ("ctx.stats()", "ctx", "stats"),
        ("query(text='x')", "mine", "query"),
        ("ask_db()", "mine", "query"),
        ("tavily(text='x')", "mine", "tavily"),
        ("llm(text='x')", "mine", "transform"),
        ("ot.call(name='transform')", "mine", "transform"),
    ],
)
def test_a_name_reaches_the_users_tool(agent, shared_home, call, server, name):
    before = calls(shared_home, server)
    agent.text(call)
    assert calls(shared_home, server) == [*before, name]


def test_the_command_line_takes_a_bare_name_that_a_pack_has_too(agent, shared_home):
    assert '"tavily"' in shared_home.cli("call", "tavily", "text=x")


def test_a_python_pack_keeps_its_name_and_its_settings(agent, shared_home):
    assert agent.text("convert.pdf(page=2)") == "my page 2"
    assert "has no tool named word" in agent.error("convert.word(pattern='a', output_dir='b')")
    assert shared_home.status()["diagnostics"] == []


def test_a_bare_name_never_falls_to_a_later_tool(agent):
    assert agent.error_code("formulas(filepath='a.xlsx')") == "NOT_AUTHORIZED"
    assert "NameError" in agent.error("cell_shift(cell='A1', rows=1)")
    assert agent.text("excel.cell_shift(cell='A1', rows=1)") == "A2"


def test_a_bare_name_of_the_first_release_stays_unambiguous(agent, shared_home):
    (shared_home.project / "a.md").write_text("# One\n")
    assert agent.text("toc(path='a.md')") == agent.text("file.toc(path='a.md')")


def test_a_variable_or_a_kept_value_can_have_a_later_packs_name(agent, shared_home):
    client = Agent(shared_home)
    assert client.text("excel = 'mine'\nexcel.upper()") == "MINE"
    client.text("ot.keep(xls='kept')")
    assert client.text("xls.upper()") == "KEPT"
    assert agent.text("xls.cell_shift(cell='A1', cols=1)") == "B1"
    assert "would hide" in client.error("ot.keep(file=1)")


def test_the_users_tools_come_first_in_search(agent):
    found = [hit["name"] for hit in agent.value("ot.search(query='read rows of a spreadsheet')")]
    assert found[:2] == ["mine.read_sheet", "mine.write_sheet"]
    assert "excel.read" in found
    assert agent.value("ot.search(query='merged cells')")[0]["name"] == "excel.merged_cells"


def test_a_pack_gives_way_and_comes_back_as_the_config_changes(home):
    shift = "excel.cell_shift(cell='A1', rows=1)"
    home.configure()
    agent = Agent(home)
    assert agent.text(shift) == "A2"
    home.configure(
        servers={"excel": home.catalog("excel", [tool("cell_shift", cell="string", rows="integer")])}
    )
    agent.text("ot.reload()")
    assert json.loads(agent.text(shift))["tool"] == "cell_shift"
    home.configure()
    agent.text("ot.reload()")
    assert agent.text(shift) == "A2"


def test_each_pack_has_settings_of_its_own(home):
    home.configure(tools={"shell": {"api_key": "not-for-a-shell"}, "excel": {"enabeld": False}})
    agent = Agent(home)
    messages = [each["message"] for each in home.status()["diagnostics"]]
    assert "`tools.shell.api_key` has no effect: it is a setting of another pack" in messages
    assert "Did you mean enabled?" in agent.error("excel.cell_shift(cell='A1')")
    assert agent.text("util.think(thought='The rest works')") == "The rest works"


def test_a_removed_servers_grants_do_not_pass_to_the_built_in_pack(home):
    home.configure(
        servers={"db": home.catalog("db", [tool("query")])},
        policy={"approved": ["db:query", "shell:run"], "deny": ["db:tables"]},
        profiles={"data": {"allow": "db:*"}},
    )
    home.cli("server", "remove", "db")
    saved = yaml.safe_load(home.config.read_text())
    assert saved["policy"] == {"approved": ["shell:run"], "deny": ["db:tables"]}
    assert (
        Agent(home, args=["--profile", "data"]).error_code("db.query('select 1', 'sqlite://')")
        == "NOT_AUTHORIZED"
    )


def test_settings_under_a_short_name_get_a_warning(home):
    home.configure(tools={"xls": {"enabled": False}})
    home.settle()
    messages = [each["message"] for each in home.status()["diagnostics"]]
    assert messages == ["`tools.xls` has no effect on the built-in pack; write `tools.excel`"]
