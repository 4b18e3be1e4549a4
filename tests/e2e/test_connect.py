"""`pegboard connect` and `pegboard disconnect`."""

import json
import os
import re
import stat
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters, stdio_client

from agent import inner_text
from client_files import ALL, CLIENTS, GIT, LAYOUTS, files_of, imported, minified, program, with_comments
from support.paths import PEGBOARD
from support.waiting import PATIENCE

CLAUDE, CODEX, CURSOR = (CLIENTS[id] for id in ("claude-code", "codex", "cursor"))
TOKEN = "tok-5f3a9c1e7b"

every_client = pytest.mark.parametrize("client", ALL, ids=lambda client: client.id)
# JSON without an off switch, JSON with one, and TOML.
every_kind = pytest.mark.parametrize("client", [CURSOR, CLIENTS["zed"], CODEX], ids=lambda client: client.id)


def connect(home, client, *args, **options):
    return json.loads(home.cli("connect", client.id, "--yes", "--format", "json", *args, **options))


def disconnect(home, client):
    return json.loads(home.cli("disconnect", client.id, "--yes", "--format", "json"))


def entries(home, client):
    return client.read(home).get(client.root_key, {})


def move_in(home, client, layout="plain"):
    """Imports the client's samples and connects it. Returns its file as it was."""
    before = home.write(client.file(home), LAYOUTS[layout](client.text(client.entries))).read_bytes()
    home.cli("import", "--yes")
    connect(home, client)
    return before


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@every_client
@pytest.mark.parametrize("layout", LAYOUTS)
def test_connect_switches_over_and_disconnect_restores_every_byte(home, client, layout):
    before = move_in(home, client, layout)
    after, settings = client.file(home).read_bytes(), client.read(home)
    others = settings.pop(client.root_key)
    assert str(PEGBOARD) in str(others.pop("pegboard")["command"])
    off = client.off_switch
    assert others == ({name: entry | off for name, entry in client.entries.items()} if off else {})
    assert after.startswith(b"\xef\xbb\xbf") == (layout == "bom")
    assert after.count(b"\r\n") == (after.count(b"\n") if layout == "crlf" else 0)
    if not client.is_toml and layout not in ("comments", "trailing-commas"):
        json.loads(after)

    disconnect(home, client)
    assert client.file(home).read_bytes() == before
    assert client.read(home) == settings | {client.root_key: client.entries}


@every_client
@pytest.mark.parametrize("start", ["no-file", "empty", "no-root-key", "no-servers", "only-comments"])
def test_a_file_with_nothing_to_add_to(home, client, start):
    file = client.file(home)
    file.parent.mkdir(parents=True, exist_ok=True)
    text = {
        "no-file": None,
        "empty": "",
        "no-root-key": client.text(None),
        "no-servers": "[mcp_servers]\n" if client.is_toml else client.text({}),
        "only-comments": "# Mine" if client.is_toml else "// Mine",
    }[start]
    if text is not None:
        file.write_text(text)
    connect(home, client)
    assert list(entries(home, client)) == ["pegboard"]
    disconnect(home, client)
    assert (file.read_text() if file.exists() else None) == text


@every_client
def test_a_symlink_and_its_mode_survive_connecting_twice(home, client):
    real = home.write(home.user / "dotfiles/settings", before := client.text(client.entries))
    real.chmod(0o640)
    link = client.file(home)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(os.path.relpath(real, link.parent))
    imported(home)
    backup = Path(connect(home, client)["backup"])
    assert (backup.read_text(), mode(backup), mode(backup.parent)) == (before, 0o600, 0o700)
    assert link.is_symlink() and mode(real) == 0o640 and "pegboard" in entries(home, client)

    once = files_of(home)
    assert connect(home, client)["diff"] == "" and files_of(home) == once
    disconnect(home, client)
    assert (link.is_symlink(), mode(real), real.read_text()) == (True, 0o640, before)
    assert disconnect(home, client)["diff"] == "" and list(real.parent.iterdir()) == [real]


