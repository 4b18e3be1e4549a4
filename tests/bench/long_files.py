"""A long PDF, a long sheet and a long query, in OneTool and in Pegboard."""

import contextlib
import random
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import openpyxl
import psutil
from reportlab.pdfgen.canvas import Canvas

from contenders import MIB, Contender
from support.home import Home
from support.paths import FULL_ONETOOL
from table import Row, interleave, peak_during
from workloads import NOUNS, VERBS

PAGES, LINES_A_PAGE, ROWS = 300, 40, 100_000
ROUNDS = 5
# This is the most that OneTool takes. It then gives 1,000 rows of a query, so it has to ask for pages.
ONETOOL_CONFIG = {"version": 2, "telemetry": {"enabled": False}, "tools": {"db": {"max_chars": 100_000}}}
QUERY = 'rows = db.query(sql="select * from items", db_url="sqlite:///long.db")["rows"]'
QUERY_BY_PAGES = f"""
rows, sql = [], "select * from items where id >= :first order by id limit 1000"
for first in range(0, {ROWS}, 1000):
    rows += db.query(sql=sql, db_url="sqlite:///long.db", params={{"first": first}})["rows"]
"""
# Each column of each row counts, at little cost to either interpreter.
SUMMARY = """
numbers, names, prices, notes, counts = zip(*rows)
f"{len(rows)} {sum(numbers)} {len(''.join(names + notes))} {sum(prices):.2f} {sum(counts)} {names[-1]}"
"""


@dataclass
class Work:
    name: str
    file: Path
    script: str
    expected: str
    # The words that the Markdown must have, in their order.
    words: list[str] | None = None
    script_for_onetool: str | None = None

    def run(self, contender: Contender) -> None:
        shutil.rmtree(contender.home.project / "out", ignore_errors=True)
        own_script = self.script_for_onetool if contender.name == "OneTool" else None
        contender.run(own_script or self.script, self.expected)

    def check_output(self, contender: Contender) -> None:
        if self.words is None:
            return
        written = iter(re.findall(r"\w+", (contender.home.project / "out/long.md").read_text()))
        if not all(word in written for word in self.words):
            raise AssertionError(f"{contender.name} left out a part of the PDF")


def pdf(folder: Path) -> Work:
    pick, file, words = random.Random(1), folder / "long.pdf", []
    canvas = Canvas(str(file))
    for page in range(PAGES):
        text = canvas.beginText(72, 760)
        for line in range(LINES_A_PAGE):
            sentence = [f"p{page}l{line}", *pick.choices(VERBS + NOUNS, k=8)]
            text.textLine(" ".join(sentence))
            words += sentence
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    script = 'convert.pdf(pattern="long.pdf", output_dir="out")'
    return Work(f"A PDF of {PAGES} pages to Markdown", file, script, f"{PAGES} pages", words)


def table() -> tuple[list[tuple[int, str, float, str, int]], str]:
    """The rows, and what SUMMARY gives for them."""
    pick = random.Random(1)
    rows = [
        (number, f"item {number}", pick.randrange(9999) / 4, pick.choice(NOUNS), pick.randrange(100))
        for number in range(ROWS)
    ]
    numbers, names, prices, notes, counts = zip(*rows, strict=True)
    letters = len("".join(names + notes))
    return rows, f"{ROWS} {sum(numbers)} {letters} {sum(prices):.2f} {sum(counts)} {names[-1]}"


def sheet(folder: Path) -> Work:
    rows, expected = table()
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "long.xlsx")
    script = 'rows = excel.read(filepath="long.xlsx")' + SUMMARY
    return Work(f"A sheet of {ROWS:,} rows read", folder / "long.xlsx", script, expected)


def query(folder: Path) -> Work:
    rows, expected = table()
    with contextlib.closing(sqlite3.connect(folder / "long.db")) as database, database:
        database.execute(
            "create table items (id integer primary key, name text, price real, note text, n int)"
        )
        database.executemany("insert into items values (?, ?, ?, ?, ?)", rows)
    ending = "\nrows = [row.values() for row in rows]" + SUMMARY
    name = f"A query of {ROWS:,} rows in SQLite"
    return Work(
        name, folder / "long.db", QUERY + ending, expected, script_for_onetool=QUERY_BY_PAGES + ending
    )


def start(home: Home, name: str, work: Work) -> Contender:
    shutil.copy(work.file, home.project)
    home.env["OT_CWD"] = str(home.project)
    if name == "Pegboard":
        return Contender(home, name, {})
    config = home.write("onetool/onetool.yaml", ONETOOL_CONFIG)
    return Contender(home, name, command=[FULL_ONETOOL, "--config", config])


def tree_mib(roots: set[psutil.Process]) -> float:
    processes = roots.union(*(root.children(recursive=True) for root in roots))
    total = 0
    for process in processes:
        # A worker may end at any moment.
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / MIB


def peak_of_tree_mib(contender: Contender, work: Callable[[], object]) -> float:
    """The most that its processes and their workers held together, sampled every 2 ms."""
    roots = contender.own_processes()
    return peak_during(work, lambda: tree_mib(roots))


def compare(work: Work) -> Iterator[Row]:
    with Home() as first, Home() as second:
        both = [start(first, "OneTool", work), start(second, "Pegboard", work)]
        for each in both:
            each.run("6 * 7", "42")
        # Sampling takes processor time, so memory has a run of its own. That run also warms both up.
        peaks = {each.name: peak_of_tree_mib(each, partial(work.run, each)) for each in both}
        times = interleave(ROUNDS, {each.name: partial(work.run, each) for each in both})
        for each in both:
            work.check_output(each)
        yield Row(work.name, "ms", times).beats("OneTool", 5)
        yield Row("Its peak of memory, in all processes", "MiB", peaks).beats("OneTool", 2)


def documents() -> Iterator[Row]:
    with Home() as home:
        for make in (pdf, sheet, query):
            yield from compare(make(home.project))
