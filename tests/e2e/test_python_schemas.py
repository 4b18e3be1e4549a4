"""Annotations and docstrings as schemas, and values to and from JSON. This imports the host's source."""

import dataclasses
import datetime
import decimal
import enum
import json
import pathlib
import random
import sys
import typing
import uuid

import jsonschema
import pydantic
import pytest

from support.paths import ROOT

sys.path.append(str(ROOT / "src-tauri/crates/engine/python"))

from _pegboard_host import docstrings  # noqa: E402
from _pegboard_host.shapes import shape_of, to_json  # noqa: E402


class Colour(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Point:
    x: int
    colour: Colour = Colour.RED


@dataclasses.dataclass
class Tree:
    children: list["Tree"]


class Options(typing.TypedDict):
    day: datetime.date
    note: typing.NotRequired[str]


class Route(pydantic.BaseModel):
    stops: list[Point]


@pytest.mark.parametrize(
    ("annotation", "given", "received", "refused"),
    [
        ("int", 3.0, 3, "3"),
        ("bool", True, True, 1),
        ("typing.Literal['a', 'b']", "a", "a", "c"),
        ("Colour | None", "red", Colour.RED, "blue"),
        ("'Colour' | None", None, None, "blue"),
        ("'Colour'", "red", Colour.RED, "blue"),
        ("typing.Annotated[str, 'A name']", "a", "a", 1),
        ("pathlib.Path", "a/b", pathlib.Path("a/b"), 1),
        ("uuid.UUID", "0" * 32, uuid.UUID(int=0), 1),
        ("decimal.Decimal", 0.1, decimal.Decimal("0.1"), []),
        ("datetime.datetime", "2026-01-02T00:00:00Z", datetime.datetime(2026, 1, 2, tzinfo=datetime.UTC), 1),
        ("set[int]", [1, 1], {1}, ["1"]),
        ("tuple[int, Colour]", [1, "red"], (1, Colour.RED), [1]),
        ("tuple[int, ...]", [1, 2, 3], (1, 2, 3), 1),
        ("dict[str, Point]", {"a": {"x": 1}}, {"a": Point(1)}, {"a": {}}),
        ("Options", {"day": "2026-01-02"}, {"day": datetime.date(2026, 1, 2)}, {"note": ""}),
        ("Route", {"stops": [{"x": 1}]}, Route(stops=[Point(1)]), {"stops": [{"x": "a"}]}),
        ("Tree", {"children": [{"children": []}]}, Tree([Tree([])]), {"children": 1}),
    ],
)
def test_an_annotation_checks_and_converts(annotation, given, received, refused):
    shape = shape_of(annotation, globals())
    check = jsonschema.Draft202012Validator(shape.schema)
    assert (check.is_valid(given), check.is_valid(refused)) == (True, False)
    assert repr(shape.convert(given)) == repr(received)


@pytest.mark.parametrize("annotation", ["OnlyWhenTypeChecking", "not python (", "typing.Any", "itself"])
def test_an_unknown_annotation_takes_anything(annotation):
    assert shape_of(annotation, {"typing": typing, "itself": "itself"}).schema == {}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Route(stops=[Point(1)]), {"stops": [{"x": 1, "colour": "red"}]}),
        ([Point(1), {2}, b"hi", pathlib.PurePosixPath("a")], [{"x": 1, "colour": "red"}, [2], "aGk=", "a"]),
        ([iter([1, 2]), float("nan"), float("inf")], [[1, 2], None, None]),
        ({datetime.date(2026, 1, 2): 1, (1, 2): 2, 3: 3}, {"2026-01-02": 1, "[1,2]": 2, "3": 3}),
    ],
)
def test_a_result_becomes_json(value, expected):
    assert json.loads(to_json(value)) == expected


def test_a_docstring_is_read_in_any_layout():
    chance = random.Random(1)

    def words():
        return " ".join(chance.choices(["path", "größe", "a:", "(b)", "http://c/d", "Returns", "1."], k=3))

    for _ in range(500):
        step, margin = chance.choice(["  ", "    ", "\t"]), chance.choice(["", "    ", "\t"])
        arguments = {name: [words() for _ in range(chance.randint(1, 3))] for name in ["path", "n", "größe"]}
        summary, returns, note = (
            f"Does {words()}",
            [words(), words()],
            chance.choice(["", "Note:", "Mind it."]),
        )
        listed = [chance.choice(["Args:", "Arguments:", "Parameters:"])]
        for name, (first, *more) in arguments.items():
            kind = chance.choice(["", " (str)", " (tuple(int, int), optional)"])
            listed += [f"{step}{name}{kind}: {first}", *(step * 2 + line for line in more)]
        sections = [
            listed,
            ["Returns:" + chance.choice([" ", f"\n{margin}{step}"]) + returns[0], step + returns[1]],
            ["Raises:", f"{step}ValueError: {words()}"],
            ["Example:", f"{step}>>> if a:", f"{step}...     b()"],
            [note],
        ]
        chance.shuffle(sections)
        lines = [line for section in sections for line in [""] * chance.randint(0, 1) + section]
        text = chance.choice(["", f"\n{margin}"]) + f"\n{margin}".join([summary, *lines, ""])
        description, *parts = docstrings.parse(text)
        assert description.split() == f"{summary} {note}".split(), text
        assert tuple(parts) == (
            {name: " ".join(said) for name, said in arguments.items()},
            " ".join(returns),
            "if a:\n    b()",
        ), text
        cut = chance.randrange(len(text))
        assert all(name in text for name in docstrings.parse(text[cut:]).arguments)