def test_a_symlink_to_a_file_that_is_not_there_yet_survives(home):
    link = CLAUDE.file(home)
    link.symlink_to(home.user / "claude.json")
    home.attempt("connect", CLAUDE.id, "--yes")
    assert link.is_symlink()
    home.attempt("disconnect", CLAUDE.id, "--yes")
    assert link.is_symlink() and not link.exists()


@every_client
def test_disconnect_keeps_what_the_user_changed(home, client):
    def edited(text):
        return text.replace("Solarisé", "Nord").replace("Mine", "Ours")

    before = move_in(home, client, "comments").decode()
    client.file(home).write_text(edited(client.file(home).read_text()))
    disconnect(home, client)
    assert client.file(home).read_text() == edited(before)


@every_client
def test_disconnect_after_the_client_rewrote_its_file(home, client):
    move_in(home, client)
    added = {"added": client.entry("added")}
    text = client.text(dict(sorted((entries(home, client) | added).items())))
    client.file(home).write_text(minified(text.replace("Solarisé", "Nord")))
    expected = client.read(home) | {client.root_key: client.entries | added}
    disconnect(home, client)
    assert client.read(home) == expected
    if not client.is_toml:
        json.loads(client.file(home).read_text())


@every_kind
def test_disconnect_keeps_a_file_that_connect_made_and_the_client_filled(home, client):
    connect(home, client)
    client.write(home, entries(home, client) | {"git": GIT})
    disconnect(home, client)
    assert entries(home, client) == {"git": GIT} and client.read(home)["theme"]


@every_kind
def test_disconnect_keeps_a_server_that_the_user_wrote_anew(home, client):
    move_in(home, client)
    client.write(home, entries(home, client) | {"git": program("newer")})
    disconnect(home, client)
    assert entries(home, client) == client.entries | {"git": program("newer")}


@pytest.mark.parametrize("client", [each for each in ALL if each.off_switch], ids=lambda client: client.id)
def test_a_server_that_the_user_deleted_stays_deleted(home, client):
    move_in(home, client)
    client.write(home, {name: entry for name, entry in entries(home, client).items() if name != "git"})
    disconnect(home, client)
    assert entries(home, client) == {name: entry for name, entry in client.entries.items() if name != "git"}


def test_a_server_that_was_taken_out_returns_with_its_comments_beside_a_new_one(home):
    git = '    // For the wiki\n    "git": {\n      "command": "a" // pinned\n    }\n'
    file = home.write(CURSOR.file(home), '{\n  "mcpServers": {\n' + git + "  }\n}\n")
    imported(home)
    connect(home, CURSOR)
    file.write_text(file.read_text().replace('"pegboard": {', '"new": {"command": "b"},\n    "pegboard": {'))
    disconnect(home, CURSOR)
    assert entries(home, CURSOR) == {"git": {"command": "a"}, "new": {"command": "b"}}
    assert re.findall("// .*", file.read_text()) == ["// For the wiki", "// pinned"]


@every_kind
def test_one_disconnect_undoes_several_connects(home, client):
    before = client.write(home, client.entries).read_bytes()
    connect(home, client)
    imported(home)
    assert "git" in connect(home, client)["servers"]
    connect(home, client, "--config", home.write("other.yaml", "version: 2\n"))
    disconnect(home, client)
    assert client.file(home).read_bytes() == before


@pytest.mark.parametrize(
    ("id", "first", "later"),
    [
        ("windsurf", ".codeium/windsurf/mcp_config.json", ".config/devin/mcp_config.json"),
        ("opencode", ".config/opencode/opencode.jsonc", ".config/opencode/opencode.json"),
    ],
    ids=["windsurf", "opencode"],
)
def test_disconnect_edits_the_file_that_connect_edited(home, id, first, later):
    client = CLIENTS[id]
    file = home.write(home.user / first, before := client.text(client.entries))
    imported(home)
    connect(home, client)
    other = home.write(home.user / later, "{}\n")
    disconnect(home, client)
    assert (file.read_text(), other.read_text()) == (before, "{}\n")


@every_kind
def test_disconnect_removes_an_entry_that_was_added_by_hand(home, client):
    client.write(home, {"git": GIT, "pegboard": {"command": "pegboard"}})
    disconnect(home, client)
    assert client.file(home).read_text() == client.text({"git": GIT})


