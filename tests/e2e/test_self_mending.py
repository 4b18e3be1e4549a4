"""The engine outlives the loss of its files, and keeps to its means."""

import json
import shutil
import subprocess
import sys

import psutil
import pytest

from agent import Agent, inner_text, whole_text
from helpers import Gate, audit
from openapi_support import Recorder, body, openapi, operation, parameter, record
from support.paths import PEGBOARD
from support.waiting import is_alive, until, until_gone

# The engine also looks at its files once a minute, which must not be what a test sees.
SOON = 10
NOTE = "mem.write(topic='garden', content='Water the ferns')"
RECALL = "mem.read(topic='garden')"
SLOW_SEARCH = r"\w{100}\d\b"
MIB = 1 << 20

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="It reads a process's state from /proc")


@pytest.fixture
def engine(home):
    home.configure(servers={"probe": home.probe()})
    home.settle()
    return home.engine_processes()[0]


def test_a_deleted_socket_is_made_again_each_time_and_a_run_goes_on(home, engine):
    socket, gate = home.data_dir() / "socket", Gate(home)
    running = Agent(home).begin(gate.call)
    gate.reached()
    for _ in range(3):
        socket.unlink()
        assert until(home.status, SOON)["pid"] == engine.pid
    gate.open()
    assert inner_text(running.result()) == "opened"


def test_a_client_that_comes_just_after_the_socket_went_reaches_the_same_engine(home, engine):
    (home.data_dir() / "socket").unlink()
    assert home.cli("run", "1 + 1", patience=SOON) == "2\n"
    assert home.status()["pid"] == engine.pid
    home.cli("stop")
    until_gone([engine], SOON)


@pytest.mark.parametrize("lost", ["*lock", "pegboard.db", "pegboard.db*", "*", "the folder"])
def test_an_engine_that_loses_its_lock_or_database_gives_way_to_one_that_works(home, engine, lost):
    agent, data, family = Agent(home), home.data_dir(), home.engine_processes()
    agent.text("probe.pid()")
    for path in [data] if lost == "the folder" else list(data.glob(lost)):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    until_gone(family, SOON)
    agent.text(NOTE)
    assert agent.text("probe.echo(text='back')") == "back"
    home.kill_engine()
    assert "ferns" in home.cli("run", RECALL)


def test_a_note_that_is_written_after_the_write_ahead_log_was_deleted_survives_a_kill(home, engine):
    home.cli("run", "mem.write(topic='first', content='x')")
    for file in home.data_dir().glob("pegboard.db-*"):
        file.unlink()
    until(lambda: list(home.folder.glob("data/*/pegboard.db-wal")) or not is_alive(engine), SOON)
    home.cli("run", NOTE)
    home.kill_engine()
    assert "ferns" in home.cli("run", RECALL)


def test_large_results_are_stored_after_their_folder_was_deleted(home, engine):
    agent = Agent(home)
    agent.value("'a' * 9999")
    shutil.rmtree(home.data_dir() / "results")
    handle = agent.value("'b' * 9999")["handle"]
    assert agent.text(f"ot.load(handle={handle!r}) == 'b' * 9999") == "True"


@pytest.mark.parametrize("lost", ["folder", "files"])
def test_the_log_goes_on_after_it_was_deleted(home, engine, lost):
    logs = home.data_dir() / "logs"
    if lost == "folder":
        shutil.rmtree(logs)
    for file in logs.glob("*"):
        file.unlink()

    def is_logged():
        home.attempt("run", "probe.refuse(message='no')")
        return any(file.stat().st_size for file in logs.glob("*"))

    until(is_logged, SOON)


def test_a_call_is_noted_after_the_journal_was_deleted(home, engine):
    gate, journal = Gate(home), home.data_dir() / "audit.journal"
    journal.unlink()
    Agent(home).begin(gate.call)
    gate.reached()
    home.kill_engine()
    assert [(event["toolId"], event["status"]) for event in audit(home)] == [("probe:wait_for", "UNKNOWN")]


def install(program):
    draft = program.with_name("draft")
    shutil.copy(PEGBOARD, draft)
    draft.replace(program)


@pytest.fixture
def installed(home, monkeypatch):
    """A copy of the program, which this test's commands and agents run."""
    program = home.root / "pegboard"
    install(program)
    for module in ("agent", "support.home"):
        monkeypatch.setattr(f"{module}.PEGBOARD", program)
    home.configure(servers={"probe": home.probe()})
    return program


def test_a_replaced_program_takes_over_once_the_run_has_ended(home, installed):
    agent, gate = Agent(home), Gate(home)
    running = agent.begin(f"{NOTE}\n{gate.call}")
    gate.reached()
    old = home.engine_processes()
    install(installed)
    assert home.cli("run", "probe.echo(text='meanwhile')") == "meanwhile\n"
    gate.open()
    assert inner_text(running.result()) == "opened"
    until_gone(old, SOON)
    assert "ferns" in agent.text(RECALL)
    assert home.engine_processes()[0].exe() == str(installed) and gate.arrivals() == 1


