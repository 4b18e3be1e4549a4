"""Rules about `file:write` and `file:read` hold for the other packs that write or read a file."""

import pytest

from agent import Agent, whole_text
from helpers import audit
from test_approvals import deciding

WRITERS = [
    "excel.write('book.xlsx', [[2]])",
    "excel.create('new.xlsx')",
    "convert.excel('book.xlsx', 'out')",
    "db.query('create table more(a)', 'sqlite:///data.db')",
    "mem.export(output='notes.yaml')",
]
READERS = ["excel.read('book.xlsx')", "convert.text('book.xlsx')", "db.tables('sqlite:///data.db')"]
REFUSED = "NOT_AUTHORIZED"


def contents(home):
    return {path: path.read_bytes() for path in home.project.rglob("*") if path.is_file()}


def restrict(home, **sections):
    """Makes the files, and then puts the rules in force."""
    home.configure()
    home.cli("run", "excel.write('book.xlsx', [[1]], create_if_missing=True)")
    home.cli("run", "db.query('create table one(a)', 'sqlite:///data.db')\nmem.write('a', 'b')")
    home.configure(**sections)
    home.cli("run", "ot.reload()")


@pytest.mark.parametrize(
    ("sections", "options"),
    [
        ({"policy": {"deny": ["file:write"]}}, {}),
        ({"policy": {"deny": ["file.write"]}}, {}),
        ({"policy": {"deny": ['file:write(path="other/*")']}}, {}),
        ({"profiles": {"p": {"deny": ["*:write"]}}}, {"args": ["--profile", "p"]}),
        ({"profiles": {"p": {"read_only": True}}}, {"args": ["--profile", "p"]}),
        ({}, {"env": {"PEGBOARD_DENY": '["file:write"]'}}),
    ],
)
def test_a_denial_of_writing_covers_every_writer_and_no_reader(home, sections, options):
    restrict(home, **sections)
    agent, before = Agent(home, **options), contents(home)
    assert [call for call in WRITERS if agent.error_code(call) != REFUSED] == []
    assert [each["decision"] for each in audit(home)[-len(WRITERS) :]] == ["denied"] * len(WRITERS)
    assert [call for call in READERS if agent.error_code(call) != "no error"] == []
    assert contents(home) == before


def test_a_denial_of_reading_covers_every_reader(home):
    restrict(home, policy={"deny": ["file:read"]})
    agent = Agent(home)
    assert [call for call in READERS if agent.error_code(call) != REFUSED] == []


def test_a_profile_that_allows_only_the_pack_can_use_it(home):
    restrict(home, profiles={"sheets": {"allow": ["excel:*"]}})
    agent = Agent(home, args=["--profile", "sheets"])
    assert agent.value("excel.write('book.xlsx', [[2]])\nexcel.read('book.xlsx')") == [[2]]


@pytest.mark.parametrize("rules", [["file:write"], ["file:write", "excel:*", "convert:*", "db:*", "mem:*"]])
def test_a_rule_that_asks_is_put_once_for_each_call(home, rules):
    restrict(home, policy={"approval_required": rules})
    before = contents(home)
    refusing = deciding(home, *["deny"] * len(WRITERS))
    assert [call for call in WRITERS if refusing.error_code(call) != REFUSED] == []
    assert contents(home) == before
    agreeing = deciding(home, *["once"] * len(WRITERS))
    assert [call for call in WRITERS if agreeing.error_code(call) != "no error"] == []
    assert len(agreeing.asked) == len(WRITERS)


def test_a_rule_about_a_path_asks_about_that_path_alone(home):
    restrict(home, policy={"approval_required": ['file:write(path="books/*")']})
    agent = deciding(home, "deny", "deny", "deny")
    assert agent.error_code("excel.create('free.xlsx')") == "no error"
    for call in (
        "excel.create('books/a.xlsx')",
        "convert.excel('book.xlsx', 'books')",
        f"excel.create({str(home.project / 'books/a.xlsx')!r})",
    ):
        assert agent.error_code(call) == REFUSED, call
    assert not (home.project / "books").exists()


def test_a_link_brings_no_clients_file_in_unasked(home):
    home.configure()
    (home.project / "plain").mkdir()
    (home.project / "link").symlink_to("plain")
    agent = deciding(home, "deny", "deny", "deny")
    assert agent.error_code("file.copy('link', '.github', follow_symlinks=False)") == REFUSED
    assert agent.error_code("file.move('link', '.github')") == REFUSED
    (home.project / "link").rename(home.project / ".github")
    assert agent.error_code("file.write('plain/mcp.json', '{}')") == REFUSED
    assert agent.error_code("file.write('plain/README.md', 'Fine')") == "no error"