def test_disconnect_does_not_claim_success_while_the_entry_is_there(home):
    CURSOR.write(home, {"pegboard": {"command": "pegboard"}})
    connect(home, CURSOR)
    output = home.cli("disconnect", CURSOR.id, "--yes")
    assert ("is disconnected" in output) == ("pegboard" not in entries(home, CURSOR))


@every_kind
def test_only_servers_that_pegboard_runs_are_switched_off(home, client):
    home.configure(servers={"renamed": GIT, "resting": program("a", enabled=False), "db": program("ours")})
    kept = {"resting": program("a"), "db": program("theirs")}
    client.write(home, {"git": GIT} | kept)
    assert connect(home, client, "--keep-servers")["servers"] == [] and entries(home, client)["git"] == GIT
    assert connect(home, client)["servers"] == ["git"]
    assert {name: entries(home, client)[name] for name in kept} == kept


def test_a_server_for_all_projects_stays_on_if_pegboard_has_it_for_one(home):
    home.configure(servers={"git": GIT | {"projects": [str(home.project)]}})
    CURSOR.write(home, {"git": GIT})
    assert connect(home, CURSOR)["servers"] == []


def test_claude_codes_servers_for_a_project_are_taken_out_and_brought_back(home):
    project = {"allowedTools": [], "mcpServers": {"git": GIT}}
    file = home.write(CLAUDE.file(home), json.dumps({"projects": {"/srv/my.app": project}}, indent=2))
    imported(home)
    connect(home, CLAUDE)
    assert CLAUDE.read(home)["projects"] == {"/srv/my.app": project | {"mcpServers": {}}}
    file.write_text(json.dumps(CLAUDE.read(home) | {"numStartups": 2}, indent=2))
    assert disconnect(home, CLAUDE)["servers"] == ["git"]
    assert json.loads(file.read_text()) == {"projects": {"/srv/my.app": project}, "numStartups": 2}


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers.git.command = "a"\nmodel = "m"\n',
        '[mcp_servers]\ngit = { command = "a" } # mine\n',
        '[mcp_servers.git]\ncommand = "a"\n\n[tui]\nx = 1\n\n[mcp_servers.git.env]\nA = "b"\n',
        'notes = """\r\none\r\n"""\n[mcp_servers.git]\r\ncommand = "a"\n',
    ],
    ids=["dotted", "inline", "split", "mixed-line-ends"],
)
def test_codex_tables_in_their_other_spellings(home, text):
    file = home.write(CODEX.file(home), text)
    imported(home)
    connect(home, CODEX)
    assert entries(home, CODEX)["git"]["enabled"] is False and "pegboard" in entries(home, CODEX)
    disconnect(home, CODEX)
    assert file.read_bytes() == text.encode()


@every_client
def test_a_file_that_does_not_parse_is_left_untouched(home, client):
    connected = client.file(home)
    before = move_in(home, client)
    whole = connected.read_text()
    connected.write_text(whole.replace('"', "", 1))
    files = files_of(home)
    for command in ("connect", "disconnect"):
        done = home.attempt(command, client.id, "--yes")
        assert done.returncode == 1 and str(connected) in done.stderr and "line" in done.stderr
    assert files_of(home) == files
    connected.write_text(whole)
    disconnect(home, client)
    assert connected.read_bytes() == before


@pytest.mark.parametrize(
    "content",
    [
        b"[]",
        b"null",
        b'{"mcpServers": []}',
        b'{"mcpServers": "a"}',
        b'{"a": 1 "b": 2}',
        b"{} {}",
        b'{"a": "\xe9"}',
    ],
)
def test_a_file_of_the_wrong_shape_is_left_untouched(home, content):
    file = home.write(CURSOR.file(home), content)
    done = home.attempt("connect", CURSOR.id, "--yes")
    assert (done.returncode, file.read_bytes()) == (1, content) and str(file) in done.stderr


