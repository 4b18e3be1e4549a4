"""No call is made twice, and no record, note or cause of an error goes missing."""

import contextlib
import json
import shutil
import sqlite3
import subprocess

import pytest

from agent import Agent
from chat_support import Provider, cli_chat, keep_on_loopback
from helpers import Gate, audit, query, serve_on_loopback
from openapi_support import Recorder, openapi, operation, service
from quirky_servers import Handler, QuirkyHttp
from support.paths import PEGBOARD
from support.waiting import until

NOTE = "mem.write(topic='garden', content='Water the ferns')"
BROKEN_SECRETS = "API_TOKEN: tok-2e9d51c0\nOTHER: [unclosed\n"


def rpc_error(message):
    return json.dumps({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}})


class Moody(Handler):
    """Acts on a call, then gives the answer that it names. A lost session gets `site.when_lost`."""

    def fail(self, mishap):
        status, text = mishap
        self.answer(
            status, text.encode(), {"Content-Type": "application/json" if "{" in text else "text/plain"}
        )

    def answer(self, status, body=b"", headers=None):
        if b"No valid session" in body:
            status, body = self.site.when_lost[0], self.site.when_lost[1].encode()
        super().answer(status, body, headers)


def moody(home, *quirks):
    site = QuirkyHttp(home, "sessions", *quirks, get_status=405)
    site.url = serve_on_loopback(home, type("Handler", (Moody,), {"site": site})) + "/mcp"
    site.when_lost = (404, "")
    return site


@pytest.fixture(scope="module")
def sites(shared_home):
    return {"web": moody(shared_home), "pingless": moody(shared_home, "no_ping")}


@pytest.fixture(scope="module")
def config(sites):
    return {"servers": {name: {"url": site.url} for name, site in sites.items()}}


@pytest.mark.parametrize("name", ["web", "pingless"])
@pytest.mark.parametrize(
    "answer",
    [[400, "Bad Request"], [400, rpc_error("The session was booked, but not paid")], [404, "No such order"]],
    ids=["plain", "session", "404"],
)
def test_a_server_that_acts_and_then_refuses_gets_the_call_once(agent, sites, name, answer):
    before = sites[name].count("tools/call")
    agent.error(f"{name}.echo(mishap={answer!r})")
    assert sites[name].count("tools/call") == before + 1
    assert agent.text(f"{name}.echo(text='next')") == "next"


def test_a_bare_400_after_a_call_says_that_the_outcome_is_unknown(agent):
    error = agent.error("web.echo(mishap=[400, 'Bad Request'])")
    assert "unknown" in error.lower() or "may have" in error


@pytest.mark.parametrize(
    "answer", [(404, ""), (400, rpc_error("Server not initialized")), (400, "Bad Request")], ids=str
)
def test_a_call_reaches_a_server_once_that_has_lost_its_session(home, answer):
    site = moody(home)
    home.configure(servers={"web": {"url": site.url}})
    home.settle()
    site.when_lost = answer
    site.sessions.clear()
    outcomes = [home.attempt("run", f"web.echo(text='try {n}')").stdout for n in range(3)]
    assert outcomes == ["try 0\n", "try 1\n", "try 2\n"]
    assert site.count("tools/call") == 3


