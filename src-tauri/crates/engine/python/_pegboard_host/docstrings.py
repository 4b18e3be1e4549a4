"""Reads Google-style docstrings."""

from __future__ import annotations

import inspect
import re
import textwrap
from typing import NamedTuple

HEADING = re.compile(r"^(Args|Arguments|Parameters|Returns?|Yields|Raises|Examples?):(?:[ \t]+|$)", re.M)
ARGUMENT = re.compile(r"^\*{0,2}(\w+)[ \t]*(?:\(.*?\))?:", re.M)
SECTIONS = {"Arguments": "Args", "Parameters": "Args", "Return": "Returns", "Examples": "Example"}


class Docstring(NamedTuple):
    description: str
    arguments: dict[str, str]
    returns: str
    example: str


def parse(text: str | None) -> Docstring:
    description, *rest = HEADING.split(inspect.cleandoc(text or ""))
    sections = {
        SECTIONS.get(rest[at], rest[at]): textwrap.dedent(rest[at + 1]).strip()
        for at in range(0, len(rest), 2)
    }
    entries = ARGUMENT.split(sections.get("Args", ""))[1:]
    return Docstring(
        description.strip(),
        {entries[at]: " ".join(entries[at + 1].split()) for at in range(0, len(entries), 2)},
        " ".join(sections.get("Returns", "").split()),
        re.sub(r"^(>>>|\.\.\.) ", "", sections.get("Example", ""), flags=re.M),
    )
