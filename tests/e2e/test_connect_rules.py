"""Who asks before `run`, and a client's rules about its own tools, which must hold for `run` too."""

import json

import pytest

from agent import whole_text
from client_files import CLIENTS, files_of
from helpers import QuietHandler, serve_on_loopback
from moving_in import ConnectedAgent, connect, disconnect, emptied, write_json

CLAUDE, CODEX, CURSOR, GEMINI, OPENCODE = (
    CLIENTS[id] for id in ("claude-code", "codex", "cursor", "gemini", "opencode")
)
REFUSED, RAN = "NOT_AUTHORIZED", "no error"
SHELL = "shell.run(command='true')"
RUN_RULE = "mcp__pegboard__run"


@pytest.fixture
def home(shared_home):
    """Pegboard itself lets the shell run unasked, so a refusal comes from the client's rule."""
    with emptied(shared_home) as home:
        profiles = {"reader": {"read_only": True}, "worker": {"deny": ["mem:*"]}}
        home.configure(policy={"approved": ["shell:*"]}, profiles=profiles)
        home.cli("run", "ot.reload()")
        yield home


def claudes_settings(home, **permissions):
    return write_json(home, home.user / ".claude/settings.json", {"permissions": permissions})


def notes(home, client, *args):
    return " ".join(connect(home, client, *args)["notes"])


@pytest.mark.parametrize(
    ("id", "key", "value"),
    [
        ("codex", "default_tools_approval_mode", "approve"),
        ("gemini", "trust", True),
        ("qwen", "trust", True),
        ("cline", "autoApprove", ["run"]),
        ("kiro", "autoApprove", ["run"]),
    ],
)
def test_run_is_allowed_only_on_request(home, id, key, value):
    client = CLIENTS[id]
    output = home.cli("connect", id, "--yes")
    assert "will ask" in output and "--allow-run" in output and key not in client.entries_in(home)["pegboard"]
    assert "no longer ask" in notes(home, client, "--allow-run")
    assert client.entries_in(home)["pegboard"][key] == value


def test_a_client_that_only_the_user_can_tell_is_said_to_be_so(home):
    assert "Only you can change that" in notes(home, CURSOR, "--allow-run")


@pytest.mark.parametrize(
    "text",
    [
        None,
        "{}",
        '{"permissions": {"deny": []}}\n',
        '{\r\n\t"permissions": {\r\n\t\t"allow": ["Read"]\r\n\t}\r\n}',
    ],
    ids=["no-file", "empty", "no-list", "list"],
)
def test_claude_codes_allow_rule_comes_and_goes(home, text):
    file = home.user / ".claude/settings.json"
    if text:
        home.write(file, text)
    assert connect(home, CLAUDE)["other_files"] == []
    assert [other["file"] for other in connect(home, CLAUDE, "--allow-run")["other_files"]] == [str(file)]
    assert json.loads(file.read_text())["permissions"]["allow"][-1] == RUN_RULE
    disconnect(home, CLAUDE)
    assert (file.read_bytes().decode() if file.exists() else None) == text


def test_disconnect_takes_only_its_own_rule_from_the_list(home):
    claudes_settings(home, allow=["Read"])
    connect(home, CLAUDE, "--allow-run")
    file = claudes_settings(home, allow=["Read", RUN_RULE, "Bash(ls)"])
    disconnect(home, CLAUDE)
    assert json.loads(file.read_text()) == {"permissions": {"allow": ["Read", "Bash(ls)"]}}


def test_an_allow_rule_of_the_users_own_stays(home):
    before = claudes_settings(home, allow=[RUN_RULE, "Read"]).read_text()
    connect(home, CLAUDE, "--allow-run")
    disconnect(home, CLAUDE)
    assert (home.user / ".claude/settings.json").read_text() == before


def test_nothing_is_changed_if_the_file_of_rules_does_not_parse(home):
    CLAUDE.write(home, {})
    file = home.write(home.user / ".claude/settings.json", '{"permissions": ')
    before = {path: content for path, content in files_of(home).items() if path.is_relative_to(home.user)}
    done = home.attempt("connect", CLAUDE.id, "--allow-run", "--yes")
    assert done.returncode == 1 and str(file) in done.stderr
    assert {path: path.read_bytes() for path in before} == before


def test_connecting_again_says_truly_whether_claude_code_asks(home):
    connect(home, CLAUDE, "--allow-run")
    said = notes(home, CLAUDE)
    file = home.user / ".claude/settings.json"
    assert ("will ask" in said) != (file.exists() and RUN_RULE in file.read_text())


