"""Allowlists and limits: a script that misbehaves fails alone."""

import signal
import time

import pytest

from agent import Agent, inner_text
from helpers import Gate, calls

LIMITS = {"cpu_seconds": 2, "memory_mb": 64, "max_calls": 20, "max_code_bytes": 20_000}


@pytest.fixture(scope="module")
def config(shared_home):
    return {"servers": {"probe": shared_home.probe()}, "security": {"limits": LIMITS}}


@pytest.mark.parametrize(
    "code",
    [
        "import pickle",
        "from importlib import import_module",
        "import requests",
        "exec('1')",
        "run = eval",
        "compile('1', '', 'eval')",
        "__import__('json')",
        "pickle.loads(b'')",
        "().__class__.__subclasses__()",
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
        ("-" * 19_000 + "1", "nested"),
        ("1" + "+1" * 9000, "nested"),
        ("(" * 1000, "nested"),
        ("import re\nre.match('(a+)+$', 'a' * 99 + 'b')", "cpu_seconds"),
        ("'x' * 10**9", "memory_mb"),
        ("[0] * 10**10", "memory_mb"),
        ("probe.repeat(text='x' * 1000, times=70_000)", "memory_mb"),
        ("import json\njson.loads('[' * 10**6)", "RecursionError|too deep"),
        (
            "import sys\nsys.setrecursionlimit(10**8)\ndef f(n): return list(map(f, [n]))\nf(1)",
            "RecursionError|too deep",
        ),
    ],
    ids="loop power recursion memory print exit calls parallel size nesting signs sum brackets regex "
    "text list reply json stack".split(),
)
def test_a_runaway_script_fails_alone(agent, code, cause):
    error = agent.error(code)
    assert any(word in error for word in cause.split("|")), error
    assert len(error) < 10_000
    assert agent.text("probe.echo(text='next')") == "next"


def test_waiting_on_a_tool_uses_no_cpu_allowance(agent):
    assert agent.text("probe.count(steps=1, pause=2.5)") == "counted"


def test_a_paused_engine_uses_no_cpu_allowance(agent, shared_home):
    gate = Gate(shared_home)
    gate.open()
    engine = shared_home.engine_processes()[0]
    run = agent.begin(f"import time\n{gate.call}\nwhile time.process_time() < 1:\n    pass\n'done'")
    gate.reached()
    engine.send_signal(signal.SIGSTOP)
    time.sleep(LIMITS["cpu_seconds"] + 0.5)
    engine.send_signal(signal.SIGCONT)
    assert inner_text(run.result()) == "done"


def test_a_stopped_script_keeps_what_it_printed(agent):
    error = agent.error("print('so far')\nwhile True:\n    pass")
    assert "so far" in error and "cpu_seconds" in error


def test_a_script_can_catch_running_out_of_memory(agent):
    assert agent.text("try:\n    bytes(10**8)\nexcept MemoryError:\n    'caught'") == "caught"


def test_others_are_served_while_scripts_spin(home):
    home.configure(servers={"probe": home.probe()}, security={"limits": {"cpu_seconds": 600}})
    busy, other, gate = Agent(home), Agent(home), Gate(home)
    gate.open()
    spinning = [busy.begin(f"{gate.call}\nwhile True:\n    pass") for _ in range(16)]
    gate.reached(16)
    assert other.text("probe.echo(text=str(sum(range(10**6))))") == "499999500000"
    assert home.servers()["probe"]["state"] == "connected"
    assert not any(run.done() for run in spinning)
    for run in spinning:
        run.cancel()
    assert busy.text("'next'") == "next"


def test_all_scripts_together_have_a_limit_on_memory(home):
    home.configure(
        servers={"probe": home.probe()}, security={"limits": {"memory_mb": 64, "total_memory_mb": 80}}
    )
    first, second, gate = Agent(home), Agent(home), Gate(home)
    take = "kept = bytes(50 << 20)"
    holding = first.begin(f"{take}\n{gate.call}")
    gate.reached()
    assert "total_memory_mb" in second.error(take)
    gate.open()
    assert inner_text(holding.result()) == "opened"
    assert second.text(f"{take}\n'room'") == "room"


def test_with_every_list_open_there_is_still_no_way_out(home):
    anything = {"allow": ["*"]}
    home.configure(security={"builtins": anything, "imports": anything, "dunders": anything})
    agent, note = Agent(home), home.write("note.txt", "private")
    assert agent.text("eval('().__class__.__name__')") == "tuple"
    assert agent.value("import os\ndict(os.environ)") == {}
    assert "WebAssembly" in agent.text("ot.health()")
    # The last four go below the Python that explains a refusal.
    for code in (
        "import socket\nsocket.socket()",
        "import subprocess\nsubprocess.run('true')",
        "import ctypes",
        "import os\nos.listdir('.')",
        f"open({str(note)!r}).read()",
        f"import _io\n_io.open({str(note)!r}).read()",
        "import posix\nposix.listdir('/')",
        "import posix\nposix.write(1, b'x')",
        "import _socket\n_socket.socket()",
    ):
        assert not agent.error(code).startswith("SecurityError"), code
    assert agent.text("'next'") == "next"


def test_changed_machine_code_is_replaced_and_not_run(home):
    assert home.cli("run", "6 * 7").strip() == "42"
    home.cli("stop")
    (file,) = (home.folder / "data/interpreter").iterdir()
    intact = file.read_bytes()
    file.unlink()
    file.write_bytes(intact[:4096] + bytes(len(intact) - 4096))
    assert home.cli("run", "6 * 7").strip() == "42"
    assert file.read_bytes() == intact


def test_no_file_tool_can_write_the_machine_code(home):
    home.configure(tools={"file": {"allowed_dirs": [str(home.root)]}})
    agent = Agent(home)
    agent.text(f"file.write(path={str(home.root / 'other.txt')!r}, content='x')")
    (file,) = (home.folder / "data/interpreter").iterdir()
    assert agent.error_code(f"file.write(path={str(file)!r}, content='x')") == "NOT_AUTHORIZED"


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
