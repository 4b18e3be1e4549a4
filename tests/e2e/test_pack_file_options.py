"""The `file` pack's encodings, links, backups and batches of slices."""

import os
import shutil

import psutil
import pytest

from agent import Agent

GUIDE = "# Guide\nintro\n## Café\nrun\n# Notes\nend\n"
needs_trash = pytest.mark.skipif(not psutil.LINUX, reason="Only here can the trash be a private one")


@pytest.fixture(scope="module")
def config(shared_home):
    shared_home.env["XDG_DATA_HOME"] = str(shared_home.user / "data")
    profiles = {"reader": {"read_only": True}}
    profiles |= {f"no_{tool}": {"deny": [f"file:{tool}"]} for tool in ("read", "slice", "write")}
    return {"profiles": profiles}


@pytest.fixture(autouse=True)
def project(shared_home):
    project = shared_home.project
    for entry in project.iterdir():
        shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
    for name, text in {"guide.md": GUIDE, "src/App.py": "1\n", "src/app.rs": "22\n"}.items():
        shared_home.write(project / name, text)
    return project


@pytest.fixture
def links(shared_home, project):
    (project / "link.md").symlink_to("guide.md")
    (project / "linked").symlink_to("src")
    (project / "broken").symlink_to("gone")
    (project / "outside").symlink_to(shared_home.write(shared_home.user / "other.txt", "not the project's"))
    (project / "src/up.md").symlink_to("../guide.md")


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("search(file_pattern='*.py')", ["src/App.py"]),
        ("search(pattern='app', file_pattern='*.rs')", ["src/app.rs"]),
        ("search(glob='src/*', file_pattern='*.{md,rs}')", ["src/app.rs"]),
        ("search(pattern='App', case_sensitive=True)", ["src/App.py"]),
        ("search(max_results=2)", ["guide.md", "src/App.py"]),
        ("read_batch(glob='src/*', max_files=1)", {"src/App.py": "1\n"}),
    ],
)
def test_narrowing(agent, call, expected):
    assert agent.value(f"file.{call}") == expected


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("utf-8", "é😀"),
        ("utf-8-sig", "é"),
        ("utf-16", "é😀"),
        ("utf-16-le", "é"),
        ("UTF_16_BE", "é"),
        ("ascii", "e"),
        ("latin-1", "é"),
        ("cp1252", "€"),
        ("koi8-r", "ж"),
        ("shift_jis", "表"),
        ("gbk", "潮"),
    ],
)
def test_an_encoding_gives_the_bytes_that_python_does(agent, project, encoding, word):
    options = f"encoding={encoding!r}"
    agent.text(rf"file.write('a.md', '# {word}\r\n', {options})")
    agent.text(rf"file.write('a.md', 'old {word}\r\n', append=True, {options})")
    agent.text(rf"file.edit('a.md', 'old {word}', '{word}\nnew', {options})")
    assert (project / "a.md").read_bytes() == f"# {word}\r\n{word}\r\nnew\r\n".encode(encoding)
    assert agent.value(f"[each['title'] for each in file.toc('a.md', {options})]") == [word]
    assert agent.value(f"[file.slice('a.md', '2:3', {options})]") == [f"{word}\nnew"]


def test_a_byte_order_mark_overrules_the_encoding(agent, project):
    (project / "a").write_bytes("\ufeffone".encode("utf-16-be"))
    agent.text("file.write('a', ' é', append=True); file.edit('a', 'one', '1', encoding='utf-16')")
    assert (project / "a").read_bytes() == "\ufeff1 é".encode("utf-16-be")


def test_an_edit_matches_characters_not_bytes(agent, project):
    # The second byte of this character is a backslash.
    (project / "a").write_bytes("表\\".encode("shift_jis"))
    agent.text(r"file.edit('a', '\\', '/', 0, encoding='shift_jis')")
    assert (project / "a").read_bytes() == "表/".encode("shift_jis")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("write('a', 'é', encoding='ascii')", "no character 'é' (U+00E9)"),
        ("write('a', 'a€', encoding='latin-1')", "no character '€'"),
        ("write('a', '潮', encoding='cp1252', dry_run=True)", "no character '潮'"),
        ("write('a', '¥', encoding='shift_jis')", "no character '¥'"),
        ("write('a', 'x', encoding='utf-32')", "No encoding"),
        ("edit('a', 'caf', '€', encoding='latin-1')", "no character '€'"),
        ("edit('a', 'caf', 'x', encoding='shift_jis')", "not Shift_JIS text"),
    ],
)
def test_no_character_is_lost(agent, project, call, words):
    (project / "a").write_bytes(b"caf\xe9")
    assert words in agent.error(f"file.{call}")
    assert (project / "a").read_bytes() == b"caf\xe9"