@pytest.mark.parametrize("decision", ["deny", "ask"])
def test_a_rule_that_beats_the_allow_rule_is_named(home, decision):
    claudes_settings(home, **{decision: ["mcp__*"]})
    assert "mcp__*" in notes(home, CLAUDE, "--allow-run")


@pytest.mark.parametrize("permission", ["ask", {"*": "ask", "bash": "allow"}], ids=["word", "map"])
def test_opencodes_allow_rule_comes_last(home, permission):
    before = OPENCODE.write(home, {}, permission=permission).read_bytes()
    connect(home, OPENCODE, "--allow-run")
    rules = list(OPENCODE.read(home)["permission"].items())
    assert (rules[0], rules[-1]) == (("*", "ask"), ("pegboard_run", "allow"))
    disconnect(home, OPENCODE)
    assert OPENCODE.file(home).read_bytes() == before


def test_gemini_starts_only_the_servers_on_its_list(home):
    before = GEMINI.write(home, {}, mcp={"allowed": ["git"]}).read_bytes()
    # Being on the list also allows `run`.
    assert "mcp.allowed" in notes(home, GEMINI) and GEMINI.read(home)["mcp"]["allowed"] == ["git"]
    connect(home, GEMINI, "--allow-run")
    assert GEMINI.read(home)["mcp"]["allowed"] == ["git", "pegboard"]
    disconnect(home, GEMINI)
    assert GEMINI.file(home).read_bytes() == before


def test_run_says_that_it_only_reads_under_a_read_only_profile(home):
    for args, only_reads in [([], False), (["--profile", "worker"], False), (["--profile", "reader"], True)]:
        connect(home, CODEX, *args)
        agent = ConnectedAgent(home, CODEX)
        (run,) = agent.ask("list_tools").tools
        assert run.annotations.read_only_hint is only_reads
        assert agent.error_code("file.write(path='a.txt', content='a')") == (REFUSED if only_reads else RAN)


def test_connecting_again_does_not_drop_the_profile_unsaid(home):
    connect(home, CURSOR, "--profile", "reader")
    said = notes(home, CURSOR, "--try-servers")
    assert "reader" in said or "reader" in CURSOR.entries_in(home)["pegboard"]["args"]


@pytest.mark.parametrize("args", [[], ["--allow-run"]], ids=["asking", "allowed"])
def test_claude_codes_denials_hold_for_it_alone(home, args):
    home.write(home.project / ".env", "PLAN=hidden-word\n")
    home.write(home.project / "notes.txt", "PLAN=open-word\n")
    claudes_settings(home, deny=["Read(./.env)", "Bash"])
    said = notes(home, CLAUDE, *args)
    assert "Read(./.env)" in said and "Bash" in said
    assert CLAUDE.entries_in(home)["pegboard"]["env"].keys() >= {"PEGBOARD_DENY", "PEGBOARD_DENY_PATHS"}
    agent = ConnectedAgent(home, CLAUDE)
    for call in (SHELL, "file.read('.env')", "file.copy(source='.env', dest='copy.txt')"):
        assert agent.error_code(call) == REFUSED, call
    for call in (
        "file.grep(pattern='PLAN', glob=['.env', '*.txt'])",
        "file.read_batch(paths=['.env', 'notes.txt'])",
        "ripgrep.search(pattern='PLAN', include_hidden=True)",
    ):
        text = whole_text(agent.run(call))
        assert "open-word" in text and "hidden-word" not in text, text

    connect(home, CURSOR)
    other = ConnectedAgent(home, CURSOR)
    assert other.error_code(SHELL) == RAN and "hidden-word" in other.text("file.read('.env')")


def test_each_form_of_a_rule_against_reading(home):
    rules = {
        "Read(./.env.*)": ".env.local",
        "Read(./secrets/**)": "secrets/deep/a.txt",
        "Read(../project/up.txt)": "up.txt",
        "Read(**/*.sqlite)": "data/main.sqlite",
        "Read(/config/prod.json)": "config/prod.json",
        f"Read(/{home.project}/payroll.csv)": "payroll.csv",
        "Read(~/app/diary.md)": home.user / "app/diary.md",
    }
    write_json(home, home.project / ".claude/settings.local.json", {"permissions": {"deny": list(rules)}})
    connect(home, CLAUDE)
    for path in [*rules.values(), "config/dev.json", home.user / "app/notes.md"]:
        home.write(home.project / path, "text\n")
    here, there = ConnectedAgent(home, CLAUDE), ConnectedAgent(home, CLAUDE, cwd=home.user / "app")
    for rule, path in rules.items():
        assert (there if "~" in rule else here).error_code(f"file.read('{path}')") == REFUSED, rule
    assert here.error_code("file.read('config/dev.json')") == there.error_code("file.read('notes.md')") == RAN


