"""What a Python pack may import from Pegboard, under OneTool's names."""

from . import config, logging, tools

__all__ = ["config", "logging", "tools"]
