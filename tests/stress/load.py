"""Clients that make writes, each with a text of its own, and check every reply against what they sent."""

import json
import random
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from support.home import Home
from support.paths import PEGBOARD
from support.wire import WireClient

ENTRY = re.compile(r"\bs\d+:c\d+-\d+")
MOST_CALLS_IN_A_RUN = 9
STORED_SHARE = 0.05
# Enough to be stored under the default `output.max_inline_size`.
STORED_COPIES = 600


@dataclass
class Tally:
    acknowledged: list[str] = field(default_factory=list)
    misdelivered: list[str] = field(default_factory=list)
    # The text that each handle must hold.
    handles: dict[str, str] = field(default_factory=dict)
    failures: Counter[str] = field(default_factory=Counter)


class Client:
    def __init__(self, home: Home, number: int, servers: list[str], seed: int) -> None:
        self.wire, self.tally = WireClient(home, PEGBOARD), Tally()
        self._name, self._servers, self._pick = f"c{number}", servers, random.Random(f"{seed} {number}")
        self._written = 0
        self.wire.initialize()

    def _next_entry(self) -> tuple[str, str]:
        self._written += 1
        return self._pick.choice(self._servers), f"{self._name}-{self._written}"

    def _script(self, entries: list[tuple[str, str]]) -> str:
        if self._pick.random() < 0.2:
            calls = [(f"{server}.write", {"entry": entry}) for server, entry in entries]
            raising = "for line in lines:\n    if isinstance(line, Exception): raise line"
            return f"lines = ot.parallel(calls={calls!r})\n{raising}"
        return f"lines = [{', '.join(f'{server}.write(entry={entry!r})' for server, entry in entries)}]"

    def run_once(self) -> None:
        entries = [self._next_entry() for _ in range(self._pick.randint(1, MOST_CALLS_IN_A_RUN))]
        expected = [f"{server}:{entry}" for server, entry in entries]
        copies = STORED_COPIES if self._pick.random() < STORED_SHARE else 1
        command = f"{self._script(entries)}\n(' '.join(lines) + '\\n') * {copies}"
        result = self.wire.request("tools/call", name="run", arguments={"command": command})["result"]
        text = result["content"][0]["text"]
        if result.get("isError"):
            self.tally.failures[cause_of(text)] += 1
            if set(ENTRY.findall(text)) - set(expected):
                self.tally.misdelivered.append(text)
            time.sleep(0.02)
            return
        self.tally.acknowledged += expected
        if copies > 1:
            self.tally.handles[re.findall(r'"handle":"(\w+)"', text)[0]] = " ".join(expected) + "\n"
        elif ENTRY.findall(text) != expected:
            self.tally.misdelivered.append(text)

    def run_until(self, is_over: Callable[[], bool]) -> None:
        while not is_over():
            self.run_once()

    def lost_handles(self) -> list[str]:
        def holds(handle: str, line: str) -> bool:
            command = f"ot.load(handle={handle!r}) == {line!r} * {STORED_COPIES} and 'who' + 'le'"
            return "whole" in json.dumps(
                self.wire.request("tools/call", name="run", arguments={"command": command})
            )

        return [handle for handle, line in self.tally.handles.items() if not holds(handle, line)]

    def leave(self) -> None:
        self.wire.stdin.close()
        self.wire.process.wait(60)


def cause_of(reply: str) -> str:
    """The start of an error, without what differs from one run to the next."""
    line = next(line for line in reply.splitlines() if "external-content" not in line)
    return re.sub(r"\d+", "N", line)[:100]