@contextlib.contextmanager
def write_lock(home):
    with contextlib.closing(sqlite3.connect(home.data_dir() / "pegboard.db", timeout=30)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def outcomes(home):
    return [(event["toolId"], event["status"]) for event in audit(home)]


@pytest.fixture
def probing(home):
    home.configure(servers={"probe": home.probe()})
    home.settle()
    return home


def test_events_outwait_a_locked_database_and_doctor_fails_meanwhile(probing):
    with write_lock(probing):
        probing.cli("run", "[probe.echo(text='x') for _ in range(5)]")
        done = probing.attempt("doctor")
    assert done.returncode == 1 and "wait to be written" in done.stdout
    assert outcomes(probing) == [("probe:echo", "ok")] * 5
    assert probing.value("ot.stats(tool='probe.')")["total_calls"] == 5
    assert probing.attempt("doctor").returncode == 0


def test_events_that_wait_for_the_database_survive_a_kill(probing):
    with write_lock(probing):
        probing.attempt("run", "probe.echo(text='x')\nprobe.refuse(message='no')")
        probing.kill_engine()
    assert outcomes(probing) == [("probe:echo", "ok"), ("probe:refuse", "TOOL_FAILED")]


@pytest.mark.parametrize("way", ["script", "command", "direct"])
def test_a_call_in_flight_at_a_kill_is_in_the_audit_log_once_and_is_not_repeated(probing, way):
    gate = Gate(probing)
    probing.cli("run", "probe.pid()")
    if way == "direct":
        agent = Agent(probing, args=["--expose", "direct"])
        pending = agent._portal.start_task_soon(
            agent.client.call_tool, "probe_wait_for", {"path": str(gate.path)}
        ).exception
    else:
        words = ["run", gate.call] if way == "script" else ["call", "probe:wait_for", "--path", gate.path]
        pending = probing.spawn(PEGBOARD, *words, stderr=subprocess.DEVNULL).wait
    gate.reached()
    for _ in range(2):
        probing.kill_engine()
        pending()
        assert outcomes(probing) == [("probe:pid", "ok"), ("probe:wait_for", "UNKNOWN")]
    assert gate.arrivals() == 1


def test_a_call_stays_noted_while_other_calls_are_written(probing):
    gate = Gate(probing)
    Agent(probing, "editor").begin(gate.call)
    gate.reached()
    probing.cli("run", "probe.pid()")
    assert outcomes(probing) == [("probe:pid", "ok")]
    probing.kill_engine()
    assert sorted(outcomes(probing)) == [("probe:pid", "ok"), ("probe:wait_for", "UNKNOWN")]
    assert [event["client"] for event in audit(probing, "--tool", "wait_for")] == ["editor"]


def test_a_call_that_ended_before_a_kill_is_not_unknown(probing):
    probing.cli("run", "[probe.pid() for _ in range(20)]")
    probing.kill_engine()
    assert outcomes(probing) == [("probe:pid", "ok")] * 20


def start_with_clock(home, offset):
    """Starts an engine whose clock is off, and returns once it has expired what it takes to be old."""
    if not shutil.which("faketime"):
        pytest.skip("faketime is not installed")
    home.cli("run", "ot.version()")
    database = home.data_dir() / "pegboard.db"
    home.cli("stop")
    query(database, "UPDATE audit SET started_at = 0 WHERE tool_id = 'ot:version'")
    home.serve("faketime", "-f", offset, PEGBOARD, "serve", env=home.env | {"DONT_FAKE_MONOTONIC": "1"})
    until(lambda: not query(database, "SELECT 1 FROM audit WHERE started_at = 0"))


@pytest.mark.parametrize("offsets", [["+365d"], ["+365d", "+366d"], ["-365d", "+0d"]], ids=" ".join)
def test_a_wrong_clock_expires_nothing(probing, offsets):
    agent = Agent(probing)
    handle = agent.value("probe.repeat(text='line\\n', times=9999)")["handle"]
    agent.close()
    for offset in offsets:
        start_with_clock(probing, offset)
        probing.cli("run", "probe.pid()")
    probing.cli("stop")
    assert outcomes(probing) == [("probe:repeat", "ok")] + [("probe:pid", "ok")] * len(offsets)
    assert probing.value("ot.stats(tool='probe.repeat')")["total_calls"] == 1
    assert probing.cli("run", f"len(ot.load(handle={handle!r}))") == "49995\n"


def link(path, target):
    """Replaces `path` in one step."""
    draft = path.with_name("draft")
    draft.symlink_to(target)
    draft.replace(path)


def generation(home, number):
    return home.write(home.root / f"store/{number}/pegboard.yaml", {"alias": {f"gen{number}": "ot.version"}})


def has_the_note(home, *flags):
    return "ferns" in home.attempt(*flags, "run", "mem.read(topic='garden')").stdout


@pytest.mark.parametrize("engine", ["running", "stopped"])
def test_a_config_that_moves_behind_a_link_stays_the_same_pegboard(home, engine):
    home.write("secrets.yaml", {"WORD": "value-3c7a1e"})
    home.configure(servers={"probe": home.probe(env={"WORD": "${WORD}"})})
    home.cli("run", NOTE)
    before = home.status()
    home.engine_processes()
    if engine == "stopped":
        home.cli("stop")
    moved = home.write(home.user / "dotfiles/pegboard.yaml", home.config.read_text())
    link(home.config, moved)
    assert has_the_note(home) and has_the_note(home, "--config", moved)
    assert home.status()["data_dir"] == before["data_dir"]
    assert (home.status()["pid"] == before["pid"]) == (engine == "running")
    assert home.cli("run", "probe.getenv(name='WORD')") == "[REDACTED:secret]\n"
    home.cli("server", "disable", "probe")
    assert home.config.is_symlink() and "enabled: false" in moved.read_text()


@pytest.mark.parametrize("engine", ["running", "stopped"])
def test_a_link_that_points_at_each_new_generation_and_back_stays_the_same_pegboard(home, engine):
    link(home.config, generation(home, 1))
    home.cli("run", NOTE)
    data = home.data_dir()
    home.engine_processes()
    for number in (2, 3, 1):
        if engine == "stopped":
            home.cli("stop")
        old = home.config.resolve()
        link(home.config, generation(home, number))
        shutil.rmtree(old.parent)
        assert has_the_note(home) and home.data_dir() == data
        until(lambda number=number: home.attempt("run", f"gen{number}()").returncode == 0, 10)


def test_a_folder_that_moves_behind_a_link_stays_the_same_pegboard(home):
    config = home.write(home.user / "settings/pegboard.yaml", {})
    home.flags = ["--config", str(config)]
    home.cli("run", NOTE)
    home.cli("stop")
    config.parent.symlink_to(config.parent.rename(home.user / "dotfiles"))
    assert has_the_note(home)


def test_data_from_the_first_release_is_found_after_the_link_has_moved(home):
    link(home.config, generation(home, 1))
    home.cli("run", NOTE)
    launch = home.data_dir() / "launch.json"
    home.cli("stop")
    launch.write_text(json.dumps({"config": str(home.config), "secrets": None}))
    link(home.config, generation(home, 2))
    assert has_the_note(home)


def test_a_link_is_still_followed_after_a_start_by_the_name_of_its_target(home):
    link(home.config, first := generation(home, 1))
    home.cli("run", NOTE)
    home.cli("stop")
    assert has_the_note(home, "--config", first)
    home.cli("stop")
    link(home.config, generation(home, 2))
    assert has_the_note(home)


def test_a_copy_of_a_config_is_another_pegboard(home):
    home.configure()
    home.cli("run", NOTE)
    home.cli("stop")
    home.flags = ["--config", str(shutil.copy(home.config, home.user))]
    assert not has_the_note(home)


@pytest.mark.parametrize("user", ["server", "service", "provider", "pack"])
def test_a_secrets_file_that_does_not_parse_is_named_as_the_cause(home, user):
    keep_on_loopback(home)
    home.write("secrets.yaml", BROKEN_SECRETS)
    description = openapi({"/items": {"get": operation("items")}})
    headers = {"Authorization": "${API_TOKEN}"}
    home.configure(
        servers={"probe": home.probe(env={"API_TOKEN": "${API_TOKEN}"})},
        services={"api": service(home, "api", description, Recorder(home), headers=headers)},
        chat={"providers": {"local": Provider(home).entry(api_key="${API_TOKEN}")}},
    )
    words = {
        "server": ["run", "probe.pid()"],
        "service": ["run", "api.items()"],
        "provider": cli_chat("local", "Hi"),
        "pack": ["run", "brave.search(query='ferns')"],
    }
    done = home.attempt(*words[user])
    assert done.returncode == 1 and "secrets.yaml" in done.stderr
    assert "API_TOKEN is not set" not in done.stderr and "tok-2e9d51c0" not in done.stderr


def test_a_secret_store_that_does_not_parse_is_named_as_the_cause(home):
    home.cli("secret", "set", "API_TOKEN", stdin="tok-2e9d51c0")
    home.write("data/private/secrets.json", '{"API_TOKEN": "tok-2e9d51c0"')
    home.configure(servers={"probe": home.probe(env={"API_TOKEN": "${keyring:API_TOKEN}"})})
    error = home.attempt("run", "probe.pid()").stderr
    assert "secrets.json" in error and "not set" not in error


def test_a_default_does_not_stand_in_for_a_secret_in_a_file_that_does_not_parse(home):
    home.write("secrets.yaml", BROKEN_SECRETS)
    home.configure(servers={"probe": home.probe(env={"API_TOKEN": "${API_TOKEN:-guest}"})})
    done = home.attempt("run", "probe.getenv(name='API_TOKEN')")
    assert done.stdout == "" and "secrets.yaml" in done.stderr