@every_client
def test_connect_adds_no_comment_and_loses_none(home, client):
    file = home.write(client.file(home), before := with_comments(client.text({"git": client.entry(**GIT)})))
    connect(home, client)
    comment = r"#.*" if client.is_toml else r"//.*|/\*.*"
    assert re.findall(comment, file.read_text()) == re.findall(comment, before)


@every_kind
@pytest.mark.parametrize(("answer", "code"), [("n\n", 0), ("", 1)])
def test_the_diff_comes_first(home, client, answer, code):
    client.write(home, {"git": GIT})
    before = files_of(home)
    done = home.attempt("connect", client.id, stdin=answer)
    assert (done.returncode, files_of(home)) == (code, before)
    assert str(client.file(home)) in done.stdout and re.search(r"^\+.*pegboard", done.stdout, re.MULTILINE)


@every_client
def test_the_diffs_mask_tokens(home, client):
    entry = client.entry("a", ["--token", f"{TOKEN}-1"], {"API_KEY": f"{TOKEN}-2"})
    home.write(client.file(home), minified(client.text({"a": entry})))
    imported(home)
    for command in ("connect", "disconnect"):
        output = home.cli(command, client.id, stdin="y\n")
        assert "API_KEY" in output and TOKEN not in output


@pytest.mark.parametrize(
    "env",
    [
        r'"PASSWORD": "a\\b\"HIDDEN"',
        r'"API_KEY": "abc\/HIDDEN\u003d"',
        '"A_KEY": "shared-start", "B_KEY": "shared-start-HIDDEN"',
        '"A": "a" /* "API_KEY": "old-HIDDEN" */',
    ],
    ids=["escaped", "escaped-needlessly", "one-starts-another", "commented-out"],
)
def test_the_diff_masks_a_token_however_it_is_written(home, env):
    home.write(CURSOR.file(home), '{"mcpServers": {"a": {"command": "a", "env": {' + env + "}}}}")
    assert "HIDDEN" not in connect(home, CURSOR)["diff"]


def test_the_entries_start_pegboard_for_an_sdk_client(home):
    async def ask(command, args, env):
        bare = {"HOME": str(home.user), "PATH": os.defpath, "SHELL": "/bin/sh"}
        server = StdioServerParameters(command=command, args=args, env=bare | env, cwd=home.project)
        async with Client(stdio_client(server), read_timeout_seconds=PATIENCE, cache=None) as client:
            return inner_text(await client.call_tool("run", {"command": "probe.echo(text='through')"}))

    config = home.write(home.project / "my tools.yaml", {"servers": {"probe": home.probe()}})
    home.flags = ["--config", config.name]
    home.settle()
    for client in ALL:
        client.write(home, {})
        connect(home, client)
        entry = entries(home, client)["pegboard"]
        launch = (str(PEGBOARD), ["--config", str(config)], {"PEGBOARD_HOME": str(home.folder)})
        typed = {"type": "stdio"} if client.id in ("claude-code", "vscode") else {}
        assert entry == client.entry(*launch) | typed
        words = entry["command"] if client.id == "opencode" else [entry["command"], *entry["args"]]
        assert anyio.run(ask, words[0], words[1:], entry.get("env") or entry["environment"]) == "through"
    assert len(home.journal("start")) == 1


def test_the_entry_names_the_link_on_path(home):
    link = home.user / "bin/pegboard"
    link.parent.mkdir()
    link.symlink_to(PEGBOARD)
    connect(home, CLIENTS["zed"], env={"PATH": f"{link.parent}:{os.defpath}"})
    entry = entries(home, CLIENTS["zed"])["pegboard"]
    assert (entry["command"], entry["args"]) == (str(link), [])


def test_the_list_of_clients(home):
    CURSOR.write(home, {"git": GIT})
    connect(home, CODEX)
    listed = {each["id"]: each for each in json.loads(home.cli("connect", "--format", "json"))}
    assert list(listed) == list(CLIENTS)
    assert [id for id, each in listed.items() if each["installed"]] == ["cursor", "codex"]
    assert [id for id, each in listed.items() if each["connected"]] == ["codex"]
    done = home.attempt("connect", "curser", "--yes")
    assert done.returncode == 1 and "cursor" in done.stderr
