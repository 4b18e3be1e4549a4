"""One gate decides for every way of calling."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property

import pytest

from agent import Agent, HttpAgent, whole_text
from desk import Desk
from helpers import calls, tool
from http_client import HttpClient, http_address, new_token, open_window, v1
from support.home import Home

RELAY = """
from ot.tools import call_tool, get_pack
def by_name(name): return call_tool(name)
def by_pack(pack, tool): return getattr(get_pack(pack), tool)()
"""


@dataclass
class Target:
    """The names of one tool."""

    id: str
    pack: str
    tool: str
    source: str
    original: str
    words: str
    direct: str
    alias: str


TARGETS = {
    "server": Target(
        "my-disk:wipe-all",
        "my_disk",
        "wipe_all",
        "my-disk",
        "wipe-all",
        "my-disk wipe-all",
        "my-disk_wipe-all",
        "zap",
    ),
    "service": Target(
        "desk:purgeTickets",
        "helpdesk",
        "purge",
        "desk",
        "purgeTickets",
        "helpdesk tickets purge",
        "helpdesk_purge",
        "sweep",
    ),
}
IDS = [target.id for target in TARGETS.values()]
ALL_THE_REST = ["ot:*", "node:*", "relay:*", "probe:*", "my-disk:look", "desk:listTickets"]
RULES = {
    "allowed": {},
    "policy.deny": {"policy": {"deny": IDS}},
    "profile deny": {"policy": {"default_profile": "held"}, "profiles": {"held": {"deny": IDS}}},
    "profile allow": {"policy": {"default_profile": "held"}, "profiles": {"held": {"allow": ALL_THE_REST}}},
    "changed": {"policy": {"on_tool_change": "block"}},
}


class Site:
    """An engine under one rule, and every kind of client of it."""

    def __init__(self, home, rule):
        self.home, self.rule, self.desk = home, rule, Desk(home)
        home.write("tools/relay.py", RELAY)
        self.start("Wipe the disk")
        if rule == "changed":
            assert home.cli("tool", "changes") == "No tool has changed.\n"
            home.cli("stop")
            self.desk.describe("Purge every ticket, and mail them first")
            self.start("Wipe the disk, and mail it first")
        self.address, self.token = http_address(home), new_token(home, "remote")

    def start(self, description):
        home, targets = self.home, TARGETS.values()
        flows = {each.alias: {"operationId": each.id} for each in targets}
        flows |= {f"outer_{each.alias}": {"workflowId": each.alias} for each in targets}
        flows["by_path"] = {"operationPath": "DELETE /tickets"}
        home.configure(
            servers={
                "my-disk": home.catalog("disk", [tool("wipe-all", description), tool("look")]),
                "probe": home.probe(parent="my-disk"),
            },
            services={"desk": self.desk.entry(**flows)},
            tools={"relay": {"parent": "desk"}},
            tools_dir=["tools"],
            alias={each.alias: f"{each.pack}.{each.tool}" for each in targets}
            | {f"{each.alias}_again": each.alias for each in targets},
            snippets={each.alias: {"body": f"{each.pack}.{each.tool}()"} for each in targets},
            http={"listen": "127.0.0.1:0"},
            **RULES[self.rule],
        )
        home.settle()

    def arrivals(self):
        return calls(self.home, "disk").count("wipe-all") + self.desk.requests.count("DELETE /tickets")

    def audit(self):
        return self.api.command("audit", limit=10_000)

    @cached_property
    def agent(self):
        return Agent(self.home)

    @cached_property
    def window(self):
        return open_window(self.home)[1]

    @cached_property
    def api(self):
        return HttpClient(self.home, f"{self.address}/api/rpc", new_token(self.home, "admin", "--api"))

    @cached_property
    def outer(self):
        """An agent of another Pegboard, which has this one as the server `inner`."""
        outer = self.home.cleanup.enter_context(Home())
        auth = {"type": "bearer", "token": self.token}
        outer.configure(servers={"inner": {"url": f"{self.address}/mcp", "auth": auth}})
        return Agent(outer)


# Each way makes one attempt, and gives whatever came back as text.


def script(code, client=lambda site: site.agent):
    return lambda site, names: whole_text(client(site).run(code.format(**names)))


def command(*words):
    def attempt(site, names):
        filled = [word.format(**names) for word in words]
        done = site.home.attempt(*(" ".join(filled).split() if words[0] == "call" else filled))
        assert done.returncode == (0 if site.rule == "allowed" else 1), done.stderr
        return done.stdout + done.stderr

    return attempt


def mcp(name, *flags, path=None):
    def attempt(site, names):
        if path:
            client = HttpAgent(site.home, site.address + path.format(**names), site.token)
        else:
            client = Agent(site.home, args=[flag.format(**names) for flag in flags])
        try:
            return whole_text(client.ask("call_tool", name.format(**names), {}))
        finally:
            client.close()

    return attempt


def post(path, key, value):
    def attempt(site, names):
        status, body = v1(site.home, site.address, site.token, path, {key: value.format(**names)})
        assert status == (200 if site.rule == "allowed" else 403), body
        return str(body)

    return attempt


def rpc(client, name):
    def attempt(site, names):
        params = {"run": {"command": "{pack}.{tool}()".format(**names), "run_id": "one"}}
        request = {"command": name, "params": params.get(name, {"words": [names["id"]]})}
        return getattr(site, client).send(request).read().decode()

    return attempt


WAYS = {
    "Python name": script("{pack}.{tool}()"),
    "loose spelling": script("getattr({pack}, '{tool}'.upper())()"),
    "bare name": script("{tool}()"),
    "held in a variable": script("held = [{pack}.{tool}]\nheld[0]()"),
    "alias": script("{alias}()"),
    "alias of an alias": script("{alias}_again()"),
    "snippet": script("${alias}"),
    "ot.call by name": script("ot.call(name='{pack}.{tool}')"),
    "ot.call by id": script("ot.call(name='{id}')"),
    "ot.call by alias": script("ot.call(name='{alias}')"),
    "ot.call raw and unchecked": script("ot.call(name='{id}', raw=True, validate=False)"),
    "ot.call in ot.call": script("ot.call(name='ot.call', args=dict(name='{id}'))"),
    "ot.parallel": script("str(ot.parallel(calls=[('{id}', dict())])[0])"),
    "ot.workflow": script("ot.workflow(name='{alias}')"),
    "workflow in a workflow": script("ot.workflow(name='outer_{alias}')"),
    "workflow by path": script("ot.workflow(name='by_path')"),
    "Python pack": script("relay.by_name(name='{id}')"),
    "Python pack's get_pack": script("relay.by_pack(pack='{pack}', tool='{tool}')"),
    "address": script("ot.call(name='o://{source}/{original}')"),
    "server's child": script("probe.wipe_all()"),
    "service's child": script("ot.call(name='o://desk/relay/purge')"),
    "node.route": script("node.route(address='o://{source}', method='{original}')"),
    "node.route to the tool": script("node.route(address='o://{source}/{tool}')"),
    "run over HTTP": script(
        "{pack}.{tool}()", lambda site: HttpAgent(site.home, f"{site.address}/mcp", site.token)
    ),
    "direct exposure": mcp("{direct}", "--expose", "direct"),
    "direct exposure over HTTP": mcp("{direct}", path="/mcp/direct"),
    "--server": mcp("{original}", "--server", "{source}"),
    "/mcp/servers": mcp("{original}", path="/mcp/servers/{source}"),
    "pegboard run": command("run", "{pack}.{tool}()"),
    "pegboard call": command("call", "{words}"),
    "pegboard call by id": command("call", "{id}"),
    "pegboard call by address": command("call", "o://{source}/{original}"),
    "pegboard workflow run": command("workflow", "run", "{alias}"),
    "/v1/tools/execute": post("tools/execute", "toolId", "{id}"),
    "/v1/workflows/run": post("workflows/run", "workflowId", "{alias}"),
    "API run": rpc("api", "run"),
    "API execute": rpc("api", "execute"),
    "window run": rpc("window", "run"),
    "window execute": rpc("window", "execute"),
    "another Pegboard's node.route": script(
        "node.route(address='o://inner/{source}/{tool}')", lambda site: site.outer
    ),
    "another Pegboard's run": script("inner.run(command='{pack}.{tool}()')", lambda site: site.outer),
}
ONLY_FOR = {
    "workflow by path": "service",
    "service's child": "service",
    "server's child": "server",
    "--server": "server",
    "/mcp/servers": "server",
}
CASES = [(kind, way) for kind in TARGETS for way in WAYS if ONLY_FOR.get(way, kind) == kind]


@pytest.fixture(scope="module", params=RULES)
def site(request):
    with Home() as home:
        yield Site(home, request.param)


@pytest.mark.parametrize(("kind", "way"), CASES)
def test_a_denied_tool_is_refused_and_audited_on_every_way_that_an_allowed_one_passes(site, kind, way):
    # The window is the user's own, so no default profile holds it.
    is_exempt = site.rule.startswith("profile") and way.startswith("window")
    target, is_allowed = TARGETS[kind], site.rule == "allowed" or is_exempt
    arrived, logged = site.arrivals(), len(site.audit())

    reply = WAYS[way](site, asdict(target))

    assert site.arrivals() - arrived == is_allowed, reply
    assert ("is not allowed" in reply) != is_allowed, reply
    events = [each for each in site.audit()[logged:] if each["toolId"] == target.id]
    expected = ("allowed", "ok") if is_allowed else ("denied", "NOT_AUTHORIZED")
    assert [(each["decision"], each["status"]) for each in events] == [expected]

    shown = json.loads(site.home.cli("tool", "schema", target.id, "--format", "json"))
    assert (shown["id"], shown["allowed"]) == (target.id, site.rule == "allowed")
