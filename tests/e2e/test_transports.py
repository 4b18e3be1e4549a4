"""Servers built on the official TypeScript and Python SDKs, over each transport."""

import json
import sys

import pytest
from mcp.types import ElicitResult

from agent import Agent, inner_text
from real_servers import EVERYTHING, everything_over_http, sdk_server_over_http
from support.paths import FIXTURES
from support.waiting import until

TRANSPORTS = ["stdio", "http", "sse", "fallback"]
pytestmark = pytest.mark.parametrize("transport", TRANSPORTS)


@pytest.fixture(scope="module")
def config(shared_home):
    sdk_sse = sdk_server_over_http(shared_home, "sse")
    servers = {
        "everything_stdio": {"command": EVERYTHING},
        "everything_http": {"url": everything_over_http(shared_home)},
        "everything_sse": {"url": everything_over_http(shared_home, "sse"), "type": "sse"},
        "everything_fallback": {"url": everything_over_http(shared_home, "sse")},
        "sdk_stdio": {"command": sys.executable, "args": [str(FIXTURES / "sdk_server.py"), "stdio"]},
        "sdk_http": {"url": sdk_server_over_http(shared_home)},
        "sdk_sse": {"url": sdk_sse, "type": "sse"},
        "sdk_fallback": {"url": sdk_sse},
    }
    return {"servers": servers}


@pytest.fixture(scope="module")
def willing(agent, shared_home):
    async def answer(*_):
        return ElicitResult(action="accept", content={"name": "from the client"})

    return Agent(shared_home, "willing", elicitation_callback=answer)


def with_progress(agent, command):
    steps = []

    async def on_progress(progress, *_):
        steps.append(progress)

    text = inner_text(agent.begin(command, on_progress).result())
    assert steps, text
    return text


def test_server_everything(agent, transport):
    name = f"everything_{transport}"
    assert agent.text(f"{name}.echo(message='héllo')") == "Echo: héllo"
    with_progress(agent, f"{name}.trigger_long_running_operation(duration=0.2, steps=2)")
    assert "Resource 1" in agent.text(f"ot.resource(server='{name}', uri='demo://resource/dynamic/text/1')")
    (message,) = agent.value(f"ot.prompt(server='{name}', name='args-prompt', args={{'city': 'Oslo'}})")
    assert "Oslo" in message["content"]


def test_server_everything_asks_the_client(willing, transport):
    until(lambda: willing.value(f"ot.tools(pattern='everything_{transport}.trigger_elicitation_request')"))
    assert "from the client" in willing.text(f"everything_{transport}.trigger_elicitation_request()")


def test_a_server_on_the_python_sdk(agent, transport):
    name = f"sdk_{transport}"
    assert json.loads(with_progress(agent, f"{name}.add(a=40, b=2)")) == {"sum": 42}
    assert agent.text(f"ot.resource('{name}', 'note://a')") == "note a"
    assert agent.value(f"ot.prompt('{name}', 'greet', {{'who': 'you'}})") == [
        {"role": "user", "content": "Hello, you"}
    ]
    agent.text(f"{name}.grow()")
    until(lambda: agent.value(f"ot.tools(pattern='{name}.grown')"))
