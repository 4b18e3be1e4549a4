"""One engine per config, shared by its clients, and bridges that outlive it."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent import Agent, inner_text
from helpers import Gate, calls, query
from support.home import fixture_command
from support.paths import PEGBOARD
from support.waiting import until, until_gone
from support.wire import WireClient


@pytest.fixture
def stubborn(home):
    """A launcher whose child ignores the end of its input, and SIGTERM."""
    server = fixture_command("stubborn_server.py", home.root / "probe.journal")
    return {"command": "sh", "args": ["-c", '"$@"; true', "sh", server["command"], *server["args"]]}


def test_two_clients_share_servers_and_lose_only_the_call_in_flight(home):
    home.configure(servers={"probe": home.probe()})
    first, second, gate = Agent(home, "first", mode="legacy"), Agent(home, "second"), Gate(home)
    assert first.text("probe.pid()") == second.text("probe.pid()")
    assert sorted(home.status()["clients"]) == ["first", "second"]
    assert len(home.journal("start")) == 1

    in_flight = first.begin(gate.call)
    gate.reached()
    children = home.kill_engine()
    assert in_flight.result().is_error and "engine" in inner_text(in_flight.result())
    assert first.text("probe.pid()") == second.text("probe.pid()")
    assert len(home.journal("start")) == 2
    assert gate.arrivals() == 1
    until_gone(children)


def test_clients_that_race_start_one_engine(home):
    home.configure(servers={"probe": home.probe()})
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: home.cli("run", "probe.pid()"), range(4)))) == 1
    assert len(home.journal("start")) == 1


def test_each_config_has_one_engine_under_any_spelling(home):
    home.configure(servers={"probe": home.probe()})
    other = home.write("other.yaml", {"servers": {"probe": home.probe()}})
    home.cleanup.callback(home.cli, "stop", "--config", other)
    (home.project / "link.yaml").symlink_to(home.config)
    own = home.cli("run", "probe.pid()")
    assert home.cli("run", "probe.pid()", "--config", "link.yaml") == own
    assert home.cli("-c", other, "run", "probe.pid()") != own


def test_the_engine_outlives_its_first_client_until_it_is_idle(home):
    home.configure(servers={"probe": home.probe()}, idle_exit_seconds=1)
    first, second = Agent(home), Agent(home)
    pid = second.text("probe.pid()")
    first.close()
    assert second.text("import time\ntime.sleep(1.5)\nprobe.pid()") == pid
    processes = home.engine_processes()
    second.close()
    until_gone(processes)


@pytest.mark.parametrize(
    "command", [("server", "disable", "probe"), ("server", "restart", "probe"), ("stop",)]
)
def test_a_stubborn_server_is_never_left_behind(home, stubborn, command):
    home.configure(servers={"probe": stubborn})
    processes = home.family(home.server()["pid"])
    assert len(processes) == 2
    home.cli(*command)
    until_gone(processes)


def test_the_next_engine_ends_what_a_killed_one_left(home, stubborn):
    home.configure(servers={"probe": stubborn})
    looping = home.spawn(PEGBOARD, "run", "probe.echo(text='x')\nwhile True:\n    pass")
    until(lambda: calls(home))
    children = home.kill_engine()
    assert looping.wait() == 1
    home.settle()
    until_gone(children)


def test_serve_stays_in_the_foreground_and_cleans_up_on_sigterm(home, stubborn):
    home.configure(servers={"probe": stubborn})
    engine = home.serve(PEGBOARD, "serve")
    assert (home.status()["pid"], home.status()["host"]) == (engine.pid, "headless")
    home.server()
    processes = home.engine_processes()
    engine.terminate()
    until_gone(processes)


def test_the_bridge_survives_bad_messages_and_writes_only_protocol(home):
    home.configure()
    client = WireClient(home, PEGBOARD, "mcp")
    assert client.initialize("2024-11-05")["result"]["protocolVersion"] == "2024-11-05"
    for line in (b"not json", b"", b"\xff\xfe", b"[]", b'{"jsonrpc": "2.0"}'):
        client.send_line(line)
    assert client.request("no/such/method")["error"]["code"] == -32601
    for params in ({"name": "other"}, {"name": "run"}, {"name": "run", "arguments": {"command": 1}}):
        reply = client.request("tools/call", **params)
        assert "error" in reply or reply["result"]["isError"]
    assert client.call("run", command="print('out')").strip() == "out"
    client.stdin.close()
    assert client.process.wait() == 0


def test_data_is_private_and_every_run_and_call_is_recorded(home):
    home.configure(servers={"probe": home.probe()})
    agent = Agent(home, "editor")
    agent.text("probe.repeat(text='x', times=100_000)[0]")
    agent.error("probe.refuse(message='no')")
    database = home.data_dir() / "pegboard.db"
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in (database.parent, database)] == [0o700, 0o600]
    agent.close()
    home.cli("stop")

    columns = "runs.client, tool, calls.error, length(result) < 10000"
    assert query(
        database, f"SELECT {columns} FROM runs JOIN calls ON runs.id = run_id ORDER BY calls.id"
    ) == [
        ("editor", "probe.repeat", None, 1),
        ("editor", "probe.refuse", "TOOL_FAILED", 1),
    ]
    assert query(database, "PRAGMA journal_mode") == [("wal",)]


def test_stop_returns_once_the_database_is_one_closed_file(home):
    home.cli("run", "ot.version()")
    data = home.data_dir()
    assert (data / "pegboard.db-wal").exists()
    home.cli("stop")
    assert [file.name for file in data.glob("pegboard.db*")] == ["pegboard.db"]


def test_a_newer_database_is_refused_while_calls_keep_working(home):
    home.configure(servers={"probe": home.probe()})
    home.settle()
    database = home.data_dir() / "pegboard.db"
    home.cli("stop")
    query(database, "PRAGMA user_version = 999")
    agent = Agent(home)
    assert agent.text("probe.echo(text='works')") == "works"
    assert "newer Pegboard" in agent.error("ot.stats()")
    assert "newer Pegboard" in home.attempt("doctor").stdout
    assert query(database, "PRAGMA user_version") == [(999,)]
