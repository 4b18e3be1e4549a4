"""The audit log: one event for each decision."""

from datetime import UTC, datetime, timedelta

import pytest
from mcp.types import ElicitResult

from agent import Agent
from desk import Desk
from helpers import Gate, audit, query
from support.waiting import until

SECRET = "s3cret-value-41"


@pytest.fixture(scope="module")
def config(shared_home):
    shared_home.write("secrets.yaml", {"API_KEY": SECRET})
    return {
        "servers": {"probe": shared_home.probe(), "off": shared_home.probe("off", enabled=False)},
        "services": {"desk": Desk(shared_home).entry()},
        "tools": {"util": {"enabled": False}},
        "alias": {"ask_off": "off.pid"},
        "profiles": {"narrow": {"allow": ["probe:echo", "ot:*"]}},
        "policy": {"deny": ["probe:crash"], "approval_required": ["probe:pid"], "approval_timeout": 0.2},
        "stats": {"enabled": False},
    }


@pytest.fixture
def news(agent, shared_home):
    """Gives the events since the test began."""
    before = len(audit(shared_home, "--limit", 10_000))
    return lambda: audit(shared_home, "--limit", 10_000)[before:]


def brief(events):
    return [(each["toolId"], each["decision"], each["status"]) for each in events]


def test_an_event_says_who_what_when_and_why(shared_home, news):
    began = datetime.now(UTC) - timedelta(milliseconds=2)
    Agent(shared_home, "editor", args=["--profile", "narrow"]).error("probe.echo(text='x')\nprobe.pid()")
    allowed, denied = news()
    common = {"client": "editor", "profile": "narrow", "statusCode": None}
    assert (
        common | {"toolId": "probe:echo", "tool": "probe.echo", "reason": None}
    ).items() <= allowed.items()
    assert common.items() <= denied.items() and "profiles.narrow.allow" in denied["reason"]
    times = [datetime.fromisoformat(each["time"]) for each in (allowed, denied)]
    assert began <= times[0] <= times[1] <= datetime.now(UTC) and allowed["latencyMs"] > 0


@pytest.mark.parametrize(
    ("code", "event"),
    [
        ("ot.version()", ("ot:version", "allowed", "ok")),
        ("ot.call(name='probe.echo', args={'text': 'x'})", ("probe:echo", "allowed", "ok")),
        ("probe.echo()", ("probe:echo", "allowed", "MISSING_PARAMETERS")),
        ("probe.refuse(message='no')", ("probe:refuse", "allowed", "TOOL_FAILED")),
        ("probe.crash()", ("probe:crash", "denied", "NOT_AUTHORIZED")),
        ("probe.pid()", ("probe:pid", "denied", "NOT_AUTHORIZED")),
        ("off.pid()", ("off:pid", "denied", "UNAVAILABLE")),
        ("ask_off()", ("off:pid", "denied", "UNAVAILABLE")),
        ("ot.call(name='o://util/think')", ("util:think", "denied", "UNAVAILABLE")),
    ],
)
def test_each_outcome_is_one_event_even_with_statistics_off(agent, news, code, event):
    agent.run(code)
    assert brief(news()) == [event]


@pytest.mark.parametrize(
    ("words", "event"),
    [
        (["off:pid"], ("off:pid", "denied", "UNAVAILABLE")),
        (["probe:crash", "--dry-run"], ("probe:crash", "denied", "NOT_AUTHORIZED")),
        (["probe:crash", "stray", "words"], ("probe:crash", "denied", "NOT_AUTHORIZED")),
    ],
    ids=str,
)
def test_a_refused_command_is_an_event(shared_home, news, words, event):
    assert shared_home.attempt("call", *words).returncode == 1
    assert brief(news()) == [event]


@pytest.mark.parametrize(
    "call", ["ot.server(enable='off')", "ot.resource(server='off', uri='x://y')", "ot.load(handle={!r})"]
)
def test_what_a_profile_refuses_inside_an_ot_function_is_a_denial(agent, shared_home, news, call):
    handle = agent.value("'x\\n' * 9000")["handle"]
    assert (
        Agent(shared_home, args=["--profile", "narrow"]).error_code(call.format(handle)) == "NOT_AUTHORIZED"
    )
    assert [each["decision"] for each in news() if "profile" in (each["reason"] or "")] == ["denied"]


