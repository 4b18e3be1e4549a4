"""MCP Apps keep working in a client that shows them, and their own tools stay out of an agent's reach."""

import json
import re
import shutil
import subprocess

import pytest
from mcp import MCPError
from mcp.client import advertise
from mcp.types import ElicitResult

from agent import Agent, whole_text
from app_server import MIME_TYPE, RESOURCE_META, AppServer
from helpers import audit
from http_client import http_address, new_token, v1
from quirky_servers import quirky
from support.paths import FIXTURES, NODE_BIN, PEGBOARD
from support.waiting import PATIENCE, until

SHOWS_APPS = [advertise("io.modelcontextprotocol/ui", {"mimeTypes": [MIME_TYPE]})]
DIRECT = ["--expose", "direct"]
EXPOSURES = {"run": [], "direct": DIRECT, "server": ["--server", "board"]}
every_exposure = pytest.mark.parametrize("args", EXPOSURES.values(), ids=EXPOSURES)


@pytest.fixture(scope="module")
def board(shared_home):
    return AppServer(shared_home, "cards")


@pytest.fixture(scope="module")
def atlas(shared_home):
    return AppServer(shared_home, "maps")


@pytest.fixture(scope="module")
def config(shared_home, board, atlas):
    servers = {
        "board": {"url": board.site.url},
        "atlas": {"url": atlas.site.url, "projects": [str(shared_home.root / "travel")]},
        "plain": quirky(shared_home, "plain"),
    }
    (shared_home.root / "travel").mkdir()
    return {
        "servers": servers,
        "alias": {"keep": "board.save_cards"},
        "profiles": {"reader": {"read_only": True}, "elsewhere": {"allow": ["plain:*"]}},
        "policy": {"deny": ["board:wipe_cards"], "approval_required": ["atlas:save_maps"]},
        "http": {"listen": "127.0.0.1:0"},
    }


@pytest.fixture
def host(agent, shared_home):
    """Connects a client that shows apps."""
    opened = []

    def connect(**options):
        opened.append(Agent(shared_home, "host", **{"extensions": SHOWS_APPS} | options))
        return opened[-1]

    yield connect
    for client in opened:
        client.close()


def tools(client):
    return {each.name: each for each in client.ask("list_tools").tools}


def is_refused(client, method, *args):
    try:
        return getattr(client.ask(method, *args), "is_error", False)
    except MCPError:
        return True


def test_a_real_app_renders_and_its_button_gets_through(home, tmp_path):
    clock = {"command": str(NODE_BIN / "mcp-server-basic-vanillajs"), "args": ["--stdio"]}
    home.configure(servers={"clock": clock})
    home.settle()
    browser = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    steps = [browser, "get-time", "Get Server Time", tmp_path / "app.png"]
    shown = home.spawn("node", FIXTURES / "app_host.mjs", *steps, PEGBOARD, stdout=subprocess.PIPE)
    texts = json.loads(shown.communicate(timeout=4 * PATIENCE)[0])
    before, after = (re.search(r"Server Time:\s+(\d{4}-\S+Z)", texts[key])[1] for key in ("before", "after"))
    assert before != after
    events = [(each["client"], each["toolId"], each["status"]) for each in audit(home)]
    assert events == [("app-host", f"clock:{name}", "ok") for name in ("resources", "get-time", "get-time")]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@every_exposure
def test_a_host_gets_the_tool_its_app_and_its_result_intact(host, board, args, mode):
    client, name = host(args=args, mode=mode), "board_show_cards" if args == DIRECT else "show_cards"
    assert tools(client)[name].meta == {"ui": {"resourceUri": board.uri}, "own/key": 1}
    (listed,) = (each for each in client.ask("list_resources").resources if each.uri == board.uri)
    (app,) = client.ask("read_resource", board.uri).contents
    assert (app.text, app.mime_type, app.meta, listed.meta) == (board.html, MIME_TYPE, *[RESOURCE_META] * 2)
    # An app knows its server's tools by their own names.
    for called in (name, "save_cards", "count_cards", "refresh"):
        result = client.ask("call_tool", called)
        assert called.endswith(whole_text(result))
        assert (result.structured_content, result.meta["view"]) == ({"of": "cards"}, 7)


def test_beside_run_a_hosts_model_gets_only_the_tools_with_an_app(host):
    listed = tools(host())
    audiences = {name: (each.meta or {}).get("ui", {}).get("visibility") for name, each in listed.items()}
    assert {name for name, audience in audiences.items() if audience != ["app"]} == {"run", "show_cards"}
    assert listed.keys() == {"run", "show_cards", "count_cards", "poll_cards", "save_cards", "refresh"}


def test_a_host_is_told_that_run_is_not_for_apps(host):
    assert tools(host())["run"].meta == {"ui": {"visibility": ["model"]}}


def test_an_app_reaches_neither_the_models_own_tools_nor_a_server_without_an_app(host, board):
    client = host()
    assert is_refused(client, "call_tool", "echo") and is_refused(client, "call_tool", "plain_echo")
    assert is_refused(client, "read_resource", "note://first")
    assert is_refused(client, "call_tool", "publish_cards")
    assert client.value("board.publish_cards()") == {"of": "cards"}


