"""What Pegboard adds to a tool call, beside the same client talking straight to the same server."""

import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from support.home import Home, fixture_command
from support.paths import PEGBOARD
from support.wire import WireClient

ECHO_SERVER = fixture_command("echo_server.py")
BATCH = 100


@dataclass
class Comparison:
    """Median times in milliseconds."""

    work: str
    direct: float
    pegboard: float
    target_ratio: float | None = None


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def interleave(rounds: int, first: Callable[[], object], second: Callable[[], object]) -> tuple[float, float]:
    """Both medians. Taking turns exposes both sides to the same load, and the first tenth only warms up."""
    times = [(milliseconds(first), milliseconds(second)) for _ in range(rounds)][rounds // 10 :]
    return statistics.median(each for each, _ in times), statistics.median(each for _, each in times)


def compare_calls(rounds: int) -> list[Comparison]:
    with Home() as home:
        home.configure(servers={"bench": ECHO_SERVER})
        direct = WireClient(home, ECHO_SERVER["command"], *ECHO_SERVER["args"])
        bridge = WireClient(home, PEGBOARD)
        direct.initialize()
        bridge.initialize()

        def call_directly(times: int = 1) -> None:
            for _ in range(times):
                assert "hello" in direct.call("echo", text="hello")

        def run(code: str) -> None:
            assert "hello" in bridge.call("run", command=code)

        one = 'bench.echo(text="hello")'
        many = f"[{one} for _ in range({BATCH})][-1]"
        single = interleave(rounds, call_directly, lambda: run(one))
        batch = interleave(rounds // 20, lambda: call_directly(BATCH), lambda: run(many))
    return [Comparison("One echo call", *single, 5), Comparison(f"{BATCH} calls in one run", *batch, 3)]


def time_start(through_pegboard: bool) -> tuple[float, float]:
    """Milliseconds from spawning, with no engine running, to `initialize` answered and to a first result."""
    with Home() as home:
        home.configure(servers={"bench": ECHO_SERVER})
        command = [PEGBOARD] if through_pegboard else [ECHO_SERVER["command"], *ECHO_SERVER["args"]]
        start = time.perf_counter()
        client = WireClient(home, *command)
        client.initialize()
        initialized = time.perf_counter()
        if through_pegboard:
            client.call("run", command='bench.echo(text="hello")')
        else:
            client.call("echo", text="hello")
        return (initialized - start) * 1000, (time.perf_counter() - start) * 1000


def compare_starts(rounds: int) -> list[Comparison]:
    direct, pegboard = zip(*[(time_start(False), time_start(True)) for _ in range(rounds)], strict=True)
    return [
        Comparison(work, *(statistics.median(each[index] for each in side) for side in (direct, pegboard)))
        for index, work in enumerate(["Spawn to initialize", "Spawn to first result"])
    ]


def memory_mib(clients: int) -> float:
    """The PSS of the bridges, the engine and its workers, once each client has made a call."""
    with Home() as home:
        home.configure(servers={"bench": ECHO_SERVER})
        bridges = [WireClient(home, PEGBOARD) for _ in range(clients)]
        for bridge in bridges:
            bridge.initialize()
            bridge.call("run", command='bench.echo(text="hello")')
        processes = {*home.engine_processes(), *(psutil.Process(bridge.process.pid) for bridge in bridges)}
        ours = [process for process in processes if process.name().startswith("pegboard")]
        return float(sum(process.memory_full_info().pss for process in ours)) / 2**20


def slowest_reload(saves: int) -> float:
    """The longest time, in milliseconds, from saving the config until a client sees the change."""
    with Home() as home:
        home.configure()
        bridge = WireClient(home, PEGBOARD)
        bridge.initialize()

        def save_and_see() -> None:
            alias = f"saved_{time.monotonic_ns()}"
            home.configure(alias={alias: "ot.version"})
            while alias not in bridge.call("run", command="ot.aliases()"):
                time.sleep(0.005)

        return max(milliseconds(save_and_see) for _ in range(saves))


def main(rounds: int = 3000, starts: int = 15, saves: int = 20) -> None:
    print(f"{'Median of':<24}{'Direct':>12}{'Pegboard':>12}{'Ratio':>9}{'Target':>9}")
    for row in compare_calls(rounds) + compare_starts(starts):
        times = f"{row.direct:>9.3f} ms{row.pegboard:>9.3f} ms"
        target = f"{row.target_ratio:>8.0f}x" if row.target_ratio else ""
        print(f"{row.work:<24}{times}{row.pegboard / row.direct:>8.1f}x{target}")
    print(f"\nSlowest of {saves} config saves to apply: {slowest_reload(saves):.0f} ms (target 500 ms)")
    if sys.platform == "linux":
        print(f"Memory (PSS): {memory_mib(1):.1f} MiB with one client, {memory_mib(5):.1f} MiB with five")


if __name__ == "__main__":
    main()