@pytest.mark.parametrize(
    ("id", "settings"),
    [
        ("gemini", {"tools": {"exclude": ["run_shell_command", "write_file"]}}),
        ("qwen", {"permissions": {"deny": ["Bash", "Edit"]}}),
        ("opencode", {"permission": {"bash": "deny", "edit": "deny"}}),
        ("kilo", {"tools": {"bash": False, "write": False}}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_clients_denials_of_their_shell_and_editor(home, id, settings):
    CLIENTS[id].write(home, {}, **settings)
    connect(home, CLIENTS[id], "--allow-run")
    agent = ConnectedAgent(home, CLIENTS[id])
    calls = [SHELL, "file.write(path='a.txt', content='a')", "file.list()"]
    assert list(map(agent.error_code, calls)) == [REFUSED, REFUSED, RAN]


@pytest.mark.parametrize(
    ("id", "settings", "word"),
    [
        ("opencode", {"permission": {"*": "deny", "read": "allow"}}, "deny *"),
        ("gemini", {"tools": {"core": ["read_file"]}}, "tools.core"),
    ],
    ids=["opencode", "gemini"],
)
def test_a_denial_of_all_but_a_few_tools_holds_or_is_named(home, id, settings, word):
    CLIENTS[id].write(home, {}, **settings)
    said = notes(home, CLIENTS[id], "--allow-run")
    assert word in said or ConnectedAgent(home, CLIENTS[id]).error_code(SHELL) == REFUSED


def test_a_gemini_policy_against_its_shell_holds_or_is_named(home):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = 900\n'
    home.write(home.user / ".gemini/policies/mine.toml", rule)
    said = notes(home, GEMINI, "--allow-run")
    assert "run_shell_command" in said or ConnectedAgent(home, GEMINI).error_code(SHELL) == REFUSED


def test_a_denial_of_fetching_holds(home):
    claudes_settings(home, deny=["WebFetch"])
    connect(home, CLAUDE)
    call = f"webfetch.fetch(url='{serve_on_loopback(home, QuietHandler)}')"
    assert "PEGBOARD_DENY" in ConnectedAgent(home, CLAUDE).error(call)


def test_the_rules_that_do_not_carry_over_are_listed(home):
    claudes_settings(home, deny=["Bash(rm:*)", "Edit(./docs/**)"], ask=["WebFetch"], allow=["Bash(ls)"])
    (note,) = [note for note in connect(home, CLAUDE, "--allow-run")["notes"] if "do not hold" in note]
    assert all(rule in note for rule in ("deny Bash(rm:*)", "deny Edit(./docs/**)", "ask WebFetch"))
    assert "Bash(ls)" not in note
    home.write(CODEX.file(home), 'sandbox_mode = "read-only"\n')
    assert "read-only sandbox" in notes(home, CODEX, "--allow-run")


def test_connecting_again_follows_the_clients_denials(home):
    for denied, outcome in [([], RAN), (["Bash"], REFUSED), ([], RAN)]:
        claudes_settings(home, deny=denied)
        connect(home, CLAUDE)
        assert ConnectedAgent(home, CLAUDE).error_code(SHELL) == outcome


def test_connecting_again_from_another_folder_keeps_a_projects_denials(home):
    GEMINI.write(home, {})
    rules = write_json(
        home, home.project / GEMINI.project_file, {"tools": {"exclude": ["run_shell_command"]}}
    )
    connect(home, GEMINI, "--allow-run")
    home.project, project = home.user, home.project
    try:
        connect(home, GEMINI, "--allow-run")
    finally:
        home.project = project
    assert rules.exists() and ConnectedAgent(home, GEMINI).error_code(SHELL) == REFUSED


def test_a_list_of_denials_that_cannot_be_read_refuses_the_client(home):
    done = home.attempt("run", SHELL, env={"PEGBOARD_DENY": "shell:*"})
    assert done.returncode == 1 and "PEGBOARD_DENY" in done.stderr


def test_a_denied_web_search_or_fetch_covers_every_pack_that_does_it(home):
    claudes_settings(home, deny=["WebSearch", "WebFetch"])
    connect(home, CLAUDE)
    agent = ConnectedAgent(home, CLAUDE)
    # Without arguments none of these can send a request, even if it is let through.
    for (
        name
    ) in "brave.news ground.docs web.search tavily.search_batch tavily.research tavily.extract".split():
        assert "PEGBOARD_DENY" in agent.error(f"{name}()"), name
