"""When a server runs and for whom: cached tools, `start: on_demand` and `scope`."""

import json
import time

import psutil
import pytest

from agent import Agent, inner_text, whole_text
from helpers import Gate
from quirky_servers import quirky
from support.waiting import is_alive, until, until_gone


def running(home, name):
    """The starts of a fixture server whose process is still there."""
    starts = home.journal("start", name)
    return [
        each for each in starts if psutil.pid_exists(each["pid"]) and is_alive(psutil.Process(each["pid"]))
    ]


def test_help_and_search_work_before_a_server_is_up(home):
    probe, gate = home.probe(), Gate(home)
    script = 'until [ -e "$0" ]; do sleep 0.05; done; exec "$@"'
    slow = {"command": "sh", "args": ["-c", script, str(gate.path), probe["command"], *probe["args"]]}
    home.configure(servers={"slow": slow})
    gate.open()
    home.server("slow")
    home.cli("stop")
    gate.path.unlink()

    agent = Agent(home)
    assert "Returns the process id" in agent.text("ot.help(query='slow.pid')")
    assert "slow.getenv" in agent.text("ot.help(query='environment variable')")
    assert "slow_echo" in [
        each.name for each in Agent(home, args=["--expose", "direct"]).ask("list_tools").tools
    ]
    assert home.servers()["slow"]["state"] == "starting"
    waiting = agent.begin("slow.echo(text='late')")
    gate.open()
    assert inner_text(waiting.result()) == "late"


@pytest.mark.parametrize("quirks", [[], ["stateless"], ["announces_forever"]], ids=str)
def test_on_demand_starts_at_a_call_and_stops_when_idle(home, quirks):
    home.configure(servers={"lazy": quirky(home, "lazy", *quirks, start="on_demand", idle_timeout=0.5)})
    agent = Agent(home)
    # Every server shows as starting until the login shell has answered.
    home.server("lazy", "idle")
    assert home.journal("start", "lazy") == []
    first = agent.value("lazy.where()")["pid"]
    home.server("lazy", "idle")
    until(lambda: not running(home, "lazy"))
    starts = len(home.journal("start", "lazy"))
    assert "lazy.echo" in agent.text("ot.tools(pattern='lazy')")
    assert len(home.journal("start", "lazy")) == starts
    assert agent.value("lazy.where()")["pid"] != first


def test_a_server_in_a_call_is_not_idle(home):
    home.configure(servers={"probe": home.probe(start="on_demand", idle_timeout=0.2)})
    gate = Gate(home)
    waiting = Agent(home).begin(gate.call)
    gate.reached()
    time.sleep(1)
    gate.open()
    assert inner_text(waiting.result()) == "opened"


@pytest.mark.parametrize("quirks", [[], ["stateless"]], ids=str)
def test_each_project_has_an_instance_in_its_folder(home, quirks):
    other = home.root / "other project"
    other.mkdir()
    entry = quirky(
        home, "local", *quirks, "${workspaceFolder}/a", scope="project", env={"AT": "${workspaceFolder}"}
    )
    home.configure(servers={"local": entry})
    first, second, elsewhere = Agent(home), Agent(home), Agent(home, cwd=other)
    assert first.value("local.where()") == second.value("local.where()")
    for agent, folder in [(first, home.project), (elsewhere, other)]:
        place = agent.value("local.where()")
        (start,) = (each for each in running(home, "local") if each["pid"] == place["pid"])
        assert (place["cwd"], start["env"]["AT"], start["args"][-1]) == (
            str(folder),
            str(folder),
            f"{folder}/a",
        )
        assert [root["uri"] for root in agent.value("local.roots()")["roots"]] == [folder.as_uri()]
    assert sorted(each["cwd"] for each in home.journal("start", "local")) == [str(other), str(home.project)]


@pytest.mark.parametrize("scope", ["project", "client"])
def test_listing_tools_starts_no_instance_that_belongs_to_nobody(home, scope):
    home.configure(servers={"local": quirky(home, "local", scope=scope)})
    direct = Agent(home, args=["--expose", "direct"])
    assert direct.ask("list_tools").tools
    pid = json.loads(whole_text(direct.ask("call_tool", "local_where")))["pid"]
    until(lambda: [each["pid"] for each in running(home, "local")] == [pid], 10)


def test_each_client_has_an_instance_that_ends_with_it(home):
    home.configure(servers={"probe": home.probe(scope="client")})
    first, second = Agent(home), Agent(home, mode="legacy")
    pids = [agent.text("probe.pid()") for agent in (first, second, first)]
    assert pids[0] == pids[2] != pids[1]
    assert home.servers()["probe"]["state"] == "connected"
    leaving, staying = (home.family(int(pid)) for pid in pids[:2])
    first.close()
    until_gone(leaving)
    assert second.text("probe.pid()") == pids[1]
    home.cli("server", "disable", "probe")
    until_gone(staying)


def test_an_agent_restarts_only_its_own_instance(home):
    home.configure(servers={"probe": home.probe(scope="client")})
    first, second = Agent(home), Agent(home)
    before = [agent.text("probe.pid()") for agent in (first, second)]
    first.text("ot.server(restart='probe')")
    assert first.text("probe.pid()") != before[0]
    assert second.text("probe.pid()") == before[1]
