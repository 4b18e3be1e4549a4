"""`o://` addresses, the pack tree, the `node` pack, and one Pegboard attached to another."""

import json

import pytest

from agent import Agent, inner_text
from desk import Desk
from helpers import Gate, audit, calls, tool
from http_client import http_address, new_token
from support.home import Home
from support.paths import PEGBOARD
from support.waiting import until

SHOP = [
    tool("add-item", "Put an item in the basket", item="string"),
    tool("refund", "Give money back for an order", order="integer"),
    tool("whoami", "Name the shopper"),
]


@pytest.fixture(scope="module")
def desk(shared_home):
    return Desk(shared_home)


@pytest.fixture(scope="module")
def config(shared_home, desk):
    home = shared_home
    home.write("tools/dice.py", "def roll():\n    return 4\n")
    return {
        "servers": {
            "probe": home.probe(description="A probe", instructions="Mind the gap."),
            "shop": home.catalog("shop", SHOP, parent="probe", instructions="Count the change."),
            "missing": {"command": "no-such-program"},
        },
        "services": {"desk": desk.entry() | {"parent": "o://probe/shop"}},
        "tools": {"dice": {"parent": "util"}},
        "tools_dir": ["tools"],
        "alias": {"say": "o://probe/echo"},
    }


@pytest.mark.parametrize(
    ("address", "canonical", "kind", "children"),
    [
        ("o://probe", "o://probe", "server", ["o://probe/shop"]),
        ("o://probe/shop/", "o://probe/shop", "server", ["o://probe/shop/desk"]),
        ("o://helpdesk", "o://probe/shop/desk", "service", []),
        ("o://util/dice", "o://util/dice", "python", []),
        ("o://probe/shop/add-item", "o://probe/shop/add_item", "tool", []),
    ],
)
def test_whoami_places_an_address_in_the_tree(agent, address, canonical, kind, children):
    found = agent.value(f"node.whoami(address={address!r})")
    assert list(found) == ["address", "type", "description", "tools", "children"]
    assert (found["address"], found["type"], found["children"]) == (canonical, kind, children)


def test_whoami_lists_tools_and_the_top(agent):
    assert agent.value("node.whoami(address='o://shop')['tools']") == ["add_item", "refund", "whoami"]
    top = agent.value("node.whoami(address='o://')['children']")
    assert {"o://probe", "o://file", "o://ot"} <= set(top) and not any("shop" in each for each in top)


@pytest.mark.parametrize(
    "code",
    [
        "ot.call(name='o://probe/echo', args={'text': 'hi'})",
        "ot.parallel(calls=[('o://probe/echo', {'text': 'hi'})])[0]",
        "say(text='hi')",
        "node.route(address='o://probe', method='echo', params={'text': 'hi'})",
        "node.route(address='o://probe/echo', params={'text': 'hi'})",
        "node.route(address='o://probe/shop/desk', method='echo', params={'text': 'hi'})",
        "shop.echo(text='hi')",
    ],
)
def test_an_address_or_a_child_reaches_the_tool(agent, code):
    assert agent.text(code) == "hi"


def test_an_address_works_wherever_a_name_does(agent, shared_home):
    address = "o://probe/shop/desk/getTicket"
    assert agent.text(f"ot.tool_info(name={address!r})['name']") == "helpdesk.get_ticket"
    assert agent.text(f"ot.help(query={address!r})").startswith("# helpdesk.get_ticket")
    assert agent.text("ot.help(query='o://probe/shop')").startswith("# shop")
    assert agent.text("ot.server(status='o://probe/shop')['name']") == "shop"
    assert agent.text(f"ot.schema(name={address!r})['id']") == "desk:getTicket"
    assert json.loads(shared_home.cli("explain", address, "--format", "json"))["toolId"] == "desk:getTicket"
    assert json.loads(shared_home.cli("call", address, "7"))["request"] == "GET /tickets/7"


@pytest.mark.parametrize("rule", ["o://probe/shop/refund", "o://shop/*"])
def test_an_address_works_in_a_rule(home, rule):
    servers = {"probe": home.probe(), "shop": home.catalog("shop", SHOP, parent="probe")}
    home.configure(servers=servers, policy={"deny": [rule]})
    assert Agent(home).error_code("shop.refund()") == "NOT_AUTHORIZED"


def test_a_child_inherits_instructions_and_a_parent_gets_nothing(agent):
    instructions = "ot.pack_info(name={!r}, info='full')['instructions']"
    assert agent.text(instructions.format("shop")) == "Count the change.\n\nMind the gap."
    assert agent.text(instructions.format("probe")) == "Mind the gap."
    assert agent.error_code("probe.refund()") == "NOT_FOUND"


@pytest.mark.parametrize(("intent", "first"), [("money back", "refund"), ("basket item", "add_item")])
def test_handshake_puts_the_best_fit_first(agent, intent, first):
    tools = agent.value(f"node.handshake(address='o://probe/shop', intent={intent!r})")["tools"]
    assert (tools[0]["name"], tools[0]["address"]) == (first, f"o://probe/shop/{first}")
    schemas = {each["name"]: each["input_schema"] for each in tools}
    assert schemas["refund"] == SHOP[1]["inputSchema"] and "echo" in schemas


