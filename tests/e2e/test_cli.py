"""The `pegboard` command."""

import json
import os
import pty
import stat
import subprocess

import pytest
import yaml

from helpers import Gate
from support.paths import PEGBOARD
from support.waiting import until, until_gone

COMMENTED = """\
# My servers

servers:
  # The first
  first:   {command: 'true', enabled: false}   # off for now
alias: {}  # none yet
"""


@pytest.fixture
def running(agent, shared_home):
    return shared_home


def test_run_prints_the_whole_value_and_nothing_else(running):
    assert running.cli("run", "probe.repeat(text='__run ', times=2000)") == "__run " * 2000 + "\n"
    assert running.cli("run", "-", stdin="print('é')\n[1]") == "é\n[1]\n"


def test_run_reports_an_error_on_stderr(running):
    done = running.attempt("run", "1 / 0")
    assert (done.returncode, done.stdout) == (1, "") and "ZeroDivisionError" in done.stderr


def test_ending_run_cancels_its_call(running):
    gate = Gate(running)
    process = running.spawn(PEGBOARD, "run", gate.call)
    gate.reached()
    process.terminate()
    until(lambda: running.journal("cancelled"))


def test_result_prints_a_stored_result(agent, running):
    handle = agent.value("'\\n'.join(f'line {n}' for n in range(1, 2001))")["handle"]
    assert running.cli("result", handle).startswith("line 1\nline 2\n")
    assert running.cli("result", handle, "--tail", 1) == "line 2000\n"
    assert running.cli("result", handle, "--search", "E 77$") == "line 77\n"
    assert running.attempt("result", "absent").returncode == 1


@pytest.mark.parametrize(
    ("command", "word"),
    [("status", "headless"), ("server list", "probe"), ("stats", "probe.echo"), ("doctor", "probe")],
)
def test_output_for_people_and_for_scripts(running, command, word):
    running.cli("run", "probe.echo(text='x')")
    assert word in running.cli(*command.split())
    compact, pretty, as_yaml = (
        running.cli(*command.split(), "--format", name) for name in ("json", "pretty", "yaml")
    )
    assert json.loads(compact) == json.loads(pretty) == yaml.safe_load(as_yaml)
    assert compact.count("\n") == 1 < pretty.count("\n")


@pytest.mark.parametrize("command", ["server enable prboe", "server restart prboe", "server remove prboe"])
def test_an_unknown_server_gets_a_suggestion(running, command):
    done = running.attempt(*command.split())
    assert done.returncode == 1 and "probe" in done.stderr


def test_status_and_stop_start_no_engine(home):
    home.configure(servers={"probe": home.probe()})
    home.cli("stop")
    assert home.status() is None
    home.server()
    assert home.status()["config_path"] == str(home.config)
    processes = home.engine_processes()
    home.cli("stop")
    assert home.status() is None
    until_gone(processes)


def test_edits_keep_comments_mode_and_symlink(home):
    real = home.write(home.user / "real.yaml", COMMENTED.replace("\n", "\r\n"))
    real.chmod(0o640)
    home.config.symlink_to(real)
    before, probe = real.read_bytes(), home.probe()

    home.cli("server", "add", "new", "--env", "NOTE=a: b=c # d", "--", probe["command"], *probe["args"])
    assert home.cli("run", "new.getenv(name='NOTE')") == "a: b=c # d\n"
    assert home.attempt("server", "add", "new", "--", "true").returncode == 1
    home.cli("server", "remove", "new")
    assert real.read_bytes() == before
    home.cli("server", "enable", "first")
    assert real.read_bytes() == before.replace(b"false", b"true")
    assert home.config.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640


def test_an_edit_goes_to_the_file_that_defines_the_server(home):
    included = home.write("more.yaml", COMMENTED)
    home.write(home.config, "include: [more.yaml]\n")
    home.cli("server", "enable", "first")
    assert (included.read_text(), home.config.read_text()) == (
        COMMENTED.replace("false", "true"),
        "include: [more.yaml]\n",
    )


def test_adding_an_http_server(home):
    home.cli("server", "add", "web", "--url", "${WEB_URL}/mcp", "--header", "X-Team=${TEAM}")
    assert yaml.safe_load(home.config.read_text())["servers"]["web"]["headers"] == {"X-Team": "${TEAM}"}
    assert (home.servers()["web"]["transport"], home.servers()["web"]["target"]) == ("http", "${WEB_URL}/mcp")
    doctor = home.attempt("doctor")
    assert doctor.returncode == 1 and "WEB_URL" in doctor.stdout


def test_a_broken_file_is_never_edited(home):
    home.write(home.config, broken := f"{COMMENTED}oops: [\n")
    assert home.attempt("server", "add", "new", "--", "true").returncode == 1
    assert home.config.read_text() == broken


def test_init_writes_a_valid_config_and_never_overwrites_one(home):
    home.cli("init")
    home.cli("init", "validate")
    home.write(home.config, COMMENTED)
    home.attempt("init")
    assert (home.config.read_text(), home.status()) == (COMMENTED, None)


def test_a_config_that_does_not_exist_is_named(home):
    done = home.attempt("init", "validate", "--config", "absent.yaml")
    assert done.returncode == 1 and "absent.yaml" in done.stdout + done.stderr


def test_bash_accepts_the_completions(home):
    script = home.cli("completions", "bash") + "\ncomplete -p pegboard"
    assert "pegboard" in subprocess.check_output(["bash"], input=script, text=True)


def test_on_a_terminal_the_bare_command_prints_help(home):
    ours, theirs = pty.openpty()
    for descriptor in (ours, theirs):
        home.cleanup.callback(os.close, descriptor)
    process = home.spawn(PEGBOARD, stdin=theirs, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert b"Usage:" in process.communicate()[0]


def test_run_says_when_the_config_is_broken(home):
    home.write(home.config, "servers:\n\tgit: {}\n")
    done = home.attempt("run", "1 + 1")
    assert (done.returncode, done.stdout.strip()) == (0, "2")
    assert "pegboard.yaml:2" in done.stderr


@pytest.mark.parametrize("format", ["json", "pretty", "yaml"])
def test_run_keeps_a_large_integer_exact(home, format):
    assert json.loads(home.cli("run", "[2**70 + 1]", "--format", format)) == [2**70 + 1]


def test_a_call_that_runs_out_of_time_is_in_the_history(home):
    home.configure(servers={"probe": home.probe()}, security={"limits": {"wall_seconds": 0.5}})
    done = home.attempt("call", "probe.wait_for", "--path", home.root / "never")
    assert "wall_seconds" in done.stderr
    assert json.loads(home.cli("stats", "--format", "json"))["total_runs"] == 1
