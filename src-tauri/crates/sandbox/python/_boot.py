"""Makes the standard library importable in an interpreter that has no operating system."""

import _io
import builtins
import sys
import time

import _pegboard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any


class OwnModules:
    """Finds and loads the modules of this folder, ahead of the frozen library."""

    def find_spec(self, name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if _pegboard.source(name) is None:
            return None
        spec: ModuleSpec = sys.modules["_frozen_importlib"].ModuleSpec(name, self)
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        name = module.__name__
        exec(compile(_pegboard.source(name) or "", f"<{name}>", "exec"), vars(module))


class FileIO:
    def __init__(self, *args: object, **kwargs: object) -> None:
        raise PermissionError("Scripts reach files only through tools: see ot.tools()")


class Output:
    write = staticmethod(_pegboard.write)

    def flush(self) -> None:
        pass


class Discard(Output):
    write = staticmethod(lambda text: len(text))


def round(number: "Any", ndigits: "Any" = None) -> "Any":
    """RustPython scales a float first, which rounds 2.675 (a little less, in binary) up."""
    if type(number) is float and type(ndigits) is int and 0 <= ndigits < 400:
        return float(f"{number:.{ndigits}f}")
    return scaled_round(number, ndigits)


scaled_round = builtins.round
vars(builtins).update(round=round)
sys.meta_path.insert(0, OwnModules())
sys.modules["__main__"] = type(sys)("__main__")
vars(sys).update(stdout=Output(), stderr=Discard())
vars(_io).update(FileIO=FileIO)
vars(time).update(sleep=_pegboard.sleep)
# Reads the local time zone while files can still be opened.
time.localtime()
__import__("os")
