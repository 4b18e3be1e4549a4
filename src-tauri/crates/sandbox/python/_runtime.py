"""What the worker calls before and after each script."""

import builtins
import json
import sys

import _pegboard
from _tools import Pack, PackAndModule, Tool
from _values import ToolError, as_reply
from _values import render as render

_builtins: dict[str, object] = {}
_modules_with_a_pack: set[str] = set()
_plain_import = builtins.__import__


def _iterencode(self: json.JSONEncoder, o: object, _one_shot: bool = False) -> list[str]:
    indent = " " * self.indent if isinstance(self.indent, int) else self.indent
    return [_pegboard.encode_json(self, o, indent)]


json.JSONEncoder.iterencode = _iterencode  # type: ignore[method-assign, assignment]


def _import(
    name: str,
    globals: dict[str, object] | None = None,
    locals: dict[str, object] | None = None,
    fromlist: tuple[str, ...] = (),
    level: int = 0,
) -> object:
    if name in _modules_with_a_pack and not fromlist and (globals or {}).get("__name__") == "__main__":
        return PackAndModule(name)
    return _plain_import(name, globals, locals, fromlist, level)


def configure(allowed_builtins: list[str], modules_with_a_pack: list[str]) -> None:
    global _builtins, _modules_with_a_pack
    _modules_with_a_pack = set(modules_with_a_pack)
    # RustPython's `import` statement looks here, and not in the script's own builtins.
    vars(builtins).update(__import__=_import if modules_with_a_pack else _plain_import)
    _builtins = {name: getattr(builtins, name) for name in [*allowed_builtins, "__build_class__"]}
    _builtins.update(ToolError=ToolError)


def prepare(scope: dict[str, object], packs: list[str], tools: list[str]) -> None:
    scope["__builtins__"] = _builtins.copy()
    scope["__name__"] = "__main__"
    scope["__doc__"] = None
    for name in packs:
        scope[name] = PackAndModule(name) if name in _modules_with_a_pack else Pack(name)
    for name in tools:
        scope[name] = Tool(name)


def reset_modules() -> None:
    """Undoes the settings that modules keep, which the next run would otherwise inherit."""
    if random := sys.modules.get("random"):
        random.seed()
    if decimal := sys.modules.get("decimal"):
        decimal.setcontext(decimal.Context())
    if calendar := sys.modules.get("calendar"):
        calendar.setfirstweekday(0)
    if csv := sys.modules.get("csv"):
        for dialect in set(csv.list_dialects()) - {"excel", "excel-tab", "unix"}:
            csv.unregister_dialect(dialect)


def describe(error: BaseException, script_name: str, traceback_lines: int | None) -> str:
    """The fields of the engine's `RunError`, as JSON."""
    fields: dict[str, object] = {"kind": type(error).__name__, "message": str(error)}
    frames, step = [], error.__traceback__
    while step is not None:
        code = step.tb_frame.f_code
        if code.co_filename == script_name:
            fields["line"] = step.tb_lineno
        frames.append(f'  File "{code.co_filename}", line {step.tb_lineno}, in {code.co_name}')
        step = step.tb_next
    if traceback_lines is not None:
        fields["traceback"] = "\n".join(["Traceback (most recent call last):", *frames[-traceback_lines:]])
    if isinstance(error, ToolError):
        fields.update(code=error.code, hint=error.hint)
        if error.details is not None:
            fields["details"] = _pegboard.compact_json(error.details, as_reply, False)
    elif isinstance(error, SystemExit):
        fields["hint"] = "To end a script early, use `return`."
    return _pegboard.compact_json(fields, as_reply, False)
