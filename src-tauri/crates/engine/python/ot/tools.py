"""Calls to other tools. Policy and approvals apply as they do to the script that called the pack."""

from __future__ import annotations

import functools
import json
from typing import Any, Callable

from _pegboard_host import link
from _pegboard_host.link import ToolError
from _pegboard_host.shapes import to_json

__all__ = ["ToolError", "call_tool", "get_pack"]


def call_tool(name: str, /, **arguments: Any) -> Any:
    return link.ask({"name": name, "arguments": json.loads(to_json(arguments))})


class Pack:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, tool: str) -> Callable[..., Any]:
        if tool.startswith("__"):
            raise AttributeError(tool)
        return functools.partial(call_tool, f"{self._name}.{tool}")


def get_pack(name: str) -> Pack:
    return Pack(name)
