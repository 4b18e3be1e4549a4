"""Annotations as JSON Schema, and values to and from JSON."""

from __future__ import annotations

import ast
import base64
import collections.abc
import dataclasses
import datetime
import enum
import json
import math
import pathlib
import sys
import types
import typing
from typing import Any, Callable, NamedTuple

Schema = dict[str, Any]
SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
MOMENTS = {datetime.datetime: "date-time", datetime.date: "date", datetime.time: "time"}
UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))
#: Ends a type that contains itself.
MAX_DEPTH = 6


class Shape(NamedTuple):
    schema: Schema
    #: From a value that fits the schema to what the function expects.
    convert: Callable[[Any], Any] = lambda value: value


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (bytes, bytearray)):
        return base64.b64encode(value).decode()
    if isinstance(value, collections.abc.Mapping):
        return dict(value)
    for method in ("isoformat", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    return (
        list(value)
        if isinstance(value, (collections.abc.Collection, collections.abc.Iterator))
        else str(value)
    )


def _fitted(value: Any) -> Any:
    """With null for NaN and the infinities, and with keys that JSON can hold."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, dict):
        pairs = ((_fitted(key), _fitted(each)) for key, each in value.items())
        return {to_json(key) if isinstance(key, (list, dict)) else key: each for key, each in pairs}
    return list(map(_fitted, value)) if isinstance(value, (list, tuple)) else _fitted(_plain(value))


def to_json(value: Any) -> str:
    def refuse(_: object) -> None:
        raise TypeError

    try:
        return json.dumps(value, default=refuse, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError):
        return json.dumps(_fitted(value), separators=(",", ":"))


class _Unions(ast.NodeTransformer):
    """Python 3.9 cannot evaluate `int | None`, and none can evaluate `"Later" | None`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        if not isinstance(node.op, ast.BitOr):
            return node
        sides = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
        return ast.Subscript(ast.Name("_Union", ast.Load()), sides, ast.Load())


def resolved(annotation: Any, scope: dict[str, Any]) -> Any:
    """One name that cannot be found, as under TYPE_CHECKING, leaves only its own parameter unchecked."""
    text = getattr(annotation, "__forward_arg__", annotation)
    if not isinstance(text, str):
        return annotation
    try:
        source = ast.unparse(_Unions().visit(ast.parse(text.strip(), mode="eval")))
        return resolved(eval(source, {**scope, "_Union": typing.Union}), scope)
    except Exception:
        return Any


def shape_of(annotation: Any, scope: dict[str, Any], depth: int = 0) -> Shape:
    kind = resolved(annotation, scope)
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)

    def inner(each: Any) -> Shape:
        return shape_of(each, scope, depth + 1)

    if depth > MAX_DEPTH:
        return Shape({})
    if origin is typing.Annotated:
        notes = [getattr(note, "description", note) for note in arguments[1:]]
        shape, said = inner(arguments[0]), [note for note in notes if isinstance(note, str)]
        return shape._replace(schema={**shape.schema, **({"description": said[0]} if said else {})})
    if getattr(origin, "_name", "") in ("Required", "NotRequired"):
        return inner(arguments[0])
    if origin is typing.Literal:
        return Shape({"enum": json.loads(to_json(arguments))})
    if origin in UNIONS:
        shapes = [inner(each) for each in arguments]
        present = [shape for shape in shapes if shape.schema != {"type": "null"}]
        convert = present[0].convert if len(present) == 1 else Shape({}).convert
        schema = {"anyOf": [shape.schema for shape in shapes]}
        return Shape(schema, lambda value: None if value is None else convert(value))
    kind = type(None) if kind is None else origin or kind
    if not isinstance(kind, type):
        return Shape({})
    return _shape_of_class(
        kind, [inner(each) for each in arguments if each is not ...], ... in arguments, depth
    )


def _shape_of_class(kind: Any, inside: list[Shape], is_open: bool, depth: int) -> Shape:
    if kind in SCALARS:
        return Shape({"type": SCALARS[kind]}, int) if kind is int else Shape({"type": SCALARS[kind]})
    if kind in MOMENTS:
        schema: Schema = {"type": "string", "format": MOMENTS[kind]}
        return Shape(schema, lambda text: kind.fromisoformat(text.replace("Z", "+00:00")))
    if issubclass(kind, enum.Enum):
        return Shape({"enum": json.loads(to_json(list(kind)))}, kind)
    if issubclass(kind, pathlib.PurePath):
        return Shape({"type": "string"}, kind)
    if (kind.__module__, kind.__name__) == ("uuid", "UUID"):
        return Shape({"type": "string", "format": "uuid"}, kind)
    if (kind.__module__, kind.__name__) == ("decimal", "Decimal"):
        return Shape({"type": ["number", "string"]}, lambda number: kind(str(number)))
    if hasattr(kind, "model_json_schema"):
        schema = kind.model_json_schema()
        return Shape(_inlined(schema, schema.pop("$defs", {}), 0), kind.model_validate)
    if dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"):
        return _shape_of_record(kind, depth)
    item = inside[-1] if inside else Shape({})
    if issubclass(kind, collections.abc.Mapping):
        schema = {"type": "object", "additionalProperties": item.schema or True}
        return Shape(schema, lambda entries: {key: item.convert(value) for key, value in entries.items()})
    if kind is tuple and inside and not is_open:
        size = {"minItems": len(inside), "maxItems": len(inside)}
        schema = {"type": "array", "prefixItems": [shape.schema for shape in inside], **size}
        return Shape(schema, lambda items: tuple(inside[at].convert(each) for at, each in enumerate(items)))
    if kind in (list, tuple, set, frozenset) or kind.__module__ == "collections.abc":
        collect = kind if kind.__module__ == "builtins" else list
        return Shape({"type": "array", "items": item.schema}, lambda items: collect(map(item.convert, items)))
    return Shape({})


def _shape_of_record(kind: Any, depth: int) -> Shape:
    scope = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    if dataclasses.is_dataclass(kind):
        fields = [field for field in dataclasses.fields(kind) if field.init]
        annotations = {field.name: field.type for field in fields}
        required = [field.name for field in fields if field.default is field.default_factory]
    else:
        annotations = kind.__annotations__
        # `__required_keys__` misses a NotRequired that is still text.
        stated = {name for name, each in annotations.items() if "NotRequired[" not in repr(each)}
        required = [name for name in annotations if name in stated & kind.__required_keys__]
    shapes = {name: shape_of(each, scope, depth + 2) for name, each in annotations.items()}
    properties = {name: shape.schema for name, shape in shapes.items()}
    schema = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    build: Callable[..., Any] = kind
    return Shape(
        schema, lambda given: build(**{key: shapes[key].convert(each) for key, each in given.items()})
    )


def _inlined(schema: Any, definitions: Schema, depth: int) -> Any:
    if isinstance(schema, list):
        return [_inlined(each, definitions, depth) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(schema.get("$ref"), str):
        target = definitions.get(schema["$ref"].rpartition("/")[2], {}) if depth < MAX_DEPTH / 2 else {}
        return _inlined(target, definitions, depth + 1)
    return {key: _inlined(each, definitions, depth) for key, each in schema.items()}