def test_slice_batch(agent):
    items = [
        {"path": "guide.md", "select": [3, "1:2"]},
        {"path": "guide.md", "select": "café"},
        {"path": "guide.md", "select": "absent"},
        {"path": "gone", "select": 1},
    ]
    assert agent.value(f"[file.slice_batch({items})]")[0].split("\n\n---\n\n") == [
        "Sliced 2 files",
        "# guide.md [Section 3, 1:2]\n\n# Notes\nend\n\n# Guide\nintro",
        "# guide.md [café]\n\n## Café\nrun",
        "# guide.md\n\nError: guide.md has no section or lines absent",
        "# gone\n\nError: gone does not exist",
    ]
    assert agent.text(f"file.slice_batch({items[:1]})").startswith("Sliced 1 file\n")
    for unusable in ([], items[:1] * 101, [{"path": "guide.md"}], [items[0] | {"limit": 1}]):
        assert agent.error_code(f"file.slice_batch({unusable})") == "INVALID_PARAMETERS"


def test_links_are_described_or_followed(agent, project, links):
    def kinds(arguments):
        return {each["path"]: (each["type"], each["size"]) for each in agent.value(f"file.list({arguments})")}

    size = len(GUIDE.encode())
    plain = dict.fromkeys(["broken", "link.md", "linked", "outside"], ("symlink", 0))
    plain |= {"guide.md": ("file", size), "src": ("directory", 0)}
    assert kinds("") == plain
    assert kinds("follow_symlinks=True") == plain | {"link.md": ("file", size), "linked": ("directory", 0)}
    assert agent.value("file.info('link.md')")["type"] == "symlink"
    followed = agent.value("file.info('link.md', follow_symlinks=True)")
    assert followed == agent.value("file.info('guide.md')") | {"path": "link.md"}


def test_links_are_copied_as_links(agent, project, links):
    agent.text("file.copy('link.md', 'content.md')")
    assert not (project / "content.md").is_symlink()
    agent.text("file.copy('link.md', 'second.md', follow_symlinks=False)")
    assert agent.text("file.copy('src', 'lib', follow_symlinks=False)") == "OK: copied src to lib"
    assert [os.readlink(project / name) for name in ("second.md", "lib/up.md")] == ["guide.md", "../guide.md"]
    assert agent.error_code("file.copy('link.md', 'content.md', True, False)") == "CONFLICT"
    assert (project / "content.md").read_text() == GUIDE


def test_no_link_leads_out_of_the_project(agent, links):
    agent.text("file.copy('outside', 'again', follow_symlinks=False)")
    for call in ("read('again')", "info('outside', follow_symlinks=True)", "copy('outside', 'stolen')"):
        assert agent.error_code(f"file.{call}") == "NOT_AUTHORIZED"
    assert agent.error_code("file.copy('link.md', '.env', follow_symlinks=False)") == "NOT_AUTHORIZED"
    batch = agent.text("file.slice_batch([{'path': 'outside', 'select': ':'}])")
    assert batch.startswith("Sliced 0 files\n\n---\n\n# outside\n\nError: outside does not lead to a place")


@needs_trash
def test_a_backup_stays_beside_what_was_deleted(agent, project, links):
    said = agent.text("file.delete('guide.md', backup=True, dry_run=True)")
    assert said == "Dry run: would move guide.md to the trash, leaving a copy as guide.md.bak"
    assert not (project / "guide.md.bak").exists()
    for name in ("link.md", "guide.md", "src/"):
        agent.text(f"file.delete('{name}', recursive=True, backup=True)")
    names = ["broken", "guide.md.bak", "link.md.bak", "linked", "outside", "src.bak"]
    assert sorted(os.listdir(project)) == names
    assert sorted(os.listdir(project / "src.bak")) == ["App.py", "app.rs", "up.md"]
    assert os.readlink(project / "link.md.bak") == "guide.md"
    (project / "guide.md").write_text("newer")
    assert agent.error_code("file.delete('guide.md', backup=True)") == "CONFLICT"
    assert [(project / name).read_text() for name in ("guide.md", "guide.md.bak")] == ["newer", GUIDE]


@pytest.mark.parametrize(
    ("profile", "call", "code"),
    [
        ("reader", "slice_batch([{'path': 'guide.md', 'select': 1}])", "no error"),
        ("no_read", "slice_batch([{'path': 'guide.md', 'select': 1}])", "NOT_AUTHORIZED"),
        ("no_slice", "slice_batch([{'path': 'guide.md', 'select': 1}])", "NOT_AUTHORIZED"),
        ("no_write", "delete('guide.md', backup=True)", "NOT_AUTHORIZED"),
    ],
)
def test_rules_about_the_older_tools_hold(agent, shared_home, project, profile, call, code):
    assert Agent(shared_home, args=["--profile", profile]).error_code(f"file.{call}") == code
    assert sorted(os.listdir(project)) == ["guide.md", "src"]


def test_exclude_patterns_is_not_passed_over_in_silence(home):
    home.configure(tools={"file": {"exclude_patterns": ["private"]}})
    (problem,) = Agent(home).value("ot.health()['config']['problems']")
    assert "exclude_patterns` has no effect" in problem["message"]
