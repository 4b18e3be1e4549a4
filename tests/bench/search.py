"""How well `ot.search` ranks tools on public retrieval sets, with and without the embedding model."""

import json
import math
import statistics
import sys
from dataclasses import astuple, dataclass
from pathlib import Path

from support.home import Home, Json
from support.model import cached_model
from support.paths import RETRIEVAL_DATA
from support.waiting import until
from table import print_table

DEPTH = 5
# hit@5 of BM25 with stemming, and of 0.3 BM25 + 0.7 MiniLM, both measured in Python.
TARGETS = {
    ("mcpproxy", "lexical"): 0.85,
    ("mcpproxy", "hybrid"): 0.96,
    ("toole", "lexical"): 0.64,
    ("toole", "hybrid"): 0.80,
}
TOLERANCE = 0.02

# The sets and their baselines know no built-in tool. One ranking leaves those out; one counts them wrong.
RANK = """
spare = sum(tool["source"] == "local" for tool in ot.tools(info="full"))
def rank(query):
    hits = [(hit["pack"], hit["wire_name"]) for hit in ot.search(query=query, limit={depth} + spare)]
    of_the_set = [hit for hit in hits if hit[0] in {servers!r}]
    return [["/".join(hit) for hit in ranking[:{depth}]] for ranking in (of_the_set, hits)]
[rank(query) for query in {queries!r}]
"""


@dataclass
class Quality:
    hit_at_1: float
    hit_at_5: float
    ndcg_at_5: float


def discounted_gain(grades: list[int]) -> float:
    return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(grades[:DEPTH]))


def score(queries: list[Json], rankings: list[list[str]]) -> Quality:
    found, ndcg = [], []
    for query, ranking in zip(queries, rankings, strict=True):
        grades = query.get("grades") or dict.fromkeys(query["relevant"], 1)
        found.append([name in query["relevant"] for name in ranking])
        ideal = discounted_gain(sorted(grades.values(), reverse=True))
        ndcg.append(discounted_gain([grades.get(name, 0) for name in ranking]) / ideal)
    return Quality(
        hit_at_1=statistics.fmean(any(hits[:1]) for hits in found),
        hit_at_5=statistics.fmean(any(hits) for hits in found),
        ndcg_at_5=statistics.fmean(ndcg),
    )


def measure(folder: Path, mode: str) -> list[Quality]:
    """Among the set's own tools, and among all."""
    queries = [json.loads(line) for line in (folder / "queries.jsonl").read_text().splitlines()]
    with Home() as home:
        servers = home.catalogs(json.loads((folder / "tools.json").read_text()))
        home.configure(servers=servers, search={"model_dir": str(cached_model())} if mode == "hybrid" else {})
        home.settle()
        until(lambda: home.value('ot.health()["search"]') == {"mode": mode, "pending": 0}, patience=600)
        code = RANK.format(depth=DEPTH, servers=list(servers), queries=[query["query"] for query in queries])
        rankings = home.value(code, patience=900)
        return [score(queries, list(each)) for each in zip(*rankings, strict=True)]


def meets_target(quality: Quality, target: float) -> bool:
    return round(quality.hit_at_5 - target, 6) >= -TOLERANCE


def main() -> None:
    if not RETRIEVAL_DATA.is_dir():
        print(f"Search is skipped: the retrieval sets are not in {RETRIEVAL_DATA}")
        return
    rows, misses = [], 0
    for (name, mode), target in TARGETS.items():
        quality, among_all = measure(RETRIEVAL_DATA / name, mode)
        met = meets_target(quality, target)
        misses += not met
        verdict = f"{target:.2f}: **{'met' if met else 'missed'}**"
        figures = (f"{figure:.3f}" for figure in astuple(quality))
        rows.append([name, mode, *figures, verdict, f"{among_all.hit_at_5:.3f}"])
    target_head = f"hit@5, within {TOLERANCE}"
    print_table(["Set", "Mode", "hit@1", "hit@5", "nDCG@5", target_head, "hit@5 among built-in tools"], rows)
    if misses:
        sys.exit(f"Search missed {misses} of its targets.")
