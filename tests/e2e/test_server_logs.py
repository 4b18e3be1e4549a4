"""`pegboard server logs`: bounded, and without secrets."""

import json
import subprocess

import pytest

from support.paths import PEGBOARD

SECRET = "k3y-0f-the-pr0be-server"
QUOTED = 'pa"ss\\w0rd-of-the-probe'


@pytest.fixture(scope="module")
def config(shared_home):
    env, probe = {"API_KEY": SECRET, "PASSWORD": QUOTED}, shared_home.probe("wordy")
    # A line of 100 kB, so that some copy of the secret lies across any boundary between two reads.
    script = 'yes "$API_KEY" | head -4000 | tr -d "\\n" >&2; exec "$@"'
    wordy = {"command": "sh", "args": ["-c", script, "sh", probe["command"], *probe["args"]], "env": env}
    return {"servers": {"probe": shared_home.probe(env=env), "wordy": wordy}}


def entries(home, name="probe"):
    return json.loads(home.cli("server", "logs", name, "--format", "json"))


def test_stderr_and_both_directions_are_shown_masked(agent, shared_home):
    agent.error("probe.leak(name='API_KEY')")
    log = entries(shared_home)
    assert {"sent", "received", "output"} <= {entry["kind"] for entry in log}
    for text in (str(log), shared_home.cli("server", "logs", "probe")):
        assert "rejected [REDACTED" in text and SECRET not in text


def test_a_secret_that_json_escapes_is_masked(agent, shared_home):
    agent.text("len(probe.getenv(name='PASSWORD'))")
    assert "w0rd-of-the-probe" not in str(entries(shared_home))


def test_a_secret_across_two_reads_is_masked(agent, shared_home):
    assert SECRET not in "".join(entry["text"] for entry in entries(shared_home, "wordy"))
    pieces = [entry["text"] for entry in entries(shared_home, "wordy")]
    assert [piece[:30] for piece in pieces if SECRET[:12] in piece or SECRET[-12:] in piece] == []


def test_the_log_is_bounded(agent, shared_home):
    agent.text("for _ in range(300):\n    probe.repeat(text='x', times=10_000)\nprobe.echo(text='the last')")
    log = entries(shared_home)
    assert len(log) < 600 and max(len(entry["text"]) for entry in log) < 3000
    assert "the last" in log[-1]["text"]


def test_follow_prints_what_arrives(agent, shared_home):
    following = shared_home.spawn(PEGBOARD, "server", "logs", "probe", "--follow", stdout=subprocess.PIPE)
    for word in (b"first word", b"second word"):
        agent.text(f"probe.echo(text={word.decode()!r})")
        assert any(word in line for line in following.stdout)


def test_an_unknown_server_is_named(agent, shared_home):
    refused = shared_home.attempt("server", "logs", "absent")
    assert refused.returncode != 0 and "absent" in refused.stderr
