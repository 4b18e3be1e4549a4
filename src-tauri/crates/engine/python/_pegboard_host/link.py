"""The pipe to the engine. Importing this takes stdin and stdout away from the user's code."""

from __future__ import annotations

import io
import itertools
import json
import os
import queue
import sys
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

Message = dict[str, Any]

#: The pack's files, its secrets and the settings. It leaves the environment, which child processes inherit.
SETUP: Message = json.loads(os.environ.pop("PEGBOARD_PACK", "{}"))

_input, _output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
for _stream in (sys.stdout, sys.stderr):
    if isinstance(_stream, io.TextIOWrapper):
        _stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)

_writing, _ids = threading.Lock(), itertools.count(1)
_waiting: dict[int, queue.SimpleQueue[Message]] = {}


class ToolError(Exception):
    """A tool's failure. One that a pack lets through reaches the script with its code."""

    def __init__(
        self, message: str, code: str = "TOOL_FAILED", details: Any = None, hint: str | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.code, self.details, self.hint = message, code, details, hint


class Call:
    def __init__(self, request_id: int) -> None:
        self.id, self.steps, self.is_cancelled = request_id, 0, False
        self.task: Any = None


calls: dict[int, Call] = {}
current_call: ContextVar[Call] = ContextVar("current_call")
#: Threads that wait for the engine's answer.
blocked_threads: set[int] = set()


def send(message: Message) -> None:
    line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
    with _writing:
        _output.write(line)
        _output.flush()


def requests() -> Iterator[Message]:
    """Ends with the pipe. Replies go to whoever waits for them."""
    for line in _input:
        message = json.loads(line)
        if "method" in message:
            yield message
        elif message.get("id") in _waiting:
            _waiting.pop(message["id"]).put(message)


def ask(params: Message) -> Any:
    """Asks the engine, for the call that is being served."""
    # A thread that the pack started has no context, but with one call in flight there is no doubt.
    in_flight = list(calls.values())
    call = current_call.get(in_flight[0] if len(in_flight) == 1 else None)
    if call is None:
        raise ToolError(
            "A pack can call tools only from one of its own tools, while that runs", "UNAVAILABLE"
        )
    request_id = next(_ids)
    reply = _waiting[request_id] = queue.SimpleQueue()
    blocked_threads.add(threading.get_ident())
    try:
        send({"id": request_id, "method": "pegboard/call", "params": {"within": call.id, **params}})
        result = reply.get().get("result")
    finally:
        blocked_threads.discard(threading.get_ident())
    if result is None:
        raise ToolError("The run that made this call has ended", "CANCELLED")
    if "failure" in result:
        raise ToolError(**result["failure"])
    return json.loads(result["json"])
