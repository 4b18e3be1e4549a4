"""What servers get wrong over stdio, and what is odd about the machines that they run on."""

import json
import shlex

import pytest

from agent import Agent
from fixtures.quirky import STATELESS, TOOL_NAMES
from helpers import tool
from quirky_servers import quirky, received
from support.paths import PEGBOARD
from support.waiting import until

QUIRKS = [
    *"banners bom banner_without_newline braces_without_newline colours latin_1 crlf stray_reply".split(),
    *"logs_its_requests string_ids batches null_error pings_first floods_stderr no_ping".split(),
    *"same_cursor ignores_cursor empty_cursor_leads_on empty_cursor_ends many_pages last_page_fails".split(),
    *"2024-11-05 2025-03-26 2025-06-18 2025-11-25 ignores_unknown exits_on_wrong_opening".split(),
    "2025-03-26 refuses_revision",
    "2024-11-05 refuses_tersely",
    "stateless",
    "stateless exits_on_wrong_opening",
    "stateless ignores_unknown",
]
ODD_TOOLS = [
    tool("recursive", tree={"$ref": "#"}),
    tool("circular", a={"$ref": "#/properties/b"}, b={"$ref": "#/properties/a"}),
    tool("dangling", x={"$ref": "#/$defs/Absent"}),
    tool("boolean", x=True, y=False),
    {"name": "schemaless", "description": None, "inputSchema": "none"},
    {"name": "misshapen", "inputSchema": {"type": ["object"], "properties": [], "required": True}},
    {"name": "typed", "inputSchema": {}, "outputSchema": {"type": "object", "required": ["absent"]}},
]


def name_for(quirks):
    return "q_" + quirks.replace(" ", "_").replace("-", "_")


@pytest.fixture(scope="module")
def config(shared_home):
    servers = {
        name_for(quirks): quirky(shared_home, name_for(quirks), *quirks.split(), startup_timeout=8)
        for quirks in QUIRKS
    }
    servers["plain"] = quirky(shared_home, "plain")
    servers["toolless"] = quirky(shared_home, "toolless", "no_tools/list", "no_prompts/list")
    servers["odd"] = shared_home.catalog("odd", [*ODD_TOOLS, {"description": "No name"}, 7, None])
    servers["probe"] = shared_home.probe()
    return {"servers": servers}


@pytest.mark.parametrize("quirks", QUIRKS)
def test_a_quirk_costs_no_tool_and_no_call(agent, shared_home, quirks):
    name = name_for(quirks)
    assert agent.text(f"{name}.echo(text='héllo')") == "héllo"
    view = shared_home.servers()[name]
    assert (view["tool_count"], view["warnings"]) == (len(TOOL_NAMES), [])
    if quirks.startswith(("20", "stateless")):
        assert view["revision"] == quirks.split()[0].replace("stateless", STATELESS)


def test_what_is_not_protocol_is_in_the_log(agent, shared_home):
    log = shared_home.cli("server", "logs", "q_banners")
    assert "Listening on stdio..." in log and '"msg":"ready"' in log


def test_a_flood_on_stderr_is_kept_by_its_end(agent, shared_home):
    stderr = shared_home.servers()["q_floods_stderr"]["stderr"]
    assert stderr.endswith("the end") and len(stderr) < 100_000
    assert len(shared_home.cli("server", "logs", "q_floods_stderr")) < 2**20


def test_nan_and_half_a_surrogate_pair_are_mended(agent):
    result = agent.value("ot.call(name='plain.odd_values', raw=True)")
    assert result["structuredContent"] == {"nan": None, "cut": "a\ufffd"}


@pytest.mark.parametrize("megabytes", [5, 50])
def test_a_huge_line_is_delivered(agent, megabytes):
    assert agent.value(f"len(plain.repeat(text='x', times={megabytes * 10**6}))") == megabytes * 10**6


def test_a_refused_list_is_an_empty_one(agent, shared_home):
    assert shared_home.server("toolless")["tool_count"] == 0
    assert agent.text("ot.resource(server='toolless', uri='note://a')") == "text of note://a"
    assert Agent(shared_home, args=["--server", "toolless"]).ask("list_prompts").prompts == []


@pytest.mark.parametrize("name", [each["name"] for each in ODD_TOOLS])
def test_a_tool_with_an_odd_schema_is_usable(agent, name):
    assert agent.value(f"odd.{name}()")["tool"] == name
    assert name in agent.text(f"ot.help(query='odd.{name}')")


