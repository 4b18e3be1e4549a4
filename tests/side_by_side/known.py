"""The scripts, and the differences that are known. scripts/README.md describes their files."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from support.home import Json
from support.paths import ROOT

FOLDER = Path(__file__).parent
PACKS = sorted(path.stem for path in (FOLDER / "scripts").glob("*.yaml"))
REASONS: dict[str, Json] = yaml.safe_load((FOLDER / "differences.yaml").read_text())
PAGE = ROOT / "docs/onetool.md"
TABLE_HEAD = "| Where | OneTool | Pegboard |\n|---|---|---|\n"
TABLE = re.compile(re.escape(TABLE_HEAD) + r"(?:\|.*\n)*")
# How a text starts that OneTool returns in place of an error.
FAILURE = re.compile(
    r"Error\b|HTTP error|Search failed|Invalid |Unknown |Library '"
    r"|No (memory|timer|files matched|documentation) "
)


@dataclass
class Script:
    run: str
    # Words of Pegboard's error, for a script that must fail in both programs.
    fails: str | None = None
    # Names in differences.yaml, and exactly what each program gives where the two differ.
    why: list[str] | None = None
    onetool: Json | None = None
    pegboard: Json | None = None

    def reasons(self) -> list[str]:
        return (["errors"] if self.fails else []) + (self.why or [])

    def unexplained(self, onetool: Json, pegboard: Json) -> tuple[Json, Json]:
        """The parts of two outcomes that differ, apart from the wording of an expected failure."""
        names = [name for name in onetool | pegboard if not _same(onetool, pegboard, name)]
        if self.fails_in_both(onetool, pegboard):
            names = [name for name in names if name not in ("returns", "raises")]
        first, second = ({name: each[name] for name in names if name in each} for each in (onetool, pegboard))
        return first, second

    def fails_in_both(self, onetool: Json, pegboard: Json) -> bool:
        return self.fails is not None and self.fails in pegboard.get("raises", "") and _has_failed(onetool)

    def complaint(self, onetool: Json, pegboard: Json) -> str | None:
        if "refuses the script" in onetool | pegboard:
            return "It did not run"
        if self.fails and not self.fails_in_both(onetool, pegboard):
            return f"It should fail in both, in Pegboard with `{self.fails}`"
        if "raises" in pegboard and not self.reasons():
            return "It fails, and is not expected to"
        found = self.unexplained(onetool, pegboard)
        if not any(found):
            return "Its known difference no longer applies" if self.why else None
        if not self.why:
            return "No known difference explains this"
        if unknown := [name for name in self.why if name not in REASONS]:
            return f"differences.yaml has no `{unknown[0]}`"
        if _exactly(found) != _exactly([self.onetool or {}, self.pegboard or {}]):
            return "It differs in another way than is recorded"
        return None


def _exactly(value: object) -> str:
    """Python's own `==` takes 1, 1.0 and True for one value."""
    return json.dumps(value, sort_keys=True)


def _same(first: Json, second: Json, name: str) -> bool:
    return name in first and name in second and _exactly(first[name]) == _exactly(second[name])


def _has_failed(outcome: Json) -> bool:
    result = outcome.get("returns")
    if isinstance(result, dict):
        return "error" in result
    return "raises" in outcome or (isinstance(result, str) and FAILURE.match(result) is not None)


class Pack:
    def __init__(self, name: str) -> None:
        self.name, self.file = name, FOLDER / "scripts" / f"{name}.yaml"
        content = yaml.safe_load(self.file.read_text())
        self.before: str | None = content.get("before")
        self.scripts = [
            Script(each) if isinstance(each, str) else Script(**each) for each in content["scripts"]
        ]

    def save(self) -> None:
        entries = [{key: value for key, value in vars(each).items() if value} for each in self.scripts]
        scripts = [entry if len(entry) > 1 else entry["run"] for entry in entries]
        content = ({"before": self.before} if self.before else {}) | {"scripts": scripts}
        self.file.write_text(
            yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=200)
        )


class _Dumper(yaml.SafeDumper):
    """Writes lines as lines, and a list or dict on one line if it is short."""

    def represent_data(self, data: object) -> yaml.Node:
        node = super().represent_data(data)
        if isinstance(node, yaml.ScalarNode) and "\n" in node.value:
            node.style = "|"
        elif isinstance(node, yaml.CollectionNode):
            is_script = isinstance(data, dict) and "run" in data
            node.flow_style = not is_script and len(repr(data)) < 160 and "\\n" not in repr(data)
        return node


def page_with_table() -> str:
    """docs/onetool.md as it should be."""
    rows = [f"| {each['where']} | {each['onetool']} | {each['pegboard']} |\n" for each in REASONS.values()]
    before, after = TABLE.split(PAGE.read_text())
    return before + TABLE_HEAD + "".join(rows) + after
