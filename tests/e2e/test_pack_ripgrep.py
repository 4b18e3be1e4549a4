"""`ripgrep` agrees with the real `rg` on a copy of this repository's sources."""

import os
import subprocess

import pytest

from support.paths import ROOT

SOURCES = ["src-tauri/crates/packs", "src-tauri/crates/search", "tests/support", "ui/src/api", "scripts"]
ODDITIES = {
    ".gitignore": b"built/\n*.log\n!kept.log\n",
    ".rgignore": b"vendored.rs\n",
    ".hidden/a.rs": b"fn hidden() {}\n",
    "built/a.rs": b"fn built() {}\n",
    "odd/.ignore": b"local.rs\n",
    "odd/local.rs": b"fn local() {}\n",
    "odd/vendored.rs": b"fn vendored() {}\n",
    "odd/dropped.log": b"fn dropped\n",
    "odd/kept.log": b"fn kept\n",
    "odd/binary.dat": b"fn before\n\0fn after\n",
    "odd/crlf.txt": b"fn one\r\nfn two\r\n",
    "odd/utf16.txt": "fn wide É\n".encode("utf-16"),
    "odd/latin1.txt": b"fn caf\xe9\n",
    "odd/no end é.txt": "fn é".encode(),
}
SCOPES = [
    ({}, []),
    ({"path": "odd"}, ["odd"]),
    ({"path": "built/a.rs"}, ["built/a.rs"]),
    ({"file_type": "rust"}, ["-trust"]),
    ({"file_type": ["py", "ts"]}, ["-tpy", "-tts"]),
    ({"glob": "*.log"}, ["-g*.log"]),
    ({"glob": ["*.rs", "!**/file/**"]}, ["-g*.rs", "-g!**/file/**"]),
    ({"glob": "tests/**/*.{py,txt}", "path": "tests"}, ["-gtests/**/*.{py,txt}", "tests"]),
    ({"include_hidden": True}, ["--hidden"]),
    ({"no_ignore": True}, ["--no-ignore"]),
]
WORDS = r"\b(fn|def|function) \w+"


@pytest.fixture(scope="module")
def config(shared_home):
    tracked = subprocess.check_output(["git", "ls-files", *SOURCES], cwd=ROOT, text=True).splitlines()
    for name in tracked:
        if (ROOT / name).exists():
            shared_home.write(shared_home.project / name, (ROOT / name).read_bytes())
    for name, content in ODDITIES.items():
        shared_home.write(shared_home.project / name, content)
    (shared_home.project / ".git").mkdir()
    (shared_home.project / "link.rs").symlink_to("built/a.rs")
    return {"output": {"max_inline_size": 0}}


@pytest.fixture
def rg(shared_home):
    def rg(*flags):
        printed = subprocess.run(
            ["rg", "--no-config", "--sort=path", "--with-filename", *flags],
            cwd=shared_home.project,
            env=shared_home.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
        ).stdout
        return printed.decode(errors="replace").removesuffix("\n").split("\n")

    return rg


def search(agent, pattern, tool="ripgrep.search", **options):
    return agent.value(f"{tool}({pattern!r}, **{options}).split('\\n')")


def counts(lines):
    return {path: int(count) for path, count in (line.rsplit(":", 1) for line in lines)}


@pytest.mark.parametrize(("options", "flags"), SCOPES, ids=str)
def test_which_files_are_read(agent, rg, options, flags):
    assert agent.value(f"ripgrep.files(**{options})") == rg("--files", *flags)
    assert agent.value(f"ripgrep.count({WORDS!r}, **{options})") == counts(rg("-ce", WORDS, *flags))
    assert search(agent, WORDS, **options) == rg("-ne", WORDS, *flags)


@pytest.mark.parametrize(
    ("pattern", "options", "flags"),
    [
        ("^fn .*é$|DEADLINE", {"case_sensitive": False}, ["-i"]),
        ("|| Error::limit(", {"fixed_strings": True}, ["-F"]),
        ("Error::limit", {"context": 2}, ["-C2"]),
        ("Error::limit", {"before_context": 3}, ["-B3"]),
        ("Error::limit", {"after_context": 1}, ["-A1"]),
        ("Error::limit", {"context": 2, "after_context": 1}, ["-B2", "-A1"]),
        ("Error", {"max_per_file": 2}, ["-m2"]),
        ("time", {"word_match": True}, ["-w"]),
        ("[a-z]|^$", {"invert_match": True}, ["-v"]),
        (r"impl \w+ \{\n\s+async", {"multiline": True}, ["-U"]),
        (r"\d{3,}", {"only_matching": True}, ["-o"]),
        (r"\d{3,}", {"only_matching": True, "max_per_file": 1}, ["-o", "-m1"]),
        ("two$|^fn one", {}, []),
        ("Error::limit", {"heading": True}, ["--heading"]),
        ("Error::limit", {"heading": True, "context": 1}, ["--heading", "-C1"]),
    ],
    ids=str,
)
def test_search_options(agent, rg, pattern, options, flags):
    assert search(agent, pattern, **options) == rg("-ne", pattern, *flags)


@pytest.mark.parametrize(
    ("pattern", "options", "flags"),
    [
        ("self", {"count_all": True}, ["--count-matches"]),
        ("ERROR", {"case_sensitive": False}, ["-ci"]),
        ("()", {"fixed_strings": True}, ["-cF"]),
    ],
    ids=str,
)
def test_count_options(agent, rg, pattern, options, flags):
    assert agent.value(f"ripgrep.count({pattern!r}, **{options})") == counts(rg(*flags, "-e", pattern))


def test_files_are_sorted_by_time(agent, rg, shared_home):
    for age, name in enumerate(rg("--files", "odd")):
        os.utime(shared_home.project / name, (1000 + age % 3 * 100 + age, 1000 - age))
    for order in ("path", "modified", "accessed"):
        assert agent.value(f"ripgrep.files('odd', sort='{order}')") == rg("--files", f"--sort={order}", "odd")
    assert agent.value("ripgrep.files('odd', sort='none')") == rg("--files", "odd")
    assert agent.error_code("ripgrep.files(sort='size')") == "INVALID_PARAMETERS"


def test_a_limit_says_when_it_left_matches_out(agent, rg):
    lines = rg("-n", "Error::limit")
    for limit in (1, 5, len(lines) - 1):
        note = f"... more matches follow these {limit}"
        assert search(agent, "Error::limit", limit=limit) == [*lines[:limit], note]
    assert search(agent, "Error::limit", limit=len(lines)) == lines


def test_file_grep_is_the_same_search_with_context(agent, rg):
    assert search(agent, "Error::limit", "file.grep") == rg("-nC2", "Error::limit")
    assert search(agent, "fn built", "file.grep", gitignore=False) == ["built/a.rs:1:fn built() {}"]


def test_no_match_is_no_error(agent):
    assert agent.value("[ripgrep.search('q{9}'), ripgrep.count('q{9}')]") == ["", {}]


def test_types(agent):
    assert "*.py" in agent.value("ripgrep.types()['py']")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("'a('", "fixed_strings=True"),
        (r"'a\nb'", "multiline=True"),
        ("'a', file_type='snake'", "ripgrep.types()"),
        ("'a', glob='[a'", "[a"),
        ("'a', path='nowhere'", "nowhere does not exist"),
    ],
)
def test_mistakes_are_explained(agent, arguments, words):
    assert words in agent.error(f"ripgrep.search({arguments})")