def test_a_rule_about_a_path_holds_however_the_file_pack_is_given_it(home):
    (home.project / "prod").mkdir()
    home.configure(policy={"approval_required": ['file:write(path="prod/*")']})
    agent = deciding(home, "deny", "deny", "once")
    for path in ("./prod/a", str(home.project / "prod/a")):
        assert agent.error_code(f"file.write({path!r}, 'x')") == REFUSED, path
    assert [agent.error_code(f"file.write({path!r}, 'x')") for path in ("prod/a", "./b")] == ["no error"] * 2
    assert len(agent.asked) == 3


def test_a_folder_that_holds_a_denied_file_is_not_deleted(home):
    home.configure()
    hidden = home.write(home.project / "folder/plan.txt", "Kept")
    agent = Agent(home, env={"PEGBOARD_DENY_PATHS": '["**/plan.txt"]'})
    assert agent.error_code("file.delete('folder', recursive=True)") == REFUSED
    assert hidden.read_text() == "Kept"


@pytest.mark.parametrize("glob", ["folder/plan.txt", "./folder/**", "folder/", "plan.*"])
def test_a_relative_glob_denies_a_path_of_the_project(home, glob):
    home.configure()
    home.write(home.project / "folder/plan.txt", "Hidden")
    home.write(home.project / "open.txt", "Open")
    agent = Agent(home, env={"PEGBOARD_DENY_PATHS": f'["{glob}"]'})
    assert agent.error_code("file.read('folder/plan.txt')") == REFUSED
    assert "Open" in agent.text("file.read('open.txt')")


@pytest.mark.parametrize("glob", ["vault/**", "vault/*.txt", "vault"])
def test_a_glob_that_leads_through_a_link_covers_what_is_behind_it(home, glob):
    home.configure()
    home.write(home.project / "store/plan.txt", "PLAN hidden")
    home.write(home.project / "open.txt", "PLAN open")
    (home.project / "vault").symlink_to("store")
    agent = Agent(home, env={"PEGBOARD_DENY_PATHS": f'["{glob}"]'})
    for call in ("read('vault/plan.txt')", "read('store/plan.txt')", "move('vault', 'v')", "delete('vault')"):
        assert agent.error_code(f"file.{call}") == REFUSED, call
    assert "open" in agent.text("file.grep('PLAN')")
    for call in ("file.grep('PLAN')", "file.grep('PLAN', path='vault')", "ripgrep.search('PLAN', 'vault')"):
        assert "PLAN hidden" not in whole_text(agent.run(call)), call


def test_a_denied_file_is_not_moved_out_of_its_rule_and_a_copy_says_that_it_lacks_one(home):
    home.configure()
    for path in ("one/plan.txt", "one/open.txt", "two/keys/a", "two/keys/b"):
        home.write(home.project / path, "Text")
    agent = Agent(home, env={"PEGBOARD_DENY_PATHS": '["one/plan.txt", "**/keys"]'})
    assert agent.error_code("file.move('one', 'moved')") == REFUSED
    assert agent.text("file.move('two', 'three')") == "OK: moved two to three"
    assert agent.error_code("file.read('three/keys/a')") == REFUSED
    assert "lacks 1 of its paths" in agent.text("file.copy('one', 'copy')")
    assert [each.name for each in (home.project / "copy").iterdir()] == ["open.txt"]


@pytest.mark.parametrize(
    ("rule", "call"),
    [
        ("mem:read", "mem.read_batch(topic='a')"),
        ("mem:write", "mem.write_batch('a', '*.md')"),
        ("mem:update", "mem.update_batch(search_text='b', replace_text='', dry_run=False)"),
        ("mem:export", "mem.snap('out')"),
    ],
)
def test_a_rule_about_notes_covers_the_function_that_does_the_same(home, rule, call):
    home.configure(policy={"deny": [rule]})
    assert f"it matches `{rule}` in policy.deny" in Agent(home).error(call)


def test_a_read_only_mark_in_the_wrong_place_stops_the_pack(home):
    restrict(home, tools={"db": {"connections": {"a": {"url": "sqlite:///data.db"}}, "read_only": True}})
    assert "belongs in an entry of `connections`" in Agent(home).error("db.query('drop table one', 'a')")


def test_a_read_only_mark_on_a_relative_path_holds_for_another_projects_client(home):
    marked = {"a": {"url": "sqlite:///./data.db", "read_only": True}}
    restrict(home, tools={"db": {"connections": marked}, "file": {"allowed_dirs": [str(home.project)]}})
    elsewhere = home.write(home.root / "other/a.txt", "").parent
    call = f"db.query('drop table one', 'sqlite:///{home.project}/data.db')"
    assert "is marked read-only" in Agent(home, cwd=elsewhere).error(call)
