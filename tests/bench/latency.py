"""The time of a call, of a start and of a reload."""

import statistics
import time
from collections.abc import Iterator
from functools import partial

from contenders import ECHO, Contender, command_of
from support.home import Home
from support.paths import FULL_ONETOOL
from table import COLUMNS, Row, interleave, milliseconds

BATCH = 100


def calls() -> Iterator[Row]:
    with Home() as home:
        every = {name: Contender(home, name).first_echo() for name in COLUMNS}
        direct, scripted = every["Direct"], {name: every[name] for name in ("OneTool", "Pegboard")}
        exposed = Contender(home, "Pegboard", flags=["--expose", "direct"])
        # In bursts: after a peer's long turn, the first call finds cold caches and sleeping cores.
        one = interleave(50, {name: each.echo for name, each in every.items()}, burst=40)
        yield Row("One echo call", "ms", one).beats("OneTool", 15).beats("FastMCP", 6).within(5)

        (name,) = [tool["name"] for tool in exposed.client.request("tools/list")["result"]["tools"]]

        def call_exposed() -> None:
            assert exposed.client.call(name, text="hello") == "hello"

        plain = interleave(50, {"Direct": direct.echo, "Pegboard": call_exposed}, burst=40)
        yield Row("One echo call with `--expose direct`", "ms", plain).within(3)

        def call_directly() -> None:
            for _ in range(BATCH):
                direct.echo()

        many = f'[bench.echo(text="hello") for _ in range({BATCH})][-1]'
        runs = {name: partial(each.run, many, "hello") for name, each in scripted.items()}
        yield Row(
            f"{BATCH} calls in one run", "ms", interleave(60, {"Direct": call_directly, **runs})
        ).within(2)

        squares = "sum(i*i for i in range(1000000))"
        sums = {name: partial(each.run, squares, "333332833333500000") for name, each in scripted.items()}
        yield Row(f"`{squares}`", "ms", interleave(10, sums))


def time_start(name: str, with_extras: bool = False) -> tuple[float, float]:
    with Home() as home:
        command = [FULL_ONETOOL, *command_of(home, name, ECHO)[1:]] if with_extras else []
        contender = Contender(home, name, command=command)
        initialized = time.perf_counter() - contender.spawned_at
        contender.first_echo()
        return initialized * 1000, (time.perf_counter() - contender.spawned_at) * 1000


def starts() -> Iterator[Row]:
    rounds = [{name: time_start(name) for name in COLUMNS} for _ in range(9)]
    for index, (work, times) in enumerate([("`initialize` answered", 30), ("the first result", 10)]):
        medians = {name: statistics.median(each[name][index] for each in rounds) for name in COLUMNS}
        yield Row(f"Spawn to {work}, no engine running", "ms", medians).beats("OneTool", times)
    pairs = [
        {name: time_start(name, name == "OneTool")[1] for name in ("OneTool", "Pegboard")} for _ in range(5)
    ]
    medians = {name: statistics.median(pair[name] for pair in pairs) for name in pairs[0]}
    yield Row("The same, beside OneTool with all its extras", "ms", medians).beats("OneTool", 30)


def save_and_see(pegboard: Contender, **sections: object) -> None:
    alias = f"saved_{time.monotonic_ns()}"
    pegboard.home.configure(alias={alias: "ot.version"}, **sections)
    while alias not in pegboard.run("ot.aliases()"):
        time.sleep(0.005)


def reloads() -> Iterator[Row]:
    with Home() as home:
        pegboard = Contender(home, "Pegboard", {})
        slowest = max(milliseconds(lambda: save_and_see(pegboard)) for _ in range(20))
        yield Row("Slowest of 20 config saves to reach a client", "ms", {"Pegboard": slowest}).under(500)
