"""The `mem` notebook."""

import pytest

from agent import Agent
from support.model import cached_model

NOTES = """
mem.write('api/deploy', 'Releases need the VPN\\nAsk Ada', category='rule', tags=['ops'])
mem.write('api/db/backup', 'The database is copied every night', tags='ops')
mem.write('api_old', 'Lunch is at noon, 100% of days')
"""


@pytest.fixture(scope="module")
def config():
    return {}


@pytest.fixture
def notes(agent):
    agent.text(f"if mem.count():\n    mem.delete('*', confirm=True)\n{NOTES}")


def topics(agent, call):
    return [note["topic"] for note in agent.value(f"mem.{call}")]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("list()", "api/db/backup api/deploy api_old"),
        ("list('api')", "api/db/backup api/deploy"),
        ("list('api/')", "api/db/backup api/deploy"),
        ("list('*/dep*')", "api/deploy"),
        ("list(category='rule')", "api/deploy"),
        ("list(tags=['ops', 'other'], limit=1)", "api/db/backup"),
        ("grep('vpn|NOON', 'api/', case_sensitive=False)", "api/deploy"),
        ("search('release')", "api/deploy"),
        ("search('backup', 'keyword')", "api/db/backup"),
        ("search('\"noon\" -(100%*')", "api_old"),
        ("search('vpn', topic='api/db')", ""),
        ("export('api/db/')", "api/db/backup"),
    ],
)
def test_finding(agent, notes, call, expected):
    assert topics(agent, call) == expected.split()


def test_changing_a_note_keeps_its_labels_and_the_text_before(agent, notes):
    agent.text("mem.update('api/deploy', 'No VPN'); mem.append('api/deploy', 'Really')")
    assert agent.value("mem.grep('Really')") == [{"topic": "api/deploy", "line": 3, "text": "Really"}]
    agent.text("mem.write('api/deploy', 'Just push')")
    note = agent.value("mem.read('api/deploy', meta=True)")
    shown = [note[key] for key in ("content", "previous", "category", "tags")]
    assert shown == ["Just push", "No VPN\n\nReally", "rule", ["ops"]]
    assert topics(agent, "search('Ada')") == []


def test_deleting(agent, notes):
    assert agent.value("[mem.delete('api/', confirm=True), mem.count(), mem.delete('api_old')]") == [2, 1, 1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("read('absent')", "mem.list()"),
        ("update('absent', 'a')", "[NOT_FOUND]"),
        ("delete('api/')", "confirm=True"),
        ("delete('api/db')", "api/db"),
        ("write('a')", "content or file"),
        ("write(' ', 'a')", "topic"),
        ("write('a', 'x' * 5_000_000)", "[LIMIT_EXCEEDED]"),
        ("grep('(')", "regular expression"),
        ("search('a', 'semantic')", "pegboard model fetch"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(agent, notes, call, words):
    assert words in agent.error(f"mem.{call}")
    assert agent.text("mem.count()") == "3"


def test_notes_outlast_the_engine_and_a_later_model_finds_them_by_meaning(home):
    home.configure()
    home.cli("run", NOTES)
    home.cli("stop")
    home.configure(search={"model_dir": str(cached_model())})
    agent = Agent(home, "another client")
    assert topics(agent, "search('when do we eat', 'semantic')")[0] == "api_old"
    assert topics(agent, "search('meal')")[0] == "api_old"
