"""Secrets and settings."""

from __future__ import annotations

import copy
import os
from typing import Any

from _pegboard_host import link


def get_secret(name: str) -> str | None:
    """From the secrets file or the environment; inside a tool, also from the secret store."""
    if name in link.SETUP["encrypted"]:
        raise link.ToolError(link.SETUP["encrypted"][name], "NOT_CONFIGURED")
    secret: str | None = link.SETUP["secrets"].get(name)
    if secret is None:
        try:
            secret = link.ask({"secret": name})
        except link.ToolError:
            secret = os.environ.get(name)
    return secret


def get_tool_config(pack: str, schema: Any = None) -> Any:
    """`tools.<pack>` as a dict, or as an instance of `schema`: a pydantic model or a dataclass."""
    if pack in link.SETUP["unfilled"]:
        raise link.ToolError(f"tools.{pack}: {link.SETUP['unfilled'][pack]}", "NOT_CONFIGURED")
    settings = copy.deepcopy(link.SETUP["settings"].get(pack) or {})
    if schema is None:
        return settings
    if hasattr(schema, "model_validate"):
        return schema.model_validate(settings)
    known = getattr(schema, "__dataclass_fields__", settings)
    return schema(**{key: value for key, value in settings.items() if key in known})