def test_route_takes_a_node_method_unless_the_pack_has_that_tool(agent):
    assert agent.value("node.route(address='o://probe', method='whoami')")["description"] == "A probe"
    assert agent.value("node.route(address='o://shop', method='whoami')")["tool"] == "whoami"


def test_index_network_counts_the_subtree(agent):
    assert "7 tools of 2 packs" in agent.value("node.index_network(address='o://probe/shop')")["summary"]


def test_hello_world_makes_a_real_round_trip(agent):
    for address in ("o://", "o://probe", "o://util/dice", "o://file"):
        reply = agent.value(f"node.hello_world(address={address!r})")
        assert reply["address"] == address and reply["duration_ms"] >= 0
    assert agent.error_code("node.hello_world(address='o://missing')") == "UNAVAILABLE"


def test_hello_world_reaches_a_services_host(agent, desk):
    before = len(desk.requests)
    assert "HTTP 200" in agent.value("node.hello_world(address='o://desk')")["message"]
    assert len(desk.requests) == before + 1


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("node.whoami(address='o://absent')", "NOT_FOUND"),
        ("node.whoami(address='o://probe/absent')", "NOT_FOUND"),
        ("node.whoami(address='o://file/shop')", "NOT_FOUND"),
        ("node.whoami(address='o://probe/../file')", "NOT_FOUND"),
        ("node.whoami(address='o://' + 'é/' * 100000)", "NOT_FOUND"),
        ("ot.call(name='o://probe')", "NOT_FOUND"),
        ("ot.call(name='o://')", "NOT_FOUND"),
        ("node.route(address='o://probe', method='absent')", "NOT_FOUND"),
        ("node.route(address='o://probe', method='echo')", "MISSING_PARAMETERS"),
        ("node.route(address='o://probe', method='echo', params={'text': []})", "INVALID_PARAMETERS"),
        ("node.route(address='o://probe', method='refuse', params={'message': 'no'})", "TOOL_FAILED"),
        ("node.stop(address='o://')", "INVALID_PARAMETERS"),
        ("node.stop(address='o://ot')", "INVALID_PARAMETERS"),
        ("node.child_register(address='o://probe', parent='o://desk')", "INVALID_PARAMETERS"),
        ("node.child_register(address='o://probe', parent='o://probe')", "INVALID_PARAMETERS"),
        ("node.child_register(address='o://probe/echo', parent='o://file')", "INVALID_PARAMETERS"),
        ("node.child_register(address='o://absent', parent='o://file')", "NOT_FOUND"),
    ],
)
def test_errors_have_codes(agent, call, code):
    assert agent.error_code(call) == code


def test_stop_lets_a_call_finish_and_releases_the_subtree_for_this_client(agent, shared_home):
    client, gate = Agent(shared_home), Gate(shared_home)
    running = client.begin(gate.call)
    gate.reached()
    stopped = client.value("node.stop(address='o://probe')")["stopped"]
    assert sorted(stopped) == ["o://probe", "o://probe/shop", "o://probe/shop/desk"]
    gate.open()
    assert inner_text(running.result()) == "opened"
    tries = ("probe.pid()", "shop.refund()", "helpdesk.list_tickets()")
    assert [client.error_code(call) for call in tries] == ["UNAVAILABLE"] * 3
    assert [agent.error_code(call) for call in tries] == ["no error"] * 3
    client.text("[ot.server(enable=name) for name in ('probe', 'shop', 'desk')]")
    assert [client.error_code(call) for call in tries] == ["no error"] * 3


def test_child_register_lasts_until_the_engine_stops(home):
    home.configure(servers={"probe": home.probe(), "shop": home.catalog("shop", SHOP)})
    saved, where = home.config.read_text(), "[node.whoami(address='o://shop')['address']]"
    moved = home.value("node.child_register(address='o://shop', parent='o://probe')")
    assert moved == {"address": "o://probe/shop", "parent": "o://probe"}
    assert home.value(f"ot.reload()\nshop.pid()\n{where}") == ["o://probe/shop"]
    assert (home.config.read_text(), len(home.journal("start", "shop"))) == (saved, 1)
    home.cli("stop")
    assert home.value(where) == ["o://shop"]


def test_a_bad_parent_is_reported_and_the_packs_still_work(home):
    parents = {"a": "b", "b": "a", "c": "absent", "d": "d"}
    home.configure(servers={name: home.probe(name, parent=parent) for name, parent in parents.items()})
    assert home.value("[pack.echo(text='x') for pack in (a, b, c, d)]") == ["x"] * 4
    report = home.attempt("doctor").stdout
    assert (report.count("makes a circle"), report.count("no pack has that name")) == (2, 1)


def attached(other):
    """The config entry of another Pegboard, over stdio."""
    names = ("PEGBOARD_HOME", "PEGBOARD_KEYCHAIN", "HOME")
    return {"command": str(PEGBOARD), "env": {name: other.env[name] for name in names}}


