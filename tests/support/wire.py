"""A bare JSON-RPC client, for timing and for messages that no SDK would send."""

import json
import subprocess
from typing import IO, cast

from support.home import Home, Json


class WireClient:
    def __init__(self, home: Home, *command: object, stderr: int | None = None) -> None:
        self.process = home.spawn(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr)
        self.stdin = cast(IO[bytes], self.process.stdin)
        self.stdout = cast(IO[bytes], self.process.stdout)
        self._last_id = 0

    def send_line(self, line: bytes) -> None:
        self.stdin.write(line + b"\n")
        self.stdin.flush()

    def send(self, **message: object) -> None:
        self.send_line(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def reply_to(self, request_id: object) -> Json:
        while line := self.stdout.readline():
            message: Json = json.loads(line)
            if "method" not in message and message.get("id") == request_id:
                return message
            if "method" in message and "id" in message:
                self.on_request(message)
        raise EOFError("The server closed its output")

    def on_request(self, request: Json) -> None:
        self.send(id=request["id"], error={"code": -32601, "message": "Method not found"})

    def request(self, method: str, **params: object) -> Json:
        self._last_id += 1
        self.send(id=self._last_id, method=method, params=params)
        return self.reply_to(self._last_id)

    def initialize(self, version: str = "2025-11-25", capabilities: Json | None = None) -> Json:
        about = {"name": "wire", "version": "1"}
        reply = self.request(
            "initialize", protocolVersion=version, capabilities=capabilities or {}, clientInfo=about
        )
        self.send(method="notifications/initialized")
        return reply

    def call(self, tool: str, **arguments: object) -> str:
        """The text of a call that must succeed."""
        reply = self.request("tools/call", name=tool, arguments=arguments)
        if "result" not in reply or reply["result"].get("isError"):
            raise AssertionError(f"{tool} failed: {reply}")
        return str(reply["result"]["content"][0]["text"])
