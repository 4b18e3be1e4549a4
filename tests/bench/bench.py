"""Runs the benchmarks that are named, or all, and prints the tables of docs/performance.md."""

import sys

import data_work
import footprint
import growth
import large
import latency
import long_files
import search
import servers
from table import COLUMNS, print_table

COMPARISONS = {
    "calls": latency.calls,
    "starts": latency.starts,
    "memory": footprint.memory,
    "runs": footprint.many_runs,
    "result": large.result,
    "documents": long_files.documents,
    "help": large.help_search,
    "tokens": footprint.tokens,
    "idle": footprint.idle,
    "stats": large.statistics,
    "window": footprint.window,
    "reload": latency.reloads,
    "confined": servers.confined_call,
    "registry": servers.registry_search,
}
OWN_TABLES = {"data": data_work.main, "growth": growth.main, "search": search.main}
GROUPS = {"latency": ["calls", "starts", "reload", "memory"]}


def main(names: list[str]) -> None:
    known = [*COMPARISONS, *OWN_TABLES]
    names = [each for name in names for each in GROUPS.get(name, [name])]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"No benchmark is named {unknown[0]}. Choose from: {', '.join([*known, *GROUPS])}.")
    wanted = names or known
    if comparisons := [COMPARISONS[name] for name in wanted if name in COMPARISONS]:
        rows = (row.cells() for compare in comparisons for row in compare())
        print_table(["Work", *COLUMNS, "Target: at most"], rows)
    for name in filter(wanted.__contains__, OWN_TABLES):
        print()
        OWN_TABLES[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