def test_odd_schemas_take_arguments_and_bad_tools_are_flagged(agent, shared_home):
    agent.text("odd.recursive(tree={'tree': {}}), odd.circular(a=1), odd.dangling(x=1), odd.boolean(x=[1])")
    view = shared_home.servers()["odd"]
    assert view["tool_count"] == len(ODD_TOOLS)
    assert all(part in str(view["warnings"]) for part in ("dangling", "schemaless", "no name"))


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_odd_tools_and_blocks_do_not_break_a_direct_client(agent, shared_home, mode):
    direct = Agent(shared_home, args=["--expose", "direct"], mode=mode)
    assert {f"odd_{each['name']}" for each in ODD_TOOLS} <= {
        each.name for each in direct.ask("list_tools").tools
    }
    result = direct.ask("call_tool", "probe_reply", {"result": {"content": [{"type": "hologram", "x": 1}]}})
    assert json.loads(result.content[0].text) == {"type": "hologram", "x": 1}


def test_an_unknown_block_is_delivered(agent):
    assert "hologram" in agent.text("probe.reply(result={'content': [{'type': 'hologram'}]})")


def test_a_revision_is_remembered_by_the_next_engine(home):
    servers = {"old": ["exits_on_wrong_opening"], "new": ["stateless", "exits_on_wrong_opening"]}
    home.configure(servers={name: quirky(home, name, *quirks) for name, quirks in servers.items()})
    for name in servers:
        home.server(name)
    before = [len(home.journal("start", name)) for name in servers]
    home.cli("stop")
    home.cli("run", "old.echo(), new.echo()")
    assert [len(home.journal("start", name)) - 1 for name in servers] == before


@pytest.mark.parametrize("quirk", ["announces_after_list", "announces_forever"])
def test_a_storm_of_announcements_hides_no_change(home, quirk):
    home.configure(servers={"loud": quirky(home, "loud", quirk)})
    agent = Agent(home)
    agent.text("for number in range(20):\n    loud.grow(name=f'grown_{number}')")
    until(lambda: agent.value("ot.tools(pattern='grown_19')"))
    assert len(received(home, "loud", "tools/list")) < 20


def test_a_program_on_the_login_path_only_is_found_and_given_that_path(home):
    probe, folder, reads = home.probe(), home.user / "tools", home.user / "reads"
    launcher = f"#!/bin/sh\nexec {shlex.join([probe['command'], *probe['args']])}\n"
    home.write(folder / "launch-probe", launcher).chmod(0o755)
    home.write(home.user / ".profile", f"echo Welcome\necho read >> {reads}\nexport PATH={folder}:$PATH\n")
    home.env["PATH"] = "/usr/bin:/bin"
    home.configure(servers={"probe": {"command": "launch-probe"}, "absent": {"command": "launch-nothing"}})
    assert str(folder) in home.cli("run", "probe.getenv(name='PATH')").strip().split(":")
    assert str(folder) in home.server("absent", "failed")["error"]
    assert reads.read_text() == "read\n"


def test_a_login_shell_that_hangs_is_given_up(home):
    home.write(home.user / ".profile", "exec sleep 600\n")
    home.configure(servers={"probe": home.probe()})
    assert home.cli("run", "probe.echo(text='x')").strip() == "x"


def test_a_child_is_spared_the_variables_of_an_app_image(home):
    kept = {"DISPLAY": ":99", "XDG_SESSION_TYPE": "x11", "SSH_AUTH_SOCK": "/absent", "no_proxy": "a.test"}
    kept |= {"PATHEXT": ".EXE;.CMD", "SystemRoot": "C:\\Windows", "NODE_EXTRA_CA_CERTS": "/absent.pem"}
    dropped = {"PYTHONHOME": "/absent", "LD_LIBRARY_PATH": "/absent", "APPDIR": "/absent"}
    home.env |= kept | dropped
    home.configure(servers={"probe": home.probe()})
    home.server()
    given = home.journal("start")[0]["env"]
    assert {name: given[name] for name in kept | dropped if name in given} == kept


@pytest.mark.parametrize("flags", [[], ["--expose", "direct"]], ids=["run", "direct"])
def test_pegboard_as_its_own_server_is_refused(home, flags):
    home.configure(servers={"me": {"command": str(PEGBOARD), "args": flags}, "probe": home.probe()})
    view = home.server("me", "failed")
    assert "its own config" in view["error"] + view["stderr"]
    assert home.cli("run", "probe.echo(text='x')").strip() == "x"


def test_pegboard_with_another_config_is_a_server_like_any(home):
    inner = home.write("inner.yaml", {"servers": {"probe": home.probe()}})
    home.cleanup.callback(home.cli, "stop", "--config", inner)
    home.cli("run", "1", "--config", inner)
    flags = ["--config", str(inner), "--expose", "direct"]
    home.configure(servers={"inner": {"command": str(PEGBOARD), "args": flags}})
    assert home.cli("run", "inner.probe_echo(text='x')").strip() == "x"
    home.cli("server", "disable", "inner")
