"""The objects through which a script calls tools."""

import json

import _pegboard
from _values import ToolError, as_argument

# The engine sends only valid JSON, so the checks around it in `json.loads` would be wasted on every call.
_decoder = json.JSONDecoder()


def _tool_error(error: dict[str, str]) -> ToolError:
    return ToolError(error["message"], error["code"], error.get("details"), error.get("hint"))


def _argument(value: object) -> object:
    return value._name if isinstance(value, Tool) else as_argument(value)


class Tool:
    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        text, errors = _pegboard.call(self._name, _pegboard.compact_json((args, kwargs), _argument, True))
        if text is None:
            raise _tool_error(json.loads(errors or ""))
        value = _decoder.raw_decode(text.lstrip() if text[0].isspace() else text)[0]
        if errors is not None:
            for index, error in json.loads(errors):
                value[index] = _tool_error(error)
        return value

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
        return Tool(f"{self.__name__}.{tool}")

    def __dir__(self) -> list[str]:
        info = Tool("ot.pack_info")(name=self.__name__, info="min")
        return [name.partition(".")[2] for name in info["tool_names"]] if isinstance(info, dict) else []

    def __repr__(self) -> str:
        return f"<pack {self.__name__}: see ot.help(query={self.__name__!r})>"


class PackAndModule(Pack):
    """A server and a module of one name, such as `time`."""

    def __getattr__(self, name: str) -> object:
        module = __import__(self.__name__)
        if not hasattr(module, name):
            return super().__getattr__(name)
        value, tool = getattr(module, name), f"{self.__name__}.{name}"
        vars(self)[name] = FunctionOrTool(tool, value) if _pegboard.is_tool(tool) else value
        return vars(self)[name]
