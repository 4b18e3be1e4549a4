"""Many clients call many servers while processes are killed. Exits with 1 if a promise was broken."""

import argparse
import contextlib
import sqlite3
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from chaos import SERVERS, Chaos
from load import Client
from support.home import Home
from support.waiting import is_alive, until

CLIENTS = 50
# At these shares of the calls. The last engine lives long enough for a leak to show.
ENGINE_KILLS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
# The servers' logs and the allocator's spare pages fill with use.
MEMORY_ALLOWANCE_MIB = 20
MOST_SECONDS = 900

Check = tuple[str, object, bool]


@dataclass
class Footprint:
    memory_mib: float
    descriptors: int
    processes: int

    @staticmethod
    def at_rest(home: Home) -> "Footprint":
        """With no client, and every server up."""
        home.cli(
            "run",
            "-",
            stdin="\n".join(f"{name}.write(entry='rest-{time.monotonic_ns()}')" for name in SERVERS),
        )
        time.sleep(5)
        engine, *children = home.engine_processes()
        time.sleep(0.5)
        # Without the pages of files, whose number only says how much of the program has run.
        memory = engine.memory_info()
        return Footprint((memory.rss - memory.shared) / 2**20, engine.num_fds(), 1 + len(children))


def hang_up(clients: list[Client]) -> None:
    for client in clients:
        client.wire.process.kill()


def storm(clients: list[Client], chaos: Chaos, calls: int) -> None:
    over, kills = threading.Event(), list(ENGINE_KILLS)
    deadline = time.monotonic() + MOST_SECONDS
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.run_until, over.is_set) for client in clients]
        try:
            while (share := sum(len(client.tally.acknowledged) for client in clients) / calls) < 1:
                if time.monotonic() > deadline or any(each.done() for each in running):
                    break
                if kills and share > kills[0]:
                    kills.pop(0)
                    chaos.kill_engine()
                for act in (chaos.kill_server, chaos.kill_server, chaos.rewrite_config):
                    act()
                    time.sleep(0.2)
        finally:
            over.set()
            # A client that is never answered ends with an error, and not in a hang.
            watchdog = threading.Timer(120, hang_up, [clients])
            watchdog.start()
            try:
                for each in running:
                    each.result()
            finally:
                watchdog.cancel()
    chaos.restore_config()


def check_replies(clients: list[Client], chaos: Chaos, calls: int) -> list[Check]:
    written = Counter(chaos.ledger.read_text().split())
    acknowledged = [entry for client in clients for entry in client.tally.acknowledged]
    handles = sum(len(client.tally.handles) for client in clients)
    faults = {
        "Replies with another caller's data": [
            text for client in clients for text in client.tally.misdelivered
        ],
        "Writes that a server saw twice": [entry for entry, times in written.items() if times > 1],
        "Answered writes that no server saw": [entry for entry in acknowledged if entry not in written],
        f"Handles lost, of {handles:,}": [handle for client in clients for handle in client.lost_handles()],
    }
    answered = ("Calls answered", f"{len(acknowledged):,}", len(acknowledged) >= calls)
    return [
        answered,
        *(
            (what, f"{len(found)}, such as {found[0]!r}" if found else 0, not found)
            for what, found in faults.items()
        ),
    ]


def check_footprint(before: Footprint, after: Footprint) -> list[Check]:
    memory = f"{before.memory_mib:.0f} MiB, then {after.memory_mib:.0f}"
    return [
        (
            f"Engine's memory, {MEMORY_ALLOWANCE_MIB} MiB more at most",
            memory,
            after.memory_mib - before.memory_mib <= MEMORY_ALLOWANCE_MIB,
        ),
        (
            "Its file descriptors",
            f"{before.descriptors}, then {after.descriptors}",
            after.descriptors <= before.descriptors,
        ),
        ("Its processes", f"{before.processes}, then {after.processes}", after.processes <= before.processes),
    ]


def check_remains(home: Home, chaos: Chaos) -> list[Check]:
    database = home.data_dir() / "pegboard.db"
    home.cli("stop")
    with contextlib.suppress(TimeoutError):
        until(lambda: not any(map(is_alive, chaos.seen)), 15)
    left = sum(map(is_alive, chaos.seen))
    with contextlib.closing(sqlite3.connect(database)) as connection:
        found = [
            row[0]
            for check in ("integrity", "foreign_key")
            for row in connection.execute(f"PRAGMA {check}_check")
        ]
    return [
        (f"Processes left after `stop`, of {len(chaos.seen):,}", left, not left),
        ("SQLite's integrity and foreign key checks", ", ".join(found), found == ["ok"]),
    ]


def stress(calls: int, seed: int) -> bool:
    with Home() as home:
        chaos, began = Chaos(home, seed), time.monotonic()
        before = Footprint.at_rest(home)
        clients = [Client(home, number, SERVERS, seed) for number in range(CLIENTS)]
        storm(clients, chaos, calls)
        checks = check_replies(clients, chaos, calls)
        for client in clients:
            client.leave()
        checks += check_footprint(before, Footprint.at_rest(home)) + check_remains(home, chaos)

    print(f"{CLIENTS} clients, {len(SERVERS)} servers, seed {seed}, {time.monotonic() - began:.0f} s.")
    print(", ".join(f"{what}: {count}" for what, count in sorted(chaos.done.items())))
    print("\n| Check | Found | Result |\n|---|---|---|")
    for what, found, holds in checks:
        print(f"| {what} | {found} | {'met' if holds else '**missed**'} |")
    print("\nRuns that a kill made fail, by what the client was told:")
    for cause, count in sum((client.tally.failures for client in clients), Counter[str]()).most_common():
        print(f"{count:>6}  {cause}")
    return all(holds for _, _, holds in checks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("scripts/stress", description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    sys.exit(0 if stress(max(options.calls, 1), options.seed) else 1)
