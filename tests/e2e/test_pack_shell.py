"""The `shell` pack, with approval switched off."""

import psutil
import pytest

from agent import whole_text
from support.waiting import until, until_gone

ORPHAN = "(sleep 600 & echo $! >> pids); "
OWN_SESSION = "setsid sleep 600 & echo $! >> pids; "
WAIT = "echo begun; mv pids ready; until [ -e go ]; do sleep 0.05; done"


@pytest.fixture(scope="module")
def config(shared_home):
    (shared_home.project / "sub").mkdir()
    return {"policy": {"approval_required": []}, "env": {"GREETING": "hello"}}


@pytest.mark.parametrize(
    ("command", "stdout", "stderr", "exit_code"),
    [
        ("echo $GREETING é; echo no >&2; exit 3", "hello é\n", "no\n", 3),
        ("cat", "", "", 0),
        (r"printf 'a\377'", "a\ufffd", "", 0),
        ("kill -9 $$", "", "", 137),
    ],
)
def test_the_outcome(agent, command, stdout, stderr, exit_code):
    assert agent.value(f"shell.run({command!r})") == {
        "stdout": stdout,
        "stderr": stderr,
        "exit_code": exit_code,
    }


def test_it_starts_inside_the_project(agent, shared_home):
    printed = agent.value("[shell.run('pwd', cwd)['stdout'] for cwd in (None, 'sub')]")
    assert printed == [f"{shared_home.project}\n", f"{shared_home.project}/sub\n"]
    codes = [agent.error_code(f"shell.run('pwd', '{cwd}')") for cwd in ("..", "absent")]
    assert codes == ["NOT_AUTHORIZED", "NOT_FOUND"]


def test_long_output_is_cut_with_a_note(agent):
    end = agent.text("shell.run('yes | head -c 16777226')['stdout'][-50:]")
    assert "10 more bytes" in end


@pytest.mark.skipif(not psutil.LINUX, reason="Needs setsid")
@pytest.mark.parametrize("ending", ["exit", "timeout", "cancel"])
def test_whatever_it_started_ends_with_it(agent, shared_home, ending):
    folder = shared_home.project / ending
    folder.mkdir()
    command = ORPHAN + ("" if ending == "exit" else OWN_SESSION) + WAIT
    running = agent.begin(f"shell.run({command!r}, '{ending}', {3 if ending == 'timeout' else 600})")
    until((folder / "ready").exists)
    pids = map(int, (folder / "ready").read_text().split())
    family = [process for pid in pids if psutil.pid_exists(pid) for process in shared_home.family(pid)]
    if ending == "exit":
        (folder / "go").touch()
        assert not running.result().is_error
    elif ending == "timeout":
        error = whole_text(running.result())
        assert "[TIMEOUT]" in error and '"begun' in error
    else:
        running.cancel()
    until_gone(family, patience=15)