@pytest.fixture(scope="module", params=["stdio", "http"])
def pair(request):
    """An agent of an outer Pegboard, the outer home and the inner one."""
    with Home() as inner, Home() as outer:
        servers = {"probe": inner.probe(), "shop": inner.catalog("shop", SHOP, parent="probe")}
        inner.configure(servers=servers, http={"listen": "127.0.0.1:0"})
        inner.settle()
        auth = {"type": "bearer", "token": new_token(inner, "outer")}
        entry = (
            attached(inner)
            if request.param == "stdio"
            else {"url": f"{http_address(inner)}/mcp", "auth": auth}
        )
        outer.configure(servers={"lab": entry}, profiles={"home_only": {"deny": ["lab:run"]}})
        yield Agent(outer), outer, inner


def test_another_pegboard_is_a_subtree(pair):
    agent, *_ = pair
    top = agent.value("node.whoami(address='o://lab')")
    assert top["type"] == "pegboard" and {"o://lab/probe", "o://lab/file"} <= set(top["children"])
    assert agent.value("node.whoami(address='o://lab/probe')['children']") == ["o://lab/probe/shop"]
    best = agent.value("node.handshake(address='o://lab/probe/shop', intent='money back')['tools'][0]")
    assert (best["address"], best["input_schema"]) == ("o://lab/probe/shop/refund", SHOP[1]["inputSchema"])
    assert agent.value(f"ot.call(name={best['address']!r}, args={{'order': 7}})")["arguments"] == {"order": 7}
    assert agent.value("node.hello_world(address='o://lab/probe')")["address"] == "o://lab/probe"
    assert "3 tools of 1 pack" in agent.value("node.index_network(address='o://lab/shop')")["summary"]


def test_values_and_errors_cross_whole(pair):
    agent, *_ = pair
    route = "node.route(address='o://lab/probe', method={!r}, params={!r})"
    assert agent.text(f"len({route.format('repeat', {'text': 'é>>>', 'times': 100_000})})") == "400000"
    assert agent.text(f"{route.format('echo', {'text': f'[{2**70}]'})}[0] + 1") == str(2**70 + 1)
    failures = {"echo": "MISSING_PARAMETERS", "absent": "NOT_FOUND"}
    assert {name: agent.error_code(route.format(name, {})) for name in failures} == failures


def test_cancelling_reaches_the_far_server(pair):
    agent, _, inner = pair
    gate, before = Gate(inner), len(inner.journal("cancelled"))
    running = agent.begin(f"ot.call(name='o://lab/probe/wait_for', args={{'path': {str(gate.path)!r}}})")
    gate.reached()
    running.cancel()
    until(lambda: len(inner.journal("cancelled")) > before)


def test_local_policy_knows_its_tools_as_run(pair):
    agent, outer, inner = pair
    agent.text("ot.call(name='o://lab/probe/pid')")
    assert [audit(each)[-1]["toolId"] for each in (outer, inner)] == ["lab:run", "probe:pid"]
    held, before = Agent(outer, args=["--profile", "home_only"]), calls(inner)
    tries = ("ot.call(name='o://lab/probe/pid')", "lab.pid()", "node.whoami(address='o://lab/probe')")
    assert ([held.error_code(call) for call in tries], calls(inner)) == (["NOT_AUTHORIZED"] * 3, before)


def test_a_rule_that_names_an_address_inside_it_is_reported(pair, home):
    home.configure(servers={"lab": attached(pair[2])}, policy={"deny": ["o://lab/probe/pid"]})
    home.settle()
    assert "o://lab/probe/pid" in home.attempt("doctor").stdout


def test_stop_and_child_register_act_on_the_far_side(pair):
    agent, *_ = pair
    moved = agent.value("node.child_register(address='o://lab/util', parent='o://lab/mem')")
    assert moved == {"address": "o://lab/mem/util", "parent": "o://lab/mem"}
    assert agent.value("node.stop(address='o://lab/mem/util')") == {"stopped": ["o://lab/mem/util"]}
    assert agent.error_code("ot.call(name='o://lab/util/date_time')") == "UNAVAILABLE"
    assert agent.error_code("util.date_time()") == "no error"
    assert (
        agent.value("node.child_register(address='o://lab/util', parent='o://lab')")["address"]
        == "o://lab/util"
    )


def test_two_pegboards_attached_to_each_other_do_not_loop():
    with Home() as east, Home() as west:
        http, entries = {"listen": "127.0.0.1:0"}, {}
        for home in (east, west):
            home.configure(http=http)
            home.settle()
            auth = {"type": "bearer", "token": new_token(home, "peer")}
            entries[home] = {"url": f"{http_address(home)}/mcp", "auth": auth}
        for home, other in [(east, west), (west, east)]:
            home.configure(http=http, servers={"peer": entries[other]})
            home.server("peer")
        agent = Agent(east)
        assert agent.text("node.whoami(address='o://peer/peer/file')['address']") == "o://peer/peer/file"
        assert agent.error_code(f"ot.call(name='o://{'peer/' * 20}ot/version')") == "LIMIT_EXCEEDED"
        assert "Indexed" in agent.value("node.index_network(address='o://')")["summary"]