def test_a_client_that_shows_no_apps_has_run_alone(agent, host, board):
    assert "show_cards" in tools(host())
    assert list(tools(agent)) == ["run"]
    assert is_refused(agent, "call_tool", "show_cards") and is_refused(agent, "read_resource", board.uri)
    assert agent.value("board.show_cards()") == {"of": "cards"}


@pytest.mark.parametrize("extensions", [[], SHOWS_APPS], ids=["agent", "host"])
def test_a_script_neither_sees_nor_calls_an_apps_own_tool(host, board, extensions):
    client, before = host(extensions=extensions), board.calls()
    shown = client.text("[ot.tools(), ot.help(query='board'), ot.help(query='save cards'), dir(board)]")
    shown += client.error("board.save_card()") + client.ask("read_resource", "ot://tools").contents[0].text
    assert "count_cards" in shown and "save_cards" not in shown
    for call in ("board.save_cards()", "ot.call('board.save_cards')", "keep()"):
        assert client.error_code(call) == "NOT_AUTHORIZED"
    client.run("ot.parallel(calls=[('board.save_cards', {})])")
    assert board.calls() == before


@pytest.mark.parametrize(("args", "prefix"), [(DIRECT, "board_"), (EXPOSURES["server"], "")])
def test_nor_does_a_direct_client_that_shows_no_apps(host, board, args, prefix):
    client, before = host(args=args, extensions=[]), board.calls()
    listed = {name for name in tools(client) if name.endswith("cards")}
    assert listed == {f"{prefix}{verb}_cards" for verb in ("show", "count", "publish")}
    assert all(is_refused(client, "call_tool", name) for name in ("save_cards", "board_save_cards"))
    assert board.calls() == before


def test_nor_does_a_token_for_agents(agent, shared_home, board):
    address, token, before = http_address(shared_home), new_token(shared_home, "agent"), board.calls()
    status, _ = v1(shared_home, address, token, "tools/execute", {"toolId": "board:save_cards"})
    assert (status, board.calls()) == (403, before)


@every_exposure
def test_an_apps_calls_pass_the_gate_and_are_audited(host, shared_home, board, args):
    calls, events = len(board.calls()), len(audit(shared_home, "--limit", 10_000))
    free, reader = host(args=args), host(args=[*args, "--profile", "reader"])
    steps = [(free, "save_cards"), (free, "wipe_cards"), (reader, "save_cards"), (reader, "poll_cards")]
    assert [is_refused(client, "call_tool", name) for client, name in steps] == [False, True, True, False]
    assert board.calls()[calls:] == ["save_cards", "poll_cards"]
    news = audit(shared_home, "--limit", 10_000)[events:]
    assert [(each["toolId"], each["decision"], each["profile"]) for each in news] == [
        ("board:save_cards", "allowed", None),
        ("board:wipe_cards", "denied", None),
        ("board:save_cards", "denied", "reader"),
        ("board:poll_cards", "allowed", "reader"),
    ]
    assert not [name for name in tools(reader) if name.endswith(("save_cards", "wipe_cards"))]


@pytest.mark.parametrize("action", ["once", "deny"])
def test_an_apps_call_waits_for_approval(host, shared_home, atlas, action):
    async def answer(*_):
        return ElicitResult(action="accept", content={"decision": action})

    client, before = host(cwd=shared_home.root / "travel", elicitation_callback=answer), len(atlas.calls())
    assert is_refused(client, "call_tool", "save_maps") == (action == "deny")
    assert atlas.calls()[before:] == ["save_maps"] * (action == "once")


def test_an_app_outside_the_profile_or_the_project_is_out_of_reach(host, board, atlas):
    for client, server in [(host(args=["--profile", "elsewhere"]), board), (host(), atlas)]:
        assert f"show_{server.subject}" not in tools(client)
        assert server.uri not in [each.uri for each in client.ask("list_resources").resources]
        assert is_refused(client, "call_tool", f"poll_{server.subject}")
        assert is_refused(client, "read_resource", server.uri)


def test_a_name_that_two_apps_share_reaches_neither_and_the_refusal_says_why(host, shared_home, board, atlas):
    client = host(cwd=shared_home.root / "travel")
    assert [client.ask("read_resource", each.uri).contents[0].text for each in (board, atlas)] == [
        board.html,
        atlas.html,
    ]
    assert client.ask("call_tool", "atlas_refresh").structured_content == {"of": "maps"}
    try:
        refusal = whole_text(client.ask("call_tool", "refresh"))
    except MCPError as error:
        refusal = str(error)
    assert "board" in refusal and "atlas" in refusal


def test_apps_follow_the_config_and_outlast_the_engine(home):
    server, news = AppServer(home, "cards"), []

    async def note(message):
        news.append(getattr(message, "method", None))

    home.configure(servers={"board": {"url": server.site.url, "start": "on_demand"}})
    client = Agent(home, extensions=SHOWS_APPS, mode="legacy", message_handler=note)
    assert "show_cards" in tools(client)
    home.cli("stop")
    assert not is_refused(client, "call_tool", "save_cards")
    assert client.error_code("board.save_cards()") == "NOT_AUTHORIZED"
    news.clear()
    home.cli("server", "disable", "board")
    until(lambda: "notifications/tools/list_changed" in news)
    assert list(tools(client)) == ["run"]
    assert is_refused(client, "call_tool", "save_cards") and is_refused(client, "read_resource", server.uri)
