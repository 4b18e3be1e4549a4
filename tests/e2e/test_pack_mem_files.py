"""The `mem` notebook and files: notes made from them, exports and snapshots."""

import json
import os
import random
import shutil

import pytest
import yaml

from agent import Agent

PIECES = [
    "a",
    " ",
    "\n",
    "\r\n",
    "\t",
    "#",
    ": ",
    "- ",
    "'",
    '"',
    "\\",
    "é",
    "\ufeff",
    "\x85",
    "\u2028",
    "\x1b",
]
PIECES += ["null", "yes", "1e3", "---", "|", "~", "word " * 30]


@pytest.fixture(scope="module")
def config():
    return {}


@pytest.fixture
def project(agent, shared_home):
    forget(agent)
    for entry in shared_home.project.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    for name, text in {"a.md": "# A", "sub/b.md": "B", "c.txt": "C", ".hidden.md": "H"}.items():
        shared_home.write(shared_home.project / "docs" / name, text)
    return shared_home.project


def forget(agent):
    agent.text("if mem.count():\n    mem.delete('*', confirm=True)")


def said(agent, call):
    return agent.value(f"[mem.{call}]")[0]


def texts(agent):
    return [(note["topic"], note["content"]) for note in agent.value("mem.export()")]


def rewrite(file, text):
    file.write_text(text)
    os.utime(file, (86_400, 86_400))


def test_a_batch_names_each_failure_and_stores_the_rest(agent, project):
    assert said(agent, "write_batch('d', 'docs/*.md')") == "Processed 1 files: 1 stored, 0 duplicates"
    (project / "docs/bad.md").write_bytes(b"\xff\x00")
    assert said(agent, "write_batch('d/', 'docs/**/*.md', tags='t', relevance=2)") == (
        "Processed 3 files: 1 stored, 1 duplicates, 1 errors\n"
        "  - bad.md: Error: docs/bad.md is not UTF-8 text"
    )
    assert texts(agent) == [("d/a.md", "# A"), ("d/sub/b.md", "B")]
    assert agent.value("mem.inspect('d/sub/b.md')")["relevance"] == 2
    assert agent.error_code("mem.write_batch('d', 'none*')") == "NOT_FOUND"


def test_stale_notes_are_found_and_renewed(agent, project, shared_home):
    agent.text("mem.write_batch('d', 'docs/**/*'); mem.write('plain', 'x')")
    rewrite(project / "docs/a.md", "# Newer")
    rewrite(project / "docs/c.txt", "C")
    (project / "docs/sub/b.md").unlink()
    report = said(agent, "stale()")
    assert report.startswith("Checked 3 file-backed memories:\n  1 fresh\n  1 stale:\n    - d/a.md (")
    assert report.endswith(
        ", file: 1970-01-02)\n  1 missing:\n    - d/sub/b.md (source file deleted)\n"
        "  (1 memories without source metadata skipped)"
    )
    assert "Warning: Source file has been modified" in said(agent, "toc('d/a.md')")
    rest = "\n    - d/a.md (3 -> 7 chars)\n  1 missing - skipped:\n    - d/sub/b.md\n  1 fresh - no change"
    assert said(agent, "refresh()") == f"Refresh (dry run):\n  1 stale - would update:{rest}"

    elsewhere = shared_home.root / "elsewhere"
    elsewhere.mkdir()
    stranger = Agent(shared_home, "stranger", cwd=elsewhere)
    assert "3 not checked - skipped" in said(stranger, "refresh(dry_run=False)")
    assert said(agent, "read('d/a.md')") == "# A"

    assert said(agent, "refresh(dry_run=False)") == f"Refresh (apply):\n  1 stale - updated:{rest}"
    note = agent.value("mem.read('d/a.md', meta=True)")
    assert (note["content"], note["previous"]) == ("# Newer", "# A")
    assert "Warning" not in said(agent, "toc('d/a.md')")


@pytest.mark.parametrize(
    ("save", "load"), [("export(output='n.yaml')", "index('n.yaml')"), ("snap('s')", "restore('s')")]
)
def test_any_text_comes_back_exactly(agent, project, save, load):
    dice = random.Random(7)
    notes = {f"n/{number}": "".join(dice.choices(PIECES, k=dice.randrange(6))) for number in range(200)}
    notes |= dict.fromkeys(["n", "N", "../up", "index.yaml", "a//b:", "null", "1e3", "2020-01-01"], "x")
    agent.text(
        f"for topic, text in {notes!r}.items():\n    mem.write(topic, text, tags=[topic], relevance=3)"
    )
    state = "import hashlib\nall = [(mem.inspect(n['topic']), n['content']) for n in mem.export()]\n"
    state += "hashlib.sha256(ascii(all).encode()).hexdigest()"
    before = agent.text(state)
    agent.text(f"mem.{save}")
    assert said(agent, load).split(" memories, ")[1].startswith(f"skipped {len(notes)}")
    forget(agent)
    agent.text(f"mem.{load}")
    assert agent.value(f"[n for n in mem.export() if n['content'] != {notes!r}[n['topic']]]") == []
    assert agent.text(state) == before
    assert {entry.name for entry in project.iterdir()} <= {"docs", "n.yaml", "s"}
    if "export" in save:
        exported = yaml.safe_load((project / "n.yaml").read_bytes())["memories"]
        assert {note["topic"]: note["content"] for note in exported} == notes


