"""The time of a call, of a start and of a reload."""

import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from contenders import ECHO, Contender, command_of
from support.home import Home
from support.paths import FULL_ONETOOL
from table import COLUMNS, Row, interleave, milliseconds

BATCH = 100

T = TypeVar("T")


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


class Start(NamedTuple):
    """Milliseconds from the spawn."""

    initialized: float
    first_result: float


def time_start(home: Home, name: str, with_extras: bool = False) -> Start:
    """Leaves nothing running."""
    command = [FULL_ONETOOL, *command_of(home, name, ECHO)[1:]] if with_extras else []
    contender = Contender(home, name, command=command)
    initialized = time.perf_counter() - contender.spawned_at
    contender.first_echo()
    first_result = time.perf_counter() - contender.spawned_at
    home.cleanup.close()
    if name == "Pegboard":
        home.cli("stop")
    return Start(initialized * 1000, first_result * 1000)


def time_two_starts(name: str, with_extras: bool = False) -> tuple[Start, Start]:
    """The first after an install, and one of every day."""
    with Home() as home:
        return time_start(home, name, with_extras), time_start(home, name, with_extras)


def medians(rounds: Sequence[Mapping[str, T]], figure: Callable[[T], float]) -> dict[str, float]:
    return {name: statistics.median(figure(each[name]) for each in rounds) for name in rounds[0]}


def starts() -> Iterator[Row]:
    rounds = [{name: time_two_starts(name) for name in COLUMNS} for _ in range(5)]
    initialized = medians(rounds, lambda pair: pair[1].initialized)
    yield Row("Spawn to `initialize` answered, no engine running", "ms", initialized).beats("OneTool", 30)
    first_result = medians(rounds, lambda pair: pair[1].first_result)
    yield Row("Spawn to the first result, no engine running", "ms", first_result).beats("OneTool", 10)

    rounds = [
        {name: time_two_starts(name, name == "OneTool") for name in ("OneTool", "Pegboard")} for _ in range(5)
    ]
    everyday = medians(rounds, lambda pair: pair[1].first_result)
    yield Row("The same, beside OneTool with all its extras", "ms", everyday).beats("OneTool", 30)
    first_ever = medians(rounds, lambda pair: pair[0].first_result)
    yield Row("The same, at the first start after an install", "ms", first_ever).beats("OneTool", 30)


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
