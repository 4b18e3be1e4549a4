"""Saving a Python pack, however an editor does it, reloads that pack alone."""

import os

import pytest

from agent import inner_text
from support.waiting import until

WAITS = """
import pathlib, time
def wait(begun: pathlib.Path, gate: pathlib.Path):
    begun.touch()
    while not gate.exists():
        time.sleep(0.01)
    return "finished"
"""


def says(text):
    return f"def say():\n    return {text!r}\n"


@pytest.fixture(scope="module")
def config(shared_home):
    shared_home.env.pop("PYTHONDONTWRITEBYTECODE", None)
    return {"tools_dir": ["tools/**/*.py"]}


@pytest.fixture
def hear(agent):
    return lambda pack, text: until(lambda: inner_text(agent.run(f"{pack}.say()")) == text)


def test_a_pack_follows_its_file(agent, shared_home, hear):
    shared_home.write("tools/steady.py", "import os\ndef say(): return 'here'\ndef pid(): return os.getpid()")
    file = shared_home.write("tools/note.py", says("new folder"))
    hear("steady", "here")
    hear("note", "new folder")
    steady = agent.text("steady.pid()")

    file.write_text(says("in place"))
    hear("note", "in place")
    shared_home.write("tools/.note.py.swp", says("renamed over")).replace(file)
    hear("note", "renamed over")
    file.write_text("def say(:")
    until(lambda: "SyntaxError" in inner_text(agent.run("note.say()")))
    file.write_text(says("mended"))
    hear("note", "mended")
    moved = file.rename(file.with_name("memo.py"))
    hear("memo", "mended")
    shared_home.write("tools/a/b/deep.py", says("deep"))
    hear("deep", "deep")
    moved.unlink()
    until(lambda: not {"note", "memo"} & set(agent.value("ot.packs(info='min')")))
    assert agent.text("steady.pid()") == steady


def test_a_pack_follows_its_helper(agent, shared_home, hear):
    shared_home.write("tools/user.py", "import _words\ndef say(): return _words.say()")
    for word in ("one", "two"):
        # One size and one time, as two saves within a second have.
        draft = shared_home.write("draft", says(word))
        os.utime(draft, (1e9, 1e9))
        draft.replace(shared_home.folder / "tools/_words.py")
        hear("user", word)
    assert not [name for name in agent.value("ot.packs(info='min')") if "words" in name]


def test_a_save_lets_a_call_in_flight_finish(agent, shared_home, hear):
    begun, gate = shared_home.root / "begun", shared_home.root / "gate"
    shared_home.write("tools/busy.py", WAITS + says("old"))
    hear("busy", "old")
    running = agent.begin(f"busy.wait(begun='{begun}', gate='{gate}')")
    until(begun.exists)
    shared_home.write("tools/busy.py", says("new"))
    hear("busy", "new")
    gate.touch()
    assert inner_text(running.result()) == "finished"


@pytest.mark.parametrize(
    ("file", "pack", "content"),
    [
        ("a.py", "windows", ("pack = 'windows'\n" + says("é")).replace("\n", "\r\n").encode("utf-8-sig")),
        ("b.py", "latin", ("# coding: latin-1\npack = 'latin'  # é\n" + says("é")).encode("latin-1")),
        ("My tools (2)/my-pack.py", "my_pack", says("é").replace("    ", "\t").rstrip()),
        ("c.py", "c", '"""Set its name:\n\npack = "other"\n"""\n' + says("é")),
        ("random.py", "random", "import random\nrandom.seed(1)\n" + says("é")),
    ],
    ids=["bom and crlf", "latin-1", "spaces and tabs", "pack in a docstring", "a module's name"],
)
def test_files_as_people_save_them(agent, shared_home, file, pack, content):
    shared_home.write(f"tools/{file}", content)
    agent.text("ot.reload()")
    assert agent.text(f"{pack}.say()") == "é"
