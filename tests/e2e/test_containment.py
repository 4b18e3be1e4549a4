"""Allowlists and limits: a script that misbehaves fails alone."""

import sys

import psutil
import pytest

from agent import Agent, inner_text
from helpers import Gate, calls
from support.waiting import is_alive

LIMITS = {"cpu_seconds": 2, "memory_mb": 64, "max_calls": 20, "max_code_bytes": 20_000}


@pytest.fixture(scope="module")
def config(shared_home):
    return {"servers": {"probe": shared_home.probe()}, "security": {"limits": LIMITS}}


def workers(home):
    return [
        each for each in filter(is_alive, home.engine_processes()) if each.name().startswith("pegboard-sand")
    ]


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "from subprocess import run",
        "import urllib.request",
        "exec('1')",
        "run = eval",
        "compile('1', '', 'eval')",
        "open('notes.txt')",
        "__import__('json')",
        "pickle.loads(b'')",
        "().__class__",
        "f'{len.__self__}'",
    ],
)
def test_refused_code_runs_nothing(agent, shared_home, code):
    before = calls(shared_home)
    error = agent.error(f"probe.echo(text='first')\n{code}")
    assert error.startswith("SecurityError") and f"line 2: {code}" in error
    assert calls(shared_home) == before


@pytest.mark.parametrize(
    "code",
    [
        "os = {'name': 'ok'}\nos['name']",
        "import re\nre.compile('ok').pattern",
        "class ok:\n    def __len__(self):\n        super().__init__()\nok.__name__",
        "'import os; eval(ok)'[-3:-1]",
    ],
)
def test_look_alikes_are_allowed(agent, code):
    assert agent.text(code) == "ok"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while True:\n    try:\n        pass\n    except BaseException:\n        pass", "cpu_seconds"),
        ("10 ** 10 ** 8", "cpu_seconds|memory_mb"),
        ("def f():\n    return f()\nf()", "RecursionError"),
        ("kept = []\nwhile True:\n    kept.append(bytes(1_000_000))", "memory_mb"),
        ("while True:\n    print('x' * 100_000)", "memory_mb|print|cpu_seconds"),
        ("raise SystemExit(3)", "SystemExit"),
        ("while True:\n    probe.echo(text='x')", "max_calls"),
        ("raise ot.parallel(calls=[(probe.echo, {'text': 'x'})] * 21)[-1]", "max_calls"),
        ("#" * 20_001, "max_code_bytes"),
        ("[" * 5000 + "]" * 5000, "nested"),
    ],
    ids=["loop", "power", "recursion", "memory", "print", "exit", "calls", "parallel", "size", "nesting"],
)
def test_a_runaway_script_fails_alone(agent, code, cause):
    error = agent.error(code)
    assert any(word in error for word in cause.split("|")), error
    assert len(error) < 10_000
    assert agent.text("probe.echo(text='next')") == "next"


def test_waiting_on_a_tool_uses_no_cpu_allowance(agent):
    assert agent.text("probe.count(steps=1, pause=2.5)") == "counted"


def test_a_killed_worker_fails_only_its_run(agent, shared_home):
    gate = Gate(shared_home)
    run = agent.begin(gate.call)
    gate.reached()
    for worker in workers(shared_home):
        worker.kill()
    gate.open()
    assert run.result().is_error, inner_text(run.result())
    assert agent.text("probe.echo(text='next')") == "next"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_has_no_environment_and_is_locked_as_health_says(agent, shared_home):
    gate = Gate(shared_home, "inspect")
    run = agent.begin(gate.call)
    gate.reached()
    found = workers(shared_home)
    assert found and all(worker.environ().keys() == {"TZ"} for worker in found)
    locked = any("Seccomp:\t2" in open(f"{psutil.PROCFS_PATH}/{each.pid}/status").read() for each in found)
    gate.open()
    run.result()
    assert locked and "seccomp" in agent.text("ot.health()")


def test_with_every_list_open_there_is_still_no_way_out(home):
    anything = {"allow": ["*"]}
    home.configure(security={"builtins": anything, "imports": anything, "dunders": anything})
    agent, note = Agent(home), home.write("note.txt", "private")
    assert agent.text("eval('().__class__.__name__')") == "tuple"
    for code in (
        "import socket",
        "import subprocess",
        "import ctypes",
        "import os\nos.listdir('.')",
        f"open({str(note)!r}).read()",
    ):
        assert not agent.error(code).startswith("SecurityError"), code


def test_configured_lists_replace_the_defaults(home):
    rules = {
        "imports": {"allow": ["math"], "warn": ["json"]},
        "calls": {"block": ["probe.*"], "allow": ["probe.echo"]},
        "dunders": {"allow": ["__class__"]},
        "builtins": {"allow": ["len"]},
    }
    home.configure(servers={"probe": home.probe()}, security=rules)
    agent = Agent(home)
    assert agent.text("import math\nprobe.echo(text=len('a').__class__.__name__)") == "int"
    assert "[1]" in agent.text("import json\njson.dumps([1])")
    for code in ("import re", "probe.pid()", "sum([])", "len.__dict__"):
        assert agent.error(code).startswith("SecurityError"), code
    checks = ["math", "json", "re", "probe.pid", "probe.echo", "sum"]
    statuses = agent.value(f"[ot.security(check=name)['status'] for name in {checks!r}]")
    assert statuses == ["allowed", "warned", "blocked", "blocked", "allowed", "blocked"]


def test_the_wall_limit_ends_a_run_that_only_waits(home):
    home.configure(servers={"probe": home.probe()}, security={"limits": {"wall_seconds": 1}})
    agent = Agent(home)
    assert "wall_seconds" in agent.error(Gate(home).call)
    assert "wall_seconds" in agent.error("import time\ntime.sleep(600)")
