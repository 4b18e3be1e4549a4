"""One bare client in front of the same servers: straight, or through Pegboard, OneTool or FastMCP's proxy."""

import itertools
import json
import re
import subprocess
import time
from collections.abc import Iterable, Sequence

import psutil

from support.home import Home, Json, fixture_command
from support.paths import CACHE, PEGBOARD
from support.waiting import until
from support.wire import WireClient

PEERS = CACHE / "peers"
ECHO = {"bench": fixture_command("echo_server.py")}
MIB = 2**20
_CALL_NUMBERS = itertools.count()
# The peers would otherwise call their makers.
OFFLINE = {"DO_NOT_TRACK": "1", "FASTMCP_CHECK_FOR_UPDATES": "off"}
FASTMCP_PROXY = """
import json, sys
from fastmcp.server import create_proxy
create_proxy({"mcpServers": json.loads(sys.argv[1])}).run(show_banner=False)
"""


def command_of(home: Home, name: str, servers: Json) -> list[object]:
    if name == "Direct":
        (server,) = servers.values()
        return [server["command"], *server.get("args", [])]
    if name == "FastMCP":
        return [PEERS / "fastmcp/bin/python", "-c", FASTMCP_PROXY, json.dumps(servers)]
    if name == "OneTool":
        typed = {key: {"type": "stdio", **server} for key, server in servers.items()}
        config = {"version": 2, "telemetry": {"enabled": False}, "servers": typed}
        return [PEERS / "onetool/bin/onetool", "--config", home.write("onetool/onetool.yaml", config)]
    if not home.config.exists():
        home.configure(servers=servers)
    return [PEGBOARD]


class Contender:
    def __init__(
        self,
        home: Home,
        name: str,
        servers: Json = ECHO,
        flags: Sequence[str] = (),
        command: Sequence[object] = (),
    ) -> None:
        self.home, self.name = home, name
        home.env |= OFFLINE
        command = command or command_of(home, name, servers)
        self.spawned_at = time.perf_counter()
        self.client = WireClient(home, *command, *flags, stderr=subprocess.DEVNULL)
        self.instructions: str = self.client.initialize()["result"].get("instructions", "")

    def run(self, code: str, expected: str = "") -> str:
        text = self.client.call("run", command=code)
        if expected not in text:
            raise AssertionError(f"{self.name} answered {code} with {text[:500]}")
        return text

    def until_it_answers(self, code: str, expected: str, patience: float = 60) -> None:
        """OneTool fails a call to a server that is still starting."""
        until(
            lambda: (
                expected in str(self.client.request("tools/call", name="run", arguments={"command": code}))
            ),
            patience,
        )

    def echo(self) -> None:
        # No two calls are alike, so that nothing is gained by remembering a script.
        text = f"hello {next(_CALL_NUMBERS)}"
        if self.name in ("Pegboard", "OneTool"):
            self.run(f'bench.echo(text="{text}")', text)
        else:
            assert self.client.call("echo", text=text) == text

    def first_echo(self) -> "Contender":
        if self.name == "OneTool":
            self.until_it_answers('bench.echo(text="hel" + "lo")', "hello")
        else:
            self.echo()
        return self

    def store(self, code: str) -> str:
        """The handle of a result that is too large to send."""
        (handle,) = re.findall(r'"handle":"(\w+)"', self.run(code, '"handle"'))
        return str(handle)

    def own_processes(self) -> set[psutil.Process]:
        """Without the servers."""
        front = {psutil.Process(self.client.process.pid)}
        behind = self.home.engine_processes() if self.name == "Pegboard" else []
        return front | {process for process in behind if process.name().startswith("pegboard")}


def pss_mib(contenders: Iterable[Contender]) -> float:
    processes = {process for contender in contenders for process in contender.own_processes()}
    return float(sum(process.memory_full_info().pss for process in processes)) / MIB
