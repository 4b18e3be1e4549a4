"""What each tool of the `file` pack does inside a project."""

import os
import shutil

import psutil
import pytest

from agent import Agent
from support.paths import PEGBOARD

GUIDE = "# Guide\nintro\n## Install\n```sh\n# comment\n```\n## Use it\nrun\n# Notes\nend\n"
FILES = {
    ".gitignore": "built/\n",
    "a.txt": "one\ntwo\nthree\n",
    "built/out.py": "",
    "guide.md": GUIDE,
    "src/app.py": "print(1)\n",
    "src/deep/App_test.py": "pass\n",
}


@pytest.fixture(scope="module")
def config(shared_home):
    shared_home.env["XDG_DATA_HOME"] = str(shared_home.user / "data")
    return {"tools": {"file": {"max_file_size": 1_000_000}}}


@pytest.fixture(autouse=True)
def project(shared_home):
    project = shared_home.project
    for entry in project.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    (project / ".git").mkdir()
    for name, text in FILES.items():
        shared_home.write(project / name, text)
    return project


def contents(project):
    return {str(each.relative_to(project)): each.read_text() for each in project.rglob("*") if each.is_file()}


def section(number, level, title, start, end):
    return {"number": number, "level": level, "title": title, "start": start, "end": end}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("read('a.txt')", "     1\tone\n     2\ttwo\n     3\tthree"),
        ("read('a.txt', 2, 1)", "     2\ttwo\n... 1 more lines from offset=3"),
        ("read('built/out.py')", ""),
        ("read_batch(['a.txt'], 'src/*.py')", {"a.txt": FILES["a.txt"], "src/app.py": "print(1)\n"}),
        ("read_batch(['gone', 'a.txt'])['gone']['code']", "NOT_FOUND"),
        ("tree(max_depth=2)", "./\n  a.txt\n  guide.md\n  src/\n    app.py\n    deep/"),
        ("search(pattern='app')", ["src/app.py", "src/deep/App_test.py"]),
        ("search(glob='**/*.py')", ["src/app.py", "src/deep/App_test.py"]),
        ("search('src', glob='*.py')", ["src/app.py"]),
        ("search(pattern='.git*')", [".gitignore"]),
        ("grep('TWO', case_sensitive=False)", "a.txt-1-one\na.txt:2:two\na.txt-3-three"),
        ("grep('t', 'a.txt', context=0, max_matches=1)", "a.txt:2:two\n... more matches follow these 1"),
        ("toc('guide.md')[:2]", [section(1, 1, "Guide", 1, 8), section(2, 2, "Install", 3, 6)]),
        ("slice('guide.md', 'use')", "## Use it\nrun"),
        ("slice('guide.md', [4, '2:2', '-1:'])", "# Notes\nend\n\nintro\n\nend"),
    ],
)
def test_reading(agent, call, expected):
    assert agent.value(f"[file.{call}]") == [expected]


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ("", "a.txt built guide.md src"),
        ("include_hidden=True, pattern='.*'", ".git .gitignore"),
        ("'src', '*.py', True", "src/app.py src/deep/App_test.py"),
        ("sort_by='type'", "built src a.txt guide.md"),
        ("pattern='*.*', sort_by='size', reverse=True", "guide.md a.txt"),
        ("pattern='*.*', sort_by='modified'", "guide.md a.txt"),
    ],
)
def test_list(agent, project, arguments, paths):
    os.utime(project / "guide.md", (0, 0))
    assert [entry["path"] for entry in agent.value(f"file.list({arguments})")] == paths.split()


def test_an_absolute_glob(agent, project):
    assert agent.value(f"file.read_batch(glob='{project}/*.txt')") == {"a.txt": FILES["a.txt"]}


def test_grep_takes_either_line_ending(agent, project):
    (project / "b.txt").write_bytes(b"two\r\n")
    assert agent.text("file.grep('two$', context=0)").splitlines() == ["a.txt:2:two", "b.txt:1:two"]


def test_info(agent, project):
    os.utime(project / "a.txt", (0, 86400))
    assert agent.value("file.info('a.txt')") == {
        "path": "a.txt",
        "type": "file",
        "size": 14,
        "modified": "1970-01-02T00:00:00.000Z",
        "absolute_path": str(project / "a.txt"),
        "read_only": False,
    }


@pytest.mark.parametrize(
    ("saved", "named", "words"),
    [
        ("utf-8-sig", "utf-8", "é"),
        ("utf-16", "utf-8", "é"),
        ("utf-16-le", "utf-16-le", "é"),
        ("latin-1", "latin-1", "é"),
        ("cp1252", "cp1252", "€"),
        ("shift_jis", "shift_jis", "潮"),
    ],
)
def test_encodings(agent, project, saved, named, words):
    (project / "a.txt").write_bytes(f"{words}\r\nb".encode(saved))
    assert agent.value(f"[file.read('a.txt', encoding='{named}')]") == [f"     1\t{words}\n     2\tb"]


