"""The native module, written in src/native.rs."""

from collections.abc import Callable
from json import JSONEncoder

def source(module: str) -> str | None:
    """The text of one of the modules in this folder, by the name it is imported under."""

def write(text: str) -> int:
    """Adds to what the current run printed."""

def call(name: str, arguments: str) -> tuple[str | None, str | None]:
    """Calls a tool. Gives, as JSON, (value, None), (None, error) or (list, [[index, error], ...])."""

def is_tool(name: str) -> bool: ...
def sleep(seconds: float) -> None: ...
def compact_json(value: object, default: Callable[[object], object], strict: bool) -> str:
    """With `strict`, NaN and the infinities raise; without, they become strings."""

def encode_json(encoder: JSONEncoder, value: object, indent: str | None) -> str: ...
def urandom(size: int) -> bytes: ...
def zone_data(key: str) -> bytes | None: ...
def zone_names() -> list[str]: ...
def yaml_events(text: str) -> list[tuple[str, str, bool, int, str]]:
    """(kind, value, plain, anchor, tag) for each document, scalar, alias, seq, map and end."""
