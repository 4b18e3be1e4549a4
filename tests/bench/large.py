"""A large result, a large catalogue and a long history."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from contenders import MIB, Contender, pss_mib
from support.home import Home
from table import Row, interleave, median_ms, milliseconds, peak_during
from workloads import catalogue, fill_history, log_arguments, log_server

SCRIPTED = ("OneTool", "Pegboard")
MEGABYTES = 50
HELP = 'ot.help(query="export invoice")'


def peak_mib(contender: Contender, work: Callable[[], object]) -> float:
    """The most that its processes held together, above their level at the start, sampled every 2 ms."""
    processes = contender.own_processes()

    def held_mib() -> float:
        return float(sum(each.memory_info().rss for each in processes if each.is_running())) / MIB

    before = held_mib()
    return peak_during(work, held_mib) - before


def page(contender: Contender, handle: str, megabytes: int) -> None:
    middle = log_arguments(megabytes)["times"] // 2
    contender.run(f"ot.result(handle='{handle}', offset={middle}, limit=20)", "ordinary line")


def search(contender: Contender, handle: str) -> None:
    contender.run(f"ot.result(handle='{handle}', search='error [0-9]+', limit=20)", '"total_lines":0')


def result() -> Iterator[Row]:
    arguments, work = log_arguments(MEGABYTES), f"A {MEGABYTES} MB result"
    code = f"probe.repeat(**{arguments!r})"
    with Home() as home:
        direct, onetool, pegboard = (
            Contender(home, name, log_server(home)) for name in ("Direct", *SCRIPTED)
        )
        for each in (onetool, pegboard):
            each.until_it_answers('probe.echo(text="hel" + "lo")', "hello")
        resting = {each.name: pss_mib([each]) for each in (onetool, pegboard)}
        handles: dict[Contender, str] = {}

        def store(contender: Contender) -> None:
            handles[contender] = contender.store(code)

        peaks = {"Pegboard": peak_mib(pegboard, partial(store, pegboard))}
        receive = partial(direct.client.call, "repeat", **arguments)
        times = interleave(7, {"Direct": receive, "Pegboard": partial(store, pegboard)})
        # Once, since it takes about a minute.
        peaks["OneTool"] = peak_mib(
            onetool, lambda: times.update(OneTool=milliseconds(partial(store, onetool)))
        )
        yield Row(f"{work} received and stored", "ms", times).within(1.5)
        yield Row("Its peak of memory", "MiB", peaks).under(round(6 * MEGABYTES * 1e6 / MIB))
        kept = {each.name: pss_mib([each]) - resting[each.name] for each in handles}
        yield Row("Memory kept afterwards", "MiB", kept).under(5)
        pages = {each.name: partial(page, each, handle, MEGABYTES) for each, handle in handles.items()}
        yield Row("A page from its middle", "ms", interleave(10, pages)).beats("OneTool", 50)
        searches = {each.name: partial(search, each, handle) for each, handle in handles.items()}
        yield Row("A regex search of it", "ms", interleave(10, searches)).beats("OneTool", 10)


def help_search() -> Iterator[Row]:
    with Home() as home:
        servers = catalogue(home, 5000)
        both = [Contender(home, name, servers) for name in SCRIPTED]
        for each in both:
            each.until_it_answers('len(ot.tools(pattern="shop", info="min")) == 5000', "rue")
        time.sleep(2)
        searches = {each.name: partial(each.run, HELP, "invoice") for each in both}
        yield Row("Help search over 5,000 tools", "ms", interleave(20, searches)).beats("OneTool", 10)


def statistics() -> Iterator[Row]:
    with Home() as home:
        home.configure()
        fill_history(home, 1_000_000)
        pegboard = Contender(home, "Pegboard")
        for work, arguments, calls in [
            ("Stats", "", 1_000_000),
            ("One server's stats", "tool='shop1.'", 200_000),
        ]:
            ask = partial(pegboard.run, f"ot.stats({arguments})['total_calls'] >= {calls}", "True")
            yield Row(f"{work} over a million calls", "ms", {"Pegboard": median_ms(9, ask)}).under(200)