@pytest.mark.parametrize(
    ("call", "changes"),
    [
        (r"write('a.txt', 'é\n')", {"a.txt": "é\n"}),
        ("write('a.txt', 'four', append=True)", {"a.txt": "one\ntwo\nthree\nfour"}),
        ("write('x/y/z', 'new', append=True, create_dirs=True)", {"x/y/z": "new"}),
        ("edit('a.txt', 'e', 'E')", {"a.txt": "onE\ntwo\nthree\n"}),
        ("edit('a.txt', 'e', 'E', 2)", {"a.txt": "one\ntwo\nthrEe\n"}),
        ("edit('a.txt', 'e', '', 0)", {"a.txt": "on\ntwo\nthr\n"}),
        ("copy('a.txt', 'src')", {"src/a.txt": FILES["a.txt"]}),
        ("copy('src', 'lib')", {"lib/app.py": "print(1)\n", "lib/deep/App_test.py": "pass\n"}),
        ("copy('guide.md', 'a.txt', overwrite=True)", {"a.txt": GUIDE}),
        ("copy('guide.md', 'new/')", {"new/guide.md": GUIDE}),
        ("move('guide.md', 'docs/g.md')", {"guide.md": None, "docs/g.md": GUIDE}),
        ("move('src/deep', '.')", {"src/deep/App_test.py": None, "deep/App_test.py": "pass\n"}),
        ("write('x/y', 'new', create_dirs=True, dry_run=True)", {}),
        ("edit('a.txt', 'one', '1', dry_run=True)", {}),
        ("delete('src', recursive=True, dry_run=True)", {}),
    ],
)
def test_changing(agent, project, call, changes):
    assert agent.text(f"file.{call}").startswith("OK" if changes else "Dry run")
    assert contents(project) == {name: text for name, text in (FILES | changes).items() if text is not None}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("read('gone')", "does not exist"),
        ("read('src')", "is a folder"),
        ("read('a.txt', offset=4)", "only 3 lines"),
        ("read('a.txt', encoding='klingon')", "No encoding"),
        ("list('a.txt')", "not a folder"),
        ("slice('guide.md', 'absent')", "file.toc"),
        ("write('x/y', '')", "create_dirs=True"),
        ("write('src', '')", "cannot be written"),
        ("write('a.txt', 'x' * 1_000_001)", "max_file_size"),
        ("edit('a.txt', 'absent', '')", "not in a.txt"),
        ("edit('a.txt', 'e', '', 4)", "only 3 times"),
        ("copy('guide.md', 'a.txt')", "already exists"),
        ("move('guide.md', 'a.txt')", "already exists"),
        ("move('src', 'src/deep')", "into itself"),
        ("delete('src')", "recursive=True"),
        ("delete('.', recursive=True)", "root"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(agent, project, call, words):
    assert words in agent.error(f"file.{call}")
    assert contents(project) == FILES


def test_what_is_not_text_is_neither_read_nor_edited(agent, project):
    os.mkfifo(project / "pipe")
    (project / "binary").write_bytes(b"a\0b")
    (project / "latin").write_bytes(b"a\xe9")
    assert "not a regular file" in agent.error("file.read('pipe')")
    for call in ("read('binary')", "read('latin')", "edit('binary', 'a', 'b')", "edit('latin', 'a', 'é')"):
        assert "not UTF-8 text" in agent.error(f"file.{call}")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"a\r\nb\r\nc\r\n", b"1\r\n2\r\n3\r\nc\r\n"),
        (b"\xef\xbb\xbfa\nb\nc\r\nd", b"\xef\xbb\xbf1\n2\n3\nc\r\nd"),
        (b"a\nb caf\xe9", b"1\n2\n3 caf\xe9"),
    ],
)
def test_an_edit_keeps_the_other_bytes_and_the_mode(agent, project, before, after):
    script = project / "a.txt"
    script.write_bytes(before)
    script.chmod(0o751)
    agent.text(r"file.edit('a.txt', 'a\nb', '1\n2\n3'); file.copy('a.txt', 'b.txt')")
    for each in (script, project / "b.txt"):
        assert (each.read_bytes(), each.stat().st_mode & 0o777) == (after, 0o751)


def test_edits_at_the_same_time_all_land(agent, project):
    (project / "a.txt").write_text("abcdefgh")
    for edit in [agent.begin(f"file.edit('a.txt', '{each}', '{each.upper()}')") for each in "abcdefgh"]:
        edit.result()
    assert (project / "a.txt").read_text() == "ABCDEFGH"


@pytest.mark.parametrize(
    "call", ["write('a.txt', '')", "write('a.txt', 'x', True)", "edit('a.txt', 'e', '')"]
)
def test_a_file_marked_read_only_stays(agent, project, call):
    (project / "a.txt").chmod(0o444)
    assert "a.txt cannot be written" in agent.error(f"file.{call}")
    assert contents(project) == FILES


@pytest.mark.skipif(not psutil.LINUX, reason="Needs prlimit")
@pytest.mark.parametrize("append", [False, True])
def test_a_write_that_fails_halfway_leaves_the_old_content(home, append):
    limit = 4 << 20
    file = home.write(home.project / "a.txt", "old")
    home.configure()
    home.serve("sh", "-c", 'trap "" XFSZ; exec "$0" serve', PEGBOARD)
    agent = Agent(home)
    # The first run unpacks the interpreter, which is larger than the limit.
    assert agent.text("1") == "1"
    home.engine_processes()[0].rlimit(psutil.RLIMIT_FSIZE, (limit, limit))
    assert "It is unchanged" in agent.error(f"file.write('a.txt', 'x' * {limit + 1}, append={append})")
    assert (list(home.project.iterdir()), file.read_text()) == ([file], "old")


@pytest.mark.skipif(not psutil.LINUX, reason="Only here can the trash be a private one")
def test_deleting_is_moving_to_the_trash(agent, shared_home, project):
    (project / "link").symlink_to("a.txt")
    agent.text("file.delete('guide.md'); file.delete('src', recursive=True); file.delete('link')")
    assert sorted(contents(project)) == [".gitignore", "a.txt", "built/out.py"]
    trash = shared_home.user / "data/Trash"
    assert (trash / "files/guide.md").read_text() == GUIDE and (trash / "files/src/app.py").exists()
    assert f"Path={project}/guide.md" in (trash / "info/guide.md.trashinfo").read_text()
