"""`pegboard import onetool.yaml` brings the notes of OneTool's `mem.db`."""

import hashlib
import json
import shutil
import sqlite3
import uuid

import pytest

from agent import Agent

# As observed in a database that OneTool 2.2.2 wrote.
SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE memories (
    id TEXT PRIMARY KEY, topic TEXT NOT NULL, content TEXT NOT NULL, content_hash TEXT NOT NULL,
    category TEXT DEFAULT 'note', tags TEXT DEFAULT '[]', relevance INTEGER DEFAULT 5,
    access_count INTEGER DEFAULT 0, created_at TEXT DEFAULT (datetime('now')),
    updated_at TEXT DEFAULT (datetime('now')), last_accessed TEXT DEFAULT (datetime('now')),
    embedding BLOB, meta TEXT DEFAULT '{}'
);
CREATE TABLE memory_history (
    id TEXT PRIMARY KEY, memory_id TEXT NOT NULL, content TEXT NOT NULL,
    updated_at TEXT DEFAULT (datetime('now'))
);
"""


class OneTool:
    """Its connection stays open, so every note is still in the log, as OneTool leaves it."""

    def __init__(self, home, name="mem.db", **config):
        self.config = home.write(home.root / "onetool/onetool.yaml", {"version": 2} | config)
        self.database = sqlite3.connect(self.config.with_name(name), isolation_level=None)
        home.cleanup.callback(self.database.close)
        self.database.executescript(SCHEMA)

    def write(self, topic, content, id=None, **columns):
        row = {"id": id or str(uuid.uuid4()), "topic": topic, "content": content} | columns
        row["content_hash"] = hashlib.sha256(content.encode()).hexdigest()
        places = ", ".join("?" * len(row))
        self.database.execute(f"REPLACE INTO memories ({', '.join(row)}) VALUES ({places})", [*row.values()])
        return row["id"]


def texts(agent):
    return sorted((note["topic"], note["content"]) for note in agent.value("mem.export()"))


@pytest.fixture
def onetool(home):
    home.configure()
    return OneTool(home, servers={})


def test_every_note_comes_whole_and_the_database_is_not_touched(home, onetool):
    source = home.write(home.project / "a.md", "# A")
    meta = json.dumps({"source": str(source), "source_mtime": str(source.stat().st_mtime)})
    times = {"created_at": "2025-01-02 03:04:05", "updated_at": "2025-02-03 04:05:06"}
    labels = {"category": "rule", "relevance": 8, "access_count": 3}
    id = onetool.write("f", "# A", tags='["t"]', meta=meta, **labels, **times)
    onetool.database.executemany(
        "INSERT INTO memory_history (id, memory_id, content) VALUES (?, ?, ?)",
        [("z", id, "v1"), ("a", id, "v2")],
    )
    notes = [("d", "one"), ("d", "one"), ("d", "twö \n"), ("", "no topic"), (" a\nb ", "odd topic")]
    ids = [onetool.write(*note) for note in notes]
    # A copy, since reading the files here would release the locks of the connection above.
    config = shutil.copytree(onetool.config.parent, home.root / "copy") / "onetool.yaml"
    files = {file: file.read_bytes() for file in config.parent.iterdir()}

    assert "mem.db has 6 notes to bring." in home.cli("import", config, "--dry-run")
    assert 'The topic " a\\nb " becomes "a b".' in home.cli("import", config, stdin="n\n")
    agent = Agent(home)
    assert texts(agent) == []
    done = home.attempt("import", config, stdin="y\n")
    assert (
        "Brought 6 notes.\nThese topics hold several notes, so a call names one by its id: d\n" in done.stderr
    )
    assert {file: file.read_bytes() for file in config.parent.iterdir()} == files

    assert texts(agent) == [("a b", "odd topic"), *notes[:3], ("f", "# A"), ("untitled", "no topic")]
    facts = {"id": id, "topic": "f", "tags": ["t"], "toc_entry_count": 1}
    assert agent.value("mem.inspect('f')") == facts | labels | times
    assert agent.value("mem.read('f', meta=True)")["previous"] == "v2"
    assert "1 fresh" in agent.text("mem.stale()")
    assert ", ".join(ids[:3]) in agent.error("mem.read('d')")
    assert agent.value(f"[mem.read('d', id={ids[2]!r}), len(mem.search('one'))]") == ["twö \n", 2]


def test_a_second_import_brings_only_what_is_new_and_replaces_nothing_written_here(home, onetool):
    ids = {topic: onetool.write(topic, "old") for topic in ("theirs", "ours", "both", "deleted", "same")}
    agent = Agent(home)
    agent.text("mem.write('same', 'old')")
    home.cli("import", onetool.config, "--yes")
    assert "has 0 notes to bring" in home.cli("import", onetool.config)
    agent.text("mem.write('ours', 'here'); mem.write('both', 'here'); mem.delete('deleted')")
    for topic in ("theirs", "both"):
        onetool.write(topic, "there", ids[topic])
    assert "has 2 notes to bring" in home.cli("import", onetool.config, "--yes")
    expected = [("both", "here"), ("both", "there"), ("ours", "here"), ("same", "old"), ("theirs", "there")]
    assert texts(agent) == expected


def test_a_damaged_database_is_named_and_nothing_is_brought(home, onetool):
    onetool.write("good", "x")
    id = onetool.write("bad", "x", tags="[")
    assert f"the note {id} is damaged" in home.attempt("import", onetool.config, "--yes").stderr
    other = home.write(home.root / "other/onetool.yaml", {"servers": {}})
    other.with_name("mem.db").write_text("This is no database. " * 50)
    done = home.attempt("import", other, "--yes")
    assert done.returncode != 0 and "mem.db cannot be read" in done.stderr
    assert texts(Agent(home)) == []


def test_doctor_says_how_to_bring_the_notes_of_the_config_that_runs(home):
    onetool = OneTool(home, "notes.db", tools={"mem": {"db_path": "notes.db"}})
    onetool.write("a", "x")
    home.flags = ["--config", str(onetool.config)]
    assert f'import "{onetool.config}"` brings them' in home.attempt("doctor").stdout
    home.cli("import", onetool.config, "--yes")
    assert "notes.db" not in home.attempt("doctor").stdout
    assert texts(Agent(home)) == [("a", "x")]


def test_a_config_with_nothing_but_notes_is_imported(home):
    home.configure()
    onetool = OneTool(home)
    onetool.write("a", "x")
    home.cli("import", onetool.config, "--yes")
    assert texts(Agent(home)) == [("a", "x")]
