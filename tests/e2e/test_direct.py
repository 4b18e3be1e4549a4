"""`--expose direct` and `--server`, and resources and prompts from code."""

import json
import re

import pytest
from mcp import MCPError
from mcp.types import PromptReference, ResourceTemplateReference

from agent import Agent, whole_text
from fixtures.quirky import TOOL_NAMES
from helpers import calls, query, tool
from quirky_servers import quirky, received
from support.waiting import until

pytestmark = pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")
AWKWARD_NAMES = ["a.b", "a/b", "a_b", "a b", "größe", "x" * 100, "x" * 101, "two_y"]
DIRECT = ["--expose", "direct"]


@pytest.fixture(scope="module")
def config(shared_home):
    servers = {
        "old": quirky(shared_home, "old"),
        "new": quirky(shared_home, "new", "stateless"),
        "names": shared_home.catalog("names", [tool(name) for name in [*AWKWARD_NAMES, "delete_all"]]),
        "names_two": shared_home.catalog("names_two", [tool("y")]),
        "probe": shared_home.probe(),
        "off": shared_home.probe("off", enabled=False),
        "missing": {"command": "no-such-program"},
    }
    return {"servers": servers, "policy": {"deny": ["names:delete_*"]}}


@pytest.fixture(scope="module", params=["legacy", "auto"])
def mode(request, agent):
    return request.param


@pytest.fixture(scope="module")
def direct(shared_home, mode):
    return Agent(shared_home, f"direct-{mode}", args=DIRECT, mode=mode)


def test_names_are_valid_distinct_and_lead_to_their_tools(direct):
    names = [each.name for each in direct.ask("list_tools").tools]
    assert len(set(names)) == len(names) and all(
        re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in names
    )
    assert {"names_a_b", "probe_echo"} <= set(names) and not {"run", "off_echo"} & set(names)
    replies = [direct.ask("call_tool", name) for name in names if name.startswith("names_")]
    assert sorted(json.loads(whole_text(reply))["tool"] for reply in replies) == sorted([*AWKWARD_NAMES, "y"])


@pytest.mark.parametrize(
    ("flags", "name"),
    [(DIRECT, "names_delete_all"), (["--server", "names"], "delete_all")],
    ids=["all", "one"],
)
def test_the_policy_holds(agent, shared_home, flags, name):
    client = Agent(shared_home, args=flags)
    assert name not in [each.name for each in client.ask("list_tools").tools]
    assert client.ask("call_tool", name).is_error
    assert "delete_all" not in calls(shared_home, "names")


def test_results_and_errors_pass_as_they_are(direct):
    image = {"type": "image", "data": "AAEC", "mimeType": "image/png"}
    result = {"content": [image], "structuredContent": {"a": 1}, "isError": True}
    passed = direct.ask("call_tool", "probe_reply", {"result": result})
    assert result.items() <= passed.model_dump(by_alias=True, exclude_none=True).items()
    with pytest.raises(MCPError, match="not today"):
        direct.ask("call_tool", "probe_refuse", {"message": "not today"})
    with pytest.raises(MCPError, match="absent"):
        direct.ask("call_tool", "absent")


def test_calls_are_recorded(direct, shared_home, mode):
    direct.ask("call_tool", "probe_pid")
    statement = (
        "SELECT 1 FROM runs JOIN calls ON runs.id = run_id WHERE runs.client = ? AND tool = 'probe.pid'"
    )
    until(lambda: query(shared_home.data_dir() / "pegboard.db", statement, f"direct-{mode}"))


def test_resources(direct):
    assert "note://first" in [each.uri for each in direct.ask("list_resources").resources]
    assert direct.ask("list_resource_templates").resource_templates[0].uri_template == "note://{name}"
    assert direct.ask("read_resource", "note://any").contents[0].text == "text of note://any"
    with pytest.raises(MCPError, match="No such note"):
        direct.ask("read_resource", "other://any")


@pytest.mark.parametrize("server", ["old", "new"])
def test_prompts_and_completions(direct, server):
    name, argument = f"{server}_greet", {"name": "who", "value": "y"}
    assert name in [each.name for each in direct.ask("list_prompts").prompts]
    assert direct.ask("get_prompt", name, {"who": "you"}).messages[0].content.text == "greet you"
    assert direct.ask("complete", PromptReference(name=name), argument).completion.values == ["greet y"]
    template = ResourceTemplateReference(uri="note://{name}")
    assert direct.ask("complete", template, argument).completion.values == ["note://{name} y"]


