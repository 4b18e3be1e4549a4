"""Timed lines in the pack's log."""

from __future__ import annotations

import json
import sys
import time
from typing import Any


class LogSpan:
    """Writes its fields, its duration and any error as one line when the block ends."""

    def __init__(self, span: str = "", **fields: Any) -> None:
        self.fields, self._began = {"span": span, **fields}, time.monotonic()

    def add(self, key: str | None = None, value: Any = None, **fields: Any) -> LogSpan:
        self.fields.update(fields if key is None else {key: value, **fields})
        return self

    def __enter__(self) -> LogSpan:
        self._began = time.monotonic()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.add(duration_ms=round((time.monotonic() - self._began) * 1000, 1))
        if error:
            self.add(error=f"{type(error).__name__}: {error}")
        print(json.dumps(self.fields, default=str, skipkeys=True), file=sys.stderr)
