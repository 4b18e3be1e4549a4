"""A function as a tool."""

from __future__ import annotations

import inspect
import json
from inspect import Parameter
from typing import Any, Callable

from . import docstrings
from .shapes import Schema, shape_of, to_json


class Tool:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        signature, docs = inspect.signature(function), docstrings.parse(function.__doc__)
        scope = getattr(inspect.unwrap(function), "__globals__", {})
        everything = signature.parameters.values()
        self.parameters = [
            each for each in everything if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        ]
        self.shapes = {each.name: shape_of(each.annotation, scope) for each in self.parameters}
        schema = {
            "type": "object",
            "properties": {each.name: self._describe(each, docs) for each in self.parameters},
            "required": [each.name for each in self.parameters if each.default is each.empty],
            "additionalProperties": any(each.kind is each.VAR_KEYWORD for each in everything),
            **({"x-example": docs.example} if docs.example else {}),
        }
        returned = signature.return_annotation
        stated = "Any" if returned is signature.empty else inspect.formatannotation(returned).strip("'")
        self.definition = {
            "name": name,
            "description": docs.description,
            "inputSchema": schema,
            "outputSchema": {"x-returns": docs.returns or stated},
        }

    def _describe(self, parameter: Parameter, docs: docstrings.Docstring) -> Schema:
        schema = dict(self.shapes[parameter.name].schema)
        if docs.arguments.get(parameter.name):
            schema["description"] = docs.arguments[parameter.name]
        if parameter.default is not parameter.empty:
            try:
                schema["default"] = json.loads(to_json(parameter.default))
            except (TypeError, ValueError):
                pass
        return schema

    def bind(self, arguments: dict[str, Any]) -> Callable[[], Any]:
        keywords = {
            name: self.shapes[name].convert(value) if name in self.shapes else value
            for name, value in arguments.items()
        }
        leading = [
            keywords.pop(each.name, each.default)
            for each in self.parameters
            if each.kind is each.POSITIONAL_ONLY
        ]
        return lambda: self.function(*leading, **keywords)