def test_a_services_event_has_its_id_and_http_status(agent, news):
    agent.error("helpdesk.get_ticket(id='1')\nhelpdesk.get_ticket(id='absent')")
    seen = [(each["toolId"], each["tool"], each["statusCode"]) for each in news()]
    assert seen == [("desk:getTicket", "helpdesk.get_ticket", status) for status in (200, 404)]


def test_an_approval_is_an_event_with_its_rule(home):
    async def allow(*_):
        return ElicitResult(action="accept", content={"decision": "once"})

    home.configure(servers={"probe": home.probe()}, policy={"approval_required": ["probe:pid"]})
    Agent(home, elicitation_callback=allow).text("probe.pid()")
    (event,) = audit(home)
    assert event["decision"] == "approved" and "policy.approval_required" in event["reason"]


def test_a_cancelled_call_is_an_event(agent, shared_home, news):
    gate = Gate(shared_home)
    running = agent.begin(gate.call)
    gate.reached()
    running.cancel()
    assert brief(until(news)) == [("probe:wait_for", "allowed", "CANCELLED")]


def test_an_event_holds_no_argument_and_no_secret(agent, news):
    agent.run(f"probe.echo(text='private words')\not.call(name='off.{SECRET}')")
    assert len(news()) == 2 and "private words" not in str(news()) and SECRET not in str(news())


def test_the_table_shows_a_clients_name_as_text(shared_home, news):
    Agent(shared_home, "odd\x1b[8m\nname").error("probe.crash()")
    header, *rows = shared_home.cli("audit", "--limit", 1).splitlines()
    assert header.split() == ["TIME", "CLIENT", "PROFILE", "TOOL", "DECISION", "STATUS", "MS", "REASON"]
    assert len(rows) == 1 and "probe:crash" in rows[0] and "\x1b" not in rows[0]


def test_filters_restarts_and_expiry(home):
    home.configure(servers={"probe": home.probe()}, profiles={"narrow": {"allow": ["probe:echo"]}})
    agent = Agent(home, "editor", args=["--profile", "narrow"])
    home.cli("run", "probe.pid()")
    agent.error("probe.echo(text='x')\nprobe.getenv(name='x')")
    assert [each["toolId"] for each in agent.value("ot.audit()")] == ["probe:echo", "probe:getenv"]
    agent.close()
    home.cli("stop")

    def tools(*flags):
        return [each["toolId"].split(":")[1] for each in audit(home, *flags)]

    assert tools() == ["pid", "echo", "getenv", "audit"]
    assert tools("--limit", 2) == ["getenv", "audit"]
    assert tools("--tool", "PROBE.", "--profile", "narrow") == ["echo", "getenv"]
    assert (tools("--decision", "denied"), tools("--client", "cli")) == (["getenv"], ["pid"])

    database = home.data_dir() / "pegboard.db"
    home.cli("stop")
    query(database, "UPDATE audit SET started_at = started_at - 31 * 86400000 WHERE tool_id != 'probe:echo'")
    until(lambda: tools() == ["echo"])


def test_no_event_of_a_burst_is_lost(home):
    home.configure(policy={"deny": ["util:think"]})
    home.cli("run", "len(ot.parallel(calls=[('util.think', {})] * 9000))")
    assert len(audit(home, "--decision", "denied", "--limit", 10_000)) == 9000


@pytest.mark.parametrize("is_error", [True, False])
def test_a_direct_call_counts_as_its_result_says(shared_home, news, is_error):
    result = {"content": [], "structuredContent": {"isError": True}, "isError": is_error}
    direct = Agent(shared_home, args=["--expose", "direct"])
    assert direct.ask("call_tool", "probe_reply", {"result": result}).is_error == is_error
    assert brief(news()) == [("probe:reply", "allowed", "TOOL_FAILED" if is_error else "ok")]


@pytest.mark.parametrize("flag", ["--profile", "--agent-profile"])
def test_call_takes_a_profile_after_the_tool(shared_home, news, flag):
    assert shared_home.attempt("call", "probe.getenv", "--name", "A", flag, "narrow").returncode == 1
    assert brief(news()) == [("probe:getenv", "denied", "NOT_AUTHORIZED")]