def test_a_program_that_is_removed_is_reported_and_hands_over_when_it_is_back(home, installed):
    agent = Agent(home)
    old = home.engine_processes()
    installed.unlink()

    def doctor():
        return subprocess.run([PEGBOARD, "doctor"], env=home.env, capture_output=True, text=True).stdout

    try:
        until(lambda: "program was removed" in doctor(), SOON)
        assert agent.text("probe.echo(text='still')") == "still"
    finally:
        install(installed)
    until_gone(old, SOON)
    assert agent.text("probe.echo(text='new')") == "new"


@linux_only
@pytest.mark.parametrize(("flag", "limit"), [("-Sn", 256), ("-n", 128)])
def test_eighty_runs_at_once_succeed_under_a_low_limit_on_open_files(home, flag, limit):
    home.configure(policy={"approval_required": []})
    engine = psutil.Process(home.serve("sh", "-c", f'ulimit {flag} {limit}; exec "$0" serve', PEGBOARD).pid)
    # One client gets only 16 runs at once.
    agents = [Agent(home) for _ in range(5)]
    # Each command lasts long enough for the runs to overlap. Nothing depends on how long that is.
    runs = [agents[n % 5].begin(f"shell.run(command='sleep 2; echo ran {n}')") for n in range(80)]
    replies = [whole_text(run.result()) for run in runs]
    assert [reply for n, reply in enumerate(replies) if f"ran {n}" not in reply] == []
    assert (engine.rlimit(psutil.RLIMIT_NOFILE)[0] > limit) == (flag == "-Sn")


@linux_only
@pytest.mark.parametrize("end", ["time limit", "cancelled", "client leaves", "command is killed"])
def test_a_slow_search_ends_with_its_run(home, end):
    home.configure()
    agent = Agent(home)
    handle = agent.value("'abcdéfghij' * 400_000")["handle"]
    if end == "time limit":
        home.configure(security={"limits": {"wall_seconds": 2}})
        home.cli("stop")
        agent.run("1")
    engine, search = home.engine_processes()[0], f"ot.result(handle={handle!r}, search={SLOW_SEARCH!r})"

    def is_searching():
        return any(file.path.endswith(handle) for file in engine.open_files())

    if end == "command is killed":
        stop = home.spawn(PEGBOARD, "result", handle, "--search", SLOW_SEARCH).kill
    else:
        running = agent.begin(search)
        stop = {
            "time limit": running.result,
            "cancelled": running.cancel,
            "client leaves": agent.bridge.kill,
        }[end]
    try:
        until(is_searching, SOON)
        stop()
        until(lambda: not is_searching(), SOON)
    except TimeoutError:
        engine.kill()
        raise


def shared(name, kind="schemas"):
    return {"$ref": f"#/components/{kind}/{name}"}


CODES = [f"code-{number:04}" for number in range(1000)]
COMPONENTS = {
    "schemas": {
        "Code": {"type": "string", "enum": CODES},
        "Wide": record(**dict.fromkeys(CODES, "string")),
    },
    "parameters": {
        "Told": parameter("code", description="Words and more words. " * 5000),
        "Preset": parameter("code", schema={"type": "string", "default": "x" * 100_000}),
    },
}
SHARING = {
    "enum": {"parameters": [parameter("code", schema=shared("Code"))]},
    "body": {"requestBody": body(shared("Wide"))},
    "reply": {"responses": {"200": {"description": "Done"} | body(shared("Wide"))}},
    "description": {"parameters": [shared("Told", "parameters")]},
    "default": {"parameters": [shared("Preset", "parameters")]},
}


def serve_many_operations(home, keys):
    paths = {f"/things{n}": {"post": operation(f"make{n}") | keys} for n in range(1500)}
    home.write("api.json", json.dumps(openapi(paths, components=COMPONENTS)))
    server = Recorder(home)
    home.configure(services={"api": {"openapi": "./api.json", "base_url": server.url}})
    until(lambda: home.cli("run", "len(ot.tools(pattern='api.', info='min'))") == "1500\n")
    return server


@pytest.mark.parametrize("what", SHARING)
def test_memory_follows_the_size_of_a_description_whose_operations_share_a_large_part(home, what):
    home.configure()
    home.settle()
    engine = home.engine_processes()[0]
    before = engine.memory_info().rss
    home.cli("stop")
    serve_many_operations(home, SHARING[what])
    grown_mib = (home.engine_processes()[0].memory_info().rss - before) // MIB
    # A field takes more memory than a value, and both are counted alike.
    assert grown_mib < (250 if what == "body" else 100)


def test_an_operation_whose_schema_was_shortened_is_still_called_and_doctor_says_so(home):
    server = serve_many_operations(home, SHARING["enum"])
    home.cli("run", "api.make0(code='code-0007'), api.make1499(code='code-0999')")
    assert server.lines == ["POST /things0?code=code-0007", "POST /things1499?code=code-0999"]
    assert "in less detail" in home.attempt("doctor").stdout