@pytest.mark.parametrize("server", ["old", "new"])
def test_progress_and_logs_at_the_clients_level(shared_home, mode, server):
    logs, steps = [], []

    async def on_log(params):
        logs.append(params.data)

    async def on_progress(progress, total, _):
        steps.append((progress, total))

    client = Agent(shared_home, args=DIRECT, mode=mode, logging_callback=on_log, log_level="warning")
    if mode == "legacy":
        client.ask("set_logging_level", "warning")
    client.ask("call_tool", f"{server}_report", {}, None, on_progress)
    until(lambda: logs and steps)
    assert (logs, steps) == (["error"], [(1, 2)])
    client.close()


def is_followed(home, server, uri):
    method = "resources/subscribe" if server == "old" else "subscriptions/listen"
    return uri in str(received(home, server, method))


def announce(agent, server, kind, **params):
    agent.text(f"{server}.announce(kind={kind!r}, params={params!r})")


@pytest.mark.parametrize("server", ["old", "new"])
def test_changes_reach_a_client_with_a_session(agent, shared_home, server):
    heard, uri = [], f"note://session-{server}"

    async def on_message(message):
        heard.append(getattr(message.params, "uri", message.method))

    client = Agent(shared_home, args=["--server", server], mode="legacy", message_handler=on_message)
    client.ask("subscribe_resource", uri)
    until(lambda: is_followed(shared_home, server, uri))
    for updated in ("note://unfollowed", f"{uri}-sibling", uri):
        announce(agent, server, "resources/updated", uri=updated)
    announce(agent, server, "prompts/list_changed")
    until(lambda: "notifications/prompts/list_changed" in heard)
    assert heard == [uri, "notifications/prompts/list_changed"]
    client.close()
    if server == "old":
        until(lambda: {"uri": uri} in received(shared_home, server, "resources/unsubscribe"))


@pytest.mark.parametrize("server", ["old", "new"])
def test_updates_reach_a_client_without_a_session(agent, shared_home, server):
    client, uri = Agent(shared_home, args=["--server", server]), f"note://listen-{server}"
    events, _ = client.listen(resource_subscriptions=[uri])
    until(lambda: is_followed(shared_home, server, uri))
    announce(agent, server, "resources/updated", uri=uri)
    assert until(lambda: events)[0].uri == uri
    client.close()


def test_ending_one_listen_leaves_another_for_the_same_resource(agent, shared_home):
    client, uri = Agent(shared_home, args=["--server", "old"]), "note://twice"
    (_, first), (events, _) = (client.listen(resource_subscriptions=[uri]) for _ in range(2))
    until(lambda: is_followed(shared_home, "old", uri))
    first.cancel()
    for _ in range(3):
        client.ask("list_resources")
    announce(agent, "old", "resources/updated", uri=uri)
    until(lambda: events, 10)


def test_one_server_keeps_its_own_names(shared_home, mode):
    client = Agent(shared_home, args=["--server", "old"], mode=mode)
    assert sorted(each.name for each in client.ask("list_tools").tools) == sorted(TOOL_NAMES)
    assert client.ask("get_prompt", "greet", {"who": "you"}).messages[0].content.text == "greet you"
    with pytest.raises(MCPError):
        client.ask("call_tool", "probe_pid")


def test_one_server_that_is_down_or_absent_says_why(agent, shared_home):
    assert "no-such-program" in whole_text(
        Agent(shared_home, args=["--server", "missing"]).ask("call_tool", "x")
    )
    refused = shared_home.attempt("--server", "absent")
    assert refused.returncode != 0 and "absent" in refused.stderr


@pytest.mark.parametrize("server", ["old", "new"])
def test_resources_and_prompts_from_code(agent, server):
    assert agent.text(f"ot.resource('{server}', 'note://a')") == "text of note://a"
    assert agent.value(f"ot.resource('{server}', 'note://binary')")["blob"] == "AAEC"
    assert agent.value(f"ot.prompt('{server}', 'greet', {{'who': 7}})") == [
        {"role": "user", "content": "greet 7"}
    ]
    assert "No such note" in agent.error(f"ot.resource('{server}', 'other://a')")


def test_code_reads_nothing_from_a_server_that_is_off_or_absent(agent):
    assert agent.error_code("ot.resource('off', 'note://a')") == "UNAVAILABLE"
    assert agent.error_code("ot.prompt('absent', 'greet')") == "NOT_FOUND"
