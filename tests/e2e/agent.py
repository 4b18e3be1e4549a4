"""An AI client: the official MCP SDK over stdio or HTTP, behind a blocking interface."""

import contextlib
import json
import re
import sys

import httpx2
import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import Implementation

from support.paths import PEGBOARD
from support.waiting import PATIENCE

BOUNDARY_LINE = r"(?:/\* |# )?<{}external-content-[0-9a-f]+>(?: \*/)?"
WRAPPED = re.compile(rf"{BOUNDARY_LINE.format('')}\n(.*)\n{BOUNDARY_LINE.format('/')}", re.DOTALL)


def whole_text(result):
    return "\n".join(block.text for block in result.content if block.type == "text")


def inner_text(result):
    """A reply's text without the boundary's tags."""
    return WRAPPED.sub(r"\1", whole_text(result))


class Agent:
    def __init__(self, home, name="agent", *, args=(), env=None, cwd=None, **client_options):
        bridge = StdioServerParameters(
            command=str(PEGBOARD),
            args=[*home.flags, *map(str, args)],
            env=home.env | (env or {}),
            cwd=cwd or home.project,
        )
        earlier = set(psutil.Process().children())
        self._connect(home, name, stdio_client(bridge, errlog=sys.__stderr__), client_options)
        (self.bridge,) = set(psutil.Process().children()) - earlier

    def _connect(self, home, name, transport, client_options):
        client = Client(
            transport,
            client_info=Implementation(name=name, version="1"),
            read_timeout_seconds=2 * PATIENCE,
            cache=None,
            **client_options,
        )
        self._open = home.cleanup.enter_context(contextlib.ExitStack())
        self._portal = self._open.enter_context(start_blocking_portal())
        self.client = self._open.enter_context(self._portal.wrap_async_context_manager(client))

    def close(self):
        self._open.close()

    def ask(self, method, *args):
        """Calls a method of the SDK's client."""
        return self._portal.call(getattr(self.client, method), *args)

    def listen(self, **wanted):
        """Opens a `subscriptions/listen`. Returns the list that its events go to, and a future to cancel."""
        events = []

        async def collect(task_status):
            async with self.client.listen(**wanted) as subscription:
                task_status.started()
                async for event in subscription:
                    events.append(event)

        future, _ = self._portal.start_task(collect)
        self._open.callback(future.cancel)
        return events, future

    def begin(self, command, on_progress=None):
        """Starts a run and returns its future. Cancelling the future cancels the request."""
        return self._portal.start_task_soon(
            self.client.call_tool, "run", {"command": command}, None, on_progress
        )

    def run(self, command):
        return self.begin(command).result()

    def text(self, command):
        result = self.run(command)
        assert not result.is_error, whole_text(result)
        return inner_text(result)

    def value(self, command):
        return json.loads(self.text(command))

    def error(self, command):
        result = self.run(command)
        assert result.is_error, whole_text(result)
        return inner_text(result)

    def error_code(self, call):
        """The code of the `ToolError` that one line of Python raises."""
        return self.text(f"try:\n    {call}\nexcept ToolError as error:\n    return error.code\n'no error'")


class HttpAgent(Agent):
    def __init__(self, home, url, token, name="agent", **client_options):
        @contextlib.asynccontextmanager
        async def transport():
            headers = {"Authorization": f"Bearer {token}"}
            async with (
                httpx2.AsyncClient(headers=headers, timeout=2 * PATIENCE, trust_env=False) as http,
                streamable_http_client(url, http_client=http) as streams,
            ):
                yield streams

        self._connect(home, name, transport(), client_options)
