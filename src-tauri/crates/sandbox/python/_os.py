"""Stands in for `os` and `posix` with the little that the allowed modules take from them."""

import abc
import sys

from _pegboard import urandom as urandom

name = "posix"
sep, altsep, extsep, pathsep, linesep, curdir, pardir = "/", None, ".", ":", "\n", ".", ".."
environ: dict[str, str] = {}


class PathLike(abc.ABC):
    @abc.abstractmethod
    def __fspath__(self) -> str | bytes: ...

    def __class_getitem__(cls, item: object) -> type:
        return cls


def fspath(path: object) -> str | bytes:
    if isinstance(path, (str, bytes)):
        return path
    if isinstance(path, PathLike):
        return path.__fspath__()
    raise TypeError(f"expected str, bytes or os.PathLike object, not {type(path).__name__}")


def __getattr__(attribute: str) -> object:
    if attribute == "path":
        return __import__("posixpath")
    raise AttributeError(f"os.{attribute} does not exist in the sandbox")


sys.modules["posix"] = sys.modules[__name__]
