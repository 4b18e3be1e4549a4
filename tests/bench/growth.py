"""Each cost at the usual size and at ten times that."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from contenders import ECHO, Contender, pss_mib
from large import HELP, page, search
from latency import save_and_see
from support.home import Home
from table import Figures, median_ms, milliseconds, number, print_table
from workloads import catalogue, fill_history, log_arguments, log_server

# Ten, and a margin for noise.
LINEAR = 12
ONE_CALL = "one call, ms"
MEMORY = "memory, MiB"


def servers(home: Home, count: int) -> Figures:
    section = ECHO | {f"echo{index}": ECHO["bench"] for index in range(1, count)}
    pegboard = Contender(home, "Pegboard", section)
    pegboard.run("\n".join(f'{name}.echo(text="hello")' for name in section), "hello")
    return {
        "spawn until all have answered, ms": (time.perf_counter() - pegboard.spawned_at) * 1000,
        ONE_CALL: median_ms(500, pegboard.echo),
        "a config save, ms": median_ms(5, partial(save_and_see, pegboard, servers=section)),
        MEMORY: pss_mib([pegboard]),
    }


def tools(home: Home, count: int) -> Figures:
    section = ECHO | catalogue(home, count)
    pegboard = Contender(home, "Pegboard", section)
    pegboard.until_it_answers(f'len(ot.tools(pattern="shop", info="min")) == {count}', "True")
    pegboard.run(HELP, "invoice")
    return {
        "spawn until listed and searched, ms": (time.perf_counter() - pegboard.spawned_at) * 1000,
        "help search, ms": median_ms(20, partial(pegboard.run, HELP, "invoice")),
        ONE_CALL: median_ms(500, pegboard.echo),
        "a config save, ms": median_ms(5, partial(save_and_see, pegboard, servers=section)),
        MEMORY: pss_mib([pegboard]),
    }


def clients(home: Home, count: int) -> Figures:
    every: list[Contender] = []
    joining = milliseconds(
        lambda: every.extend(Contender(home, "Pegboard").first_echo() for _ in range(count))
    )
    return {
        "all connect and call, ms": joining,
        ONE_CALL: median_ms(500, every[0].echo),
        MEMORY: pss_mib(every),
    }


def history(home: Home, calls: int) -> Figures:
    home.configure(servers=ECHO)
    fill_history(home, calls)
    pegboard = Contender(home, "Pegboard").first_echo()
    return {
        "spawn to the first result, ms": (time.perf_counter() - pegboard.spawned_at) * 1000,
        "stats, ms": median_ms(9, partial(pegboard.run, "ot.stats()", "total_calls")),
        ONE_CALL: median_ms(500, pegboard.echo),
    }


def stored_results(home: Home, count: int) -> Figures:
    pegboard = Contender(home, "Pegboard")
    store = partial(pegboard.store, "'a line\\n' * 1000")
    return {"storing them all, ms": milliseconds(lambda: [store() for _ in range(count)])}


def result_size(home: Home, megabytes: int) -> Figures:
    pegboard = Contender(home, "Pegboard", log_server(home))
    store = partial(pegboard.store, f"probe.repeat(**{log_arguments(megabytes)!r})")
    handle = store()
    return {
        "a page, ms": median_ms(9, partial(page, pegboard, handle, megabytes)),
        "a search, ms": median_ms(9, partial(search, pegboard, handle)),
        "received and stored, ms": median_ms(5, store),
    }


SIZES: list[tuple[str, int, Callable[[Home, int], Figures]]] = [
    ("servers", 5, servers),
    ("tools", 5000, tools),
    ("clients", 5, clients),
    ("calls in the history", 100_000, history),
    ("stored results", 1000, stored_results),
    ("MB in a result", 10, result_size),
]


def rows() -> Iterator[list[str]]:
    for what, usual, measure in SIZES:
        with Home() as home:
            small = measure(home, usual)
        with Home() as home:
            large = measure(home, 10 * usual)
        size = f"{usual:,} and {10 * usual:,} {what}"
        for cost in small:
            ratio = large[cost] / small[cost]
            verdict = f"{ratio:.1f}×, {'met' if ratio <= LINEAR else '**missed**'}"
            yield [size, cost, number(small[cost]), number(large[cost]), verdict]
            size = ""


def main() -> None:
    print_table(["Size", "Cost", "Usual", "Ten times", f"At most {LINEAR}×"], rows())
