"""The objects through which a script calls tools."""

import json
import os
import re
from datetime import date, time
from decimal import Decimal
from typing import Any

from _pegboard import host, kept, results
from _pegboard.encoding import compact_json, plain_json
from _pegboard.values import NotSendable, ToolError, as_argument

MAX_ARGUMENT_BYTES = 256 << 20

# The engine sends only valid JSON, so the checks around it in `json.loads` would be wasted on every call.
_decoder = json.JSONDecoder()
_SPACE = re.compile(r"\s*")


def _tool_error(error: dict[str, str]) -> ToolError:
    return ToolError(error["message"], error["code"], error.get("details"), error.get("hint"))


def _argument(value: object) -> object:
    if isinstance(value, Tool):
        return value._name
    try:
        return as_argument(value)
    except NotSendable as error:
        raise TypeError(*error.args) from None


def encode_name(name: str) -> bytes:
    return name.encode(errors="backslashreplace")


def _with_attachment(text: str, key: str, value: object, *, has_others: bool) -> str:
    """Adds to the encoded call, since a generator among its arguments cannot be encoded a second time."""
    entry = f'"{key}":{json.dumps(value)}'
    return f"{text.removesuffix('}]')},{entry}}}]" if has_others else f"{text.removesuffix(']')},{{{entry}}}]"


def encode_arguments(name: str, args: tuple[object, ...], kwargs: dict[str, object]) -> bytes:
    parts: tuple[object, ...] = (args, kwargs)
    if name == "ot.keep":
        pickles = {key: kept.dump(key, value) for key, value in kwargs.items()}
        parts = (args, {key: kept.describe(value) for key, value in kwargs.items()}, {"pickles": pickles})
    elif results.Result.is_in_use and (texts := results.texts_in(parts)):
        parts = (args, kwargs, {"texts": texts})
    text = _encode_if_plain(parts) or _convert_and_encode(parts)
    encoded = text.encode(errors="backslashreplace")
    if len(encoded) > MAX_ARGUMENT_BYTES:
        raise ValueError("The arguments are over the limit of 256 MB")
    return encoded


def _encode_if_plain(parts: tuple[object, ...]) -> str | None:
    """Most arguments are JSON as they are, and need nothing set up to convert them."""
    try:
        return plain_json(parts)
    except (TypeError, ValueError):
        return None


def _convert_and_encode(parts: tuple[object, ...]) -> str:
    dates: list[str] = []
    # A value is converted once however often it occurs, so each Decimal is marked, and counted in the text.
    mark = os.urandom(16).hex()

    def noting_types(value: object) -> object:
        if isinstance(value, (date, time)):
            dates.append(value.isoformat())
        if isinstance(value, Decimal):
            return mark + str(value)
        return _argument(value)

    pieces = compact_json(parts, noting_types, strict=True).split(mark)
    decimals = [piece[: piece.index('"')] for piece in pieces[1:]]
    text = "".join(pieces)
    if dates:
        text = _with_attachment(text, "dates", sorted(set(dates)), has_others=len(parts) > 2)
    if decimals:
        text = _with_attachment(text, "decimals", decimals, has_others=len(parts) > 2 or bool(dates))
    return text


def decode_reply(text: str, notes: bytes) -> object:
    """wit/world.wit says what the notes hold."""
    if notes == b"string":
        return text
    if not text:
        raise _tool_error(json.loads(notes))
    if notes and notes != b"text":
        failures, text_items = json.loads(notes)
        items = _decode_items(text, set(text_items))
        for index, error in failures:
            items[index] = _tool_error(error)
        return items
    value = _decoder.raw_decode(text.lstrip() if text[0].isspace() else text)[0]
    return results.remember(value, text) if notes else value


def _decode_items(text: str, text_items: set[int]) -> list[object]:
    """The engine adds no space to such a list, so all between two commas is an item's own text."""
    items: list[object] = []
    start = 1
    while start < len(text) - 1:
        value, end = _decoder.raw_decode(text, _after_space(text, start))
        end = _after_space(text, end)
        items.append(results.remember(value, text[start:end]) if len(items) in text_items else value)
        start = end + 1
    return items


def _after_space(text: str, start: int) -> int:
    space: Any = _SPACE.match(text, start)
    return int(space.end())


def load_kept(name: str) -> object:
    encoded, notes = host.kept(encode_name(name))
    return kept.load(decode_reply(encoded.decode(), notes))


class Tool:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        encoded, notes = host.call(encode_name(self._name), encode_arguments(self._name, args, kwargs))
        text = encoded.decode()
        # A large reply is then held twice at most: as text and as a value.
        del encoded
        return decode_reply(text, notes)

    def __getattr__(self, part: str) -> "Tool":
        """Lets a tool named `a.b` be called as `pack.a.b()`."""
        if part.startswith("_"):
            raise AttributeError(part)
        return Tool(f"{self._name}.{part}")

    def __repr__(self) -> str:
        return f"<tool {self._name}: call it, or see ot.tool_info(name={self._name!r})>"


class FunctionOrTool(Tool):
    """A module's function and a server's tool of one name. Tools take no positional arguments."""

    def __init__(self, name: str, function: object) -> None:
        super().__init__(name)
        self._function = function

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        if args and callable(self._function):
            return self._function(*args, **kwargs)
        return super().__call__(*args, **kwargs)


class Pack:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, tool: str) -> object:
        if tool.startswith("__") and tool.endswith("__"):
            raise AttributeError(tool)
        # The next call in a loop then finds it as an attribute.
        found = vars(self)[tool] = Tool(f"{self.__name__}.{tool}")
        return found

    def __dir__(self) -> list[str]:
        info = Tool("ot.pack_info")(name=self.__name__, info="min")
        return [name.partition(".")[2] for name in info["tool_names"]] if isinstance(info, dict) else []

    def __repr__(self) -> str:
        return f"<pack {self.__name__}: see ot.help(query={self.__name__!r})>"


class PackAndModule(Pack):
    """A server and a module of one name, such as `time`."""

    # A script that reached a module may have changed it, which the next run must not see.
    has_used_a_module = False

    def __getattr__(self, name: str) -> object:
        module = __import__(self.__name__)
        if not hasattr(module, name):
            return super().__getattr__(name)
        PackAndModule.has_used_a_module = True
        value = getattr(module, name)
        tool = f"{self.__name__}.{name}"
        vars(self)[name] = FunctionOrTool(tool, value) if host.is_tool(encode_name(tool)) else value
        return vars(self)[name]