def test_an_export_has_the_layout_of_onetool(agent, project):
    agent.text("mem.write('f', file='docs/a.md')")
    assert said(agent, "export(output='out/n.yaml')") == f"Exported 1 memories to {project}/out/n.yaml"
    (note,) = yaml.safe_load((project / "out/n.yaml").read_text())["memories"]
    keys = "id topic content category tags relevance access_count created_at updated_at meta"
    assert list(note) == keys.split()
    assert json.loads(note["meta"])["source"] == str(project / "docs/a.md")


def test_an_index_adds_all_or_nothing_and_replaces_no_note(agent, project):
    agent.text("mem.write('a', 'mine')")
    (project / "n.yaml").write_text("memories: [{topic: a, content: theirs}, {topic: b}]")
    assert "b: The entry has no content" in agent.error("mem.index('n.yaml')")
    assert texts(agent) == [("a", "mine")]
    (project / "n.yaml").write_text("memories: [{topic: a, content: theirs}, {topic: a, content: mine}]")
    assert said(agent, "index('n.yaml')") == (
        "Imported 1 memories, skipped 1 duplicates\n"
        "These topics hold several notes, so a call names one by its id: a"
    )
    for call in ("read('a')", "write('a', 'x')", "append('a', 'x')", "update('a', 'x')"):
        assert agent.error_code(f"mem.{call}") == "CONFLICT"
    assert "a holds 2 notes" in agent.error("mem.delete('a')")
    assert said(agent, "snap('s')").endswith("(2 written, 0 skipped)")
    assert agent.text("mem.delete('a', confirm=True)") == "2"
    agent.text("mem.restore('s', overwrite=True)")
    assert sorted(texts(agent)) == [("a", "mine"), ("a", "theirs")]
    assert "`memories` list" in agent.error("mem.index('docs/c.txt')")


def test_a_snapshot_overwrites_only_when_asked(agent, project):
    agent.text("mem.write('p/a', 'first'); mem.write('other', 'x')")
    snap = "snap('s', 'p/', '.md'"
    assert said(agent, f"{snap})") == f"Snap 1 memories to {project}/s (1 written, 0 skipped)"
    agent.text("mem.write('p/a', 'second')")
    assert "(0 written, 1 skipped)\n1 skipped files differ" in said(agent, f"{snap})")
    assert said(agent, "restore('s', topic='q')") == "Restored 1 memories, skipped 0"
    assert said(agent, "restore('s', overwrite=True)") == "Restored 1 memories, skipped 0"
    assert texts(agent) == [("other", "x"), ("p/a", "first"), ("q/a", "first")]
    agent.text(f"mem.write('p/a', mem.read('p/a', meta=True)['previous']); mem.{snap}, 'overwrite')")
    assert (project / "s/a.md").read_text() == "second"
    (project / "docs/index.yaml").write_text("title: Mine")
    assert agent.error_code("mem.snap('docs')") == "CONFLICT"


def test_no_path_leads_outside_the_project(agent, project):
    agent.text("mem.write('a', 'x')")
    outside = project.parent / "outside.md"
    outside.write_text("private")
    (project / "docs/link.md").symlink_to(outside)
    for call in ("export(output='../n.yaml')", "snap('../s')", "index('../outside.md')", "restore('..')"):
        assert agent.error_code(f"mem.{call}") == "NOT_AUTHORIZED", call
    for glob in ("../*.md", "docs/link*"):
        assert agent.error_code(f"mem.write_batch('d', {glob!r})") == "NOT_AUTHORIZED"
    (project / "docs/index.yaml").write_text("memories: [{topic: t, file: ../../outside.md}]")
    assert "no file inside its folder" in agent.error("mem.restore('docs')")
    forged = {"topic": "t", "content": "x", "meta": {"source": str(outside), "source_mtime": "1"}}
    (project / "n.yaml").write_text(yaml.safe_dump({"memories": [forged]}))
    assert "1 not checked" in agent.text("mem.index('n.yaml'); mem.refresh(dry_run=False)")
    assert texts(agent) == [("a", "x"), ("t", "x")]


def test_rules_about_the_file_pack_hold(home):
    home.configure(profiles={"no_writing": {"deny": ["file:write"]}, "no_reading": {"deny": ["file:read"]}})
    file = home.write(home.project / "a.md", "old")
    Agent(home).text("mem.write('a', file='a.md'); mem.snap('s'); mem.export(output='n.yaml')")
    rewrite(file, "new")
    agent = Agent(home, args=["--profile", "no_writing"])
    for call in ("export(output='m.yaml')", "snap('t')"):
        assert agent.error_code(f"mem.{call}") == "NOT_AUTHORIZED", call
    agent = Agent(home, args=["--profile", "no_reading"])
    for call in ("write_batch('b', '*.md')", "index('n.yaml')", "restore('s')"):
        assert agent.error_code(f"mem.{call}") == "NOT_AUTHORIZED", call
    assert "1 not checked" in said(agent, "refresh(dry_run=False)")
    assert texts(agent) == [("a", "old")]
    assert sorted(entry.name for entry in home.project.iterdir()) == ["a.md", "n.yaml", "s"]
