"""Reads Google-style docstrings. Any other text stays in the description."""

from __future__ import annotations

import inspect
import re
import textwrap
from typing import NamedTuple

HEADING = re.compile(r"^(Args|Arguments|Parameters|Returns?|Yields|Raises|Examples?):(?:[ \t]+|$)", re.M)
ARGUMENT = re.compile(r"^\*{0,2}(\w+)[ \t]*(?:\(.*?\))?:", re.M)
UNINDENTED = re.compile(r"\n(?=\S)")
SECTIONS = {"Arguments": "Args", "Parameters": "Args", "Return": "Returns", "Examples": "Example"}


class Docstring(NamedTuple):
    description: str
    arguments: dict[str, str]
    returns: str
    example: str


def _section(text: str) -> tuple[str, str]:
    """What belongs to a heading, and what follows that, such as a note."""
    beside, _, below = text.partition("\n")
    below = below.lstrip("\n")
    if not beside and not below.startswith(" "):
        return below.strip(), ""
    body, *after = UNINDENTED.split("\n" + below, maxsplit=1)
    return (beside + textwrap.dedent(body)).strip(), "".join(after).strip()


def parse(text: str | None) -> Docstring:
    description, *rest = HEADING.split(inspect.cleandoc(text or ""))
    paragraphs, sections = [description.strip()], {}
    for at in range(0, len(rest), 2):
        sections[SECTIONS.get(rest[at], rest[at])], after = _section(rest[at + 1])
        paragraphs.append(after)
    entries = ARGUMENT.split(sections.get("Args", ""))[1:]
    return Docstring(
        "\n\n".join(filter(None, paragraphs)),
        {entries[at]: " ".join(entries[at + 1].split()) for at in range(0, len(entries), 2)},
        " ".join(sections.get("Returns", "").split()),
        re.sub(r"^(>>>|\.\.\.) ", "", sections.get("Example", ""), flags=re.M),
    )
