"""What the benchmarks share: timing in turns, and a table that says which targets are met."""

import statistics
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

Figures = dict[str, float]
COLUMNS = ("Direct", "OneTool", "FastMCP", "Pegboard")


@dataclass
class Target:
    aim: str
    reached: str
    is_met: bool

    def __str__(self) -> str:
        return f"{self.aim}: **{'met' if self.is_met else 'missed'}**, {self.reached}"


@dataclass
class Row:
    work: str
    unit: str
    figures: Figures
    targets: list[Target] = field(default_factory=list)

    def beats(self, peer: str, times: float) -> "Row":
        ratio = self.figures[peer] / self.figures["Pegboard"]
        self.targets.append(Target(f"1/{times:g} of {peer}", f"1/{number(ratio)}", ratio >= times))
        return self

    def within(self, times: float) -> "Row":
        ratio = self.figures["Pegboard"] / self.figures["Direct"]
        self.targets.append(Target(f"{times:g}× direct", f"{number(ratio)}×", ratio <= times))
        return self

    def under(self, limit: float) -> "Row":
        own = self.figures["Pegboard"]
        self.targets.append(Target(f"{limit:g} {self.unit}", number(own), own <= limit))
        return self

    def cells(self) -> list[str]:
        shown = [
            f"{number(self.figures[name])} {self.unit}" if name in self.figures else "" for name in COLUMNS
        ]
        return [self.work, *shown, "; ".join(map(str, self.targets))]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:.3g}"


def print_table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As Markdown, a row at a time, since some take minutes."""
    print(f"| {' | '.join(head)} |\n{'|---' * len(head)}|")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def median_ms(rounds: int, work: Callable[[], object]) -> float:
    return statistics.median(milliseconds(work) for _ in range(rounds))


def interleave(rounds: int, works: Mapping[str, Callable[[], object]], burst: int = 1) -> Figures:
    """Median milliseconds. Taking turns exposes all to the same load, and the first tenth only warms up."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            times[name] += [milliseconds(work) for _ in range(burst)]
    return {name: statistics.median(each[len(each) // 10 :]) for name, each in times.items()}


def peak_during(work: Callable[[], object], measure: Callable[[], float]) -> float:
    """The most that `measure` gives, at the start of `work` and then every 2 ms."""
    done = threading.Event()
    samples = [measure()]

    def sample() -> None:
        while not done.wait(0.002):
            samples.append(measure())

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        work()
    finally:
        done.set()
        sampler.join()
    return max(samples)
