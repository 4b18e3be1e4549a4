"""Clients in every protocol revision, over stdio and HTTP."""

import json

import pytest

from agent import Agent, HttpAgent, whole_text
from fixtures.quirky import STATELESS
from http_client import HttpClient, http_address, messages, new_token
from quirky_servers import quirky
from support.paths import PEGBOARD
from support.waiting import until
from support.wire import WireClient

pytestmark = pytest.mark.parametrize("transport", ["stdio", "http"])
EXPOSURES = {
    "/mcp": ([], "run", {"command": "notes.echo(text='héllo')"}),
    "/mcp/direct": (["--expose", "direct"], "notes_echo", {"text": "héllo"}),
    "/mcp/servers/notes": (["--server", "notes"], "echo", {"text": "héllo"}),
}


@pytest.fixture(scope="module")
def config(shared_home):
    return {"servers": {"notes": quirky(shared_home, "notes")}, "http": {"listen": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def listener(agent, shared_home):
    return http_address(shared_home), new_token(shared_home, "tests")


@pytest.fixture
def wire(shared_home, listener, transport):
    def connect(path="/mcp"):
        if transport == "stdio":
            return WireClient(shared_home, PEGBOARD, *EXPOSURES[path][0])
        return HttpClient(shared_home, listener[0] + path, listener[1])

    return connect


@pytest.fixture
def sdk(shared_home, listener, transport):
    opened = []

    def connect(path, **options):
        if transport == "stdio":
            opened.append(Agent(shared_home, args=EXPOSURES[path][0], **options))
        else:
            opened.append(HttpAgent(shared_home, listener[0] + path, listener[1], **options))
        return opened[-1]

    yield connect
    for client in opened:
        client.close()


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_a_client_with_a_session_keeps_its_revision(wire, revision):
    for path, (_, tool, arguments) in EXPOSURES.items():
        client = wire(path)
        assert client.initialize(revision)["result"]["protocolVersion"] == revision
        assert client.request("ping")["result"] == {}
        assert tool in [each["name"] for each in client.request("tools/list")["result"]["tools"]]
        result = client.request("tools/call", name=tool, arguments=arguments)["result"]
        assert "héllo" in result["content"][0]["text"] and not result.get("isError")


def test_an_unknown_revision_is_answered_with_a_known_one(wire):
    assert wire().initialize("2025-01-01")["result"]["protocolVersion"] == "2025-11-25"


def test_a_batch_is_answered_in_the_revision_that_has_batches(wire, transport):
    client = wire()
    client.initialize("2025-03-26")
    batch = [{"jsonrpc": "2.0", "id": name, "method": "ping"} for name in "ab"]
    if transport == "http":
        replies = messages(client.send(batch))
    else:
        client.send_line(json.dumps(batch).encode())
        # Something that is certain to be answered, so that a dropped batch does not hang the test.
        client.send(id="end", method="tools/call", params={"name": "run", "arguments": {"command": "1"}})
        replies = []
        while '"end"' not in (line := client.stdout.readline().decode()):
            replies.append(json.loads(line))
    flat = [each for reply in replies for each in (reply if isinstance(reply, list) else [reply])]
    assert sorted(each["id"] for each in flat if "result" in each) == ["a", "b"]


@pytest.mark.parametrize(
    ("mode", "revision"), [("legacy", "2025-11-25"), ("auto", STATELESS), (STATELESS, STATELESS)]
)
def test_the_official_client(sdk, mode, revision):
    for path, (_, tool, arguments) in EXPOSURES.items():
        client = sdk(path, mode=mode)
        assert client.client.protocol_version == revision
        assert tool in [each.name for each in client.ask("list_tools").tools]
        assert "héllo" in whole_text(client.ask("call_tool", tool, arguments))


def test_a_client_with_a_session_hears_of_a_new_tool(agent, sdk, transport):
    heard = []

    async def on_message(message):
        heard.append(getattr(message, "method", None))

    client = sdk("/mcp/direct", mode="legacy", message_handler=on_message)
    client.ask("list_tools")
    agent.text(f"notes.grow(name='told_{transport}')")
    until(lambda: "notifications/tools/list_changed" in heard)
    assert f"notes_told_{transport}" in [each.name for each in client.ask("list_tools").tools]


def test_a_client_without_a_session_hears_of_a_new_pack(shared_home, config, sdk, transport):
    client, name = sdk("/mcp"), f"newcomer_{transport}"
    events, _ = client.listen(tools_list_changed=True)
    shared_home.configure(**config | {"servers": config["servers"] | {name: shared_home.probe(name)}})
    until(lambda: events)
    assert name in client.ask("list_tools").tools[0].description
