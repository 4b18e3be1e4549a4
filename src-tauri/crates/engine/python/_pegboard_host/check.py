"""Checks a pack's source without running it."""

from __future__ import annotations

import ast
from typing import Any, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def _literal(tree: ast.Module, name: str) -> Any:
    for node in tree.body:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(isinstance(target, ast.Name) and target.id == name for target in targets):
                try:
                    return ast.literal_eval(node.value)
                except ValueError:
                    return None
    return None


def check(source: bytes) -> dict[str, Any]:
    errors: list[str] = []
    warnings: list[str] = []
    report = {"valid": False, "pack": None, "tools": [], "errors": errors, "warnings": warnings}
    try:
        tree = ast.parse(source)
        compile(tree, "pack", "exec")
    except (SyntaxError, ValueError, RecursionError) as error:
        errors.append(f"line {getattr(error, 'lineno', None) or 1}: {getattr(error, 'msg', error)}")
        return report

    functions: dict[str, Function] = {node.name: node for node in tree.body if isinstance(node, FUNCTIONS)}
    listed = _literal(tree, "__all__")
    if not isinstance(listed, (list, tuple)):
        listed = [name for name in functions if not name.startswith("_")]
    tools = {name: functions[name] for name in map(str, listed) if name in functions}
    warnings += [
        f"{name} is in __all__, and is no function of this file" for name in listed if name not in tools
    ]
    for node in (node for each in tree.body if isinstance(each, ast.ClassDef) for node in each.body):
        if isinstance(node, FUNCTIONS) and node.name.startswith("_tool_"):
            tools[node.name.removeprefix("_tool_")] = node

    for name, function in tools.items():
        if not ast.get_docstring(function):
            warnings.append(f"line {function.lineno}: {name} has no docstring, so search will miss it")
        for each in [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]:
            if not each.annotation and each.arg not in ("self", "cls"):
                warnings.append(f"line {each.lineno}: {each.arg} has no type, so it is not checked")
    if not tools and not listed:
        errors.append("It has no public function, and no class with _tool_ methods")
    pack = _literal(tree, "pack")
    return {
        **report,
        "valid": not errors,
        "pack": pack if isinstance(pack, str) else None,
        "tools": list(tools),
    }
