"""The `excel` pack keeps to the file guard, to profiles and to the rules about the `file` pack."""

import pytest

from agent import Agent, inner_text
from http_client import open_window
from support.waiting import until
from workbooks import plain, values

CHANGES = [
    "create({!r}, overwrite=True)",
    "add_sheet({!r}, 'New')",
    "write({!r}, [[2]], create_if_missing=True)",
    "formula({!r}, 'A1', '=1')",
    "copy_range({!r}, 'A1', 'B1')",
    "create_table({!r}, 'A1:A2')",
    "insert_rows({!r}, 1)",
    "insert_cols({!r}, 1)",
    "delete_rows({!r}, 1)",
    "delete_cols({!r}, 1)",
]
ROWS = [["kept"], [1]]


def let_through(agent, calls, path):
    return [call for call in calls if agent.error_code(f"excel.{call.format(path)}") != "NOT_AUTHORIZED"]


@pytest.mark.parametrize("profile", [{"read_only": True}, {"deny": ["file:write"]}])
def test_a_client_that_may_not_write_only_reads(home, profile):
    home.configure(profiles={"held": profile})
    path = plain(home.project / "a.xlsx", ROWS)
    agent = Agent(home, args=["--profile", "held"])
    assert agent.value("excel.read('a.xlsx')") == ROWS
    for call in CHANGES:
        agent.error(f"excel.{call.format('a.xlsx')}")
    assert values(path) == ROWS


def test_a_rule_against_reading_files_holds(home):
    home.configure(policy={"deny": ["file:read"]})
    plain(home.project / "a.xlsx", ROWS)
    assert let_through(Agent(home), ["read({!r})", "info({!r})", *CHANGES[1:]], "a.xlsx") == []


def test_the_guard_and_the_size_limit_hold(home):
    home.configure(tools={"excel": {"max_file_size": 1000}})
    outside = plain(home.root / "outside.xlsx", ROWS)
    (home.project / "link.xlsx").symlink_to(outside)
    agent = Agent(home)
    for path in ("../outside.xlsx", "link.xlsx"):
        assert let_through(agent, ["read({!r})", "info({!r})", *CHANGES], path) == []
    assert let_through(agent, CHANGES[:1], "secrets.xlsx") == []
    assert "over the limit of 1000" in agent.error("excel.create('a.xlsx')")


def test_a_file_that_changed_meanwhile_is_not_overwritten(home):
    # A change in this folder asks the user, which holds the edit between reading and replacing.
    (home.project / ".vscode").mkdir()
    path = plain(home.project / ".vscode/a.xlsx", ROWS)
    home.configure()
    agent = Agent(home)
    _, window = open_window(home)
    running = agent.begin("excel.write('.vscode/a.xlsx', [['agent']])")
    (approval,) = until(lambda: window.command("list_approvals"))
    plain(path, [["user"]])
    window.command("answer_approval", id=approval["id"], decision="once")
    assert "was changed by something else" in inner_text(running.result())
    assert values(path) == [["user"]]
