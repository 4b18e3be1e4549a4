"""Installed packages that declare tools as entry points."""

from __future__ import annotations

from importlib.metadata import Distribution, EntryPoint, distributions

GROUPS = ("pegboard.tools", "oterm.tools")


def _declaring() -> dict[str, tuple[Distribution, list[EntryPoint]]]:
    found: dict[str, tuple[Distribution, list[EntryPoint]]] = {}
    for distribution in distributions():
        try:
            points = [point for point in distribution.entry_points if point.group in GROUPS]
            if points:
                found.setdefault(distribution.metadata["Name"], (distribution, points))
        except Exception:
            # One damaged package must not hide the others.
            continue
    return found


def packs() -> dict[str, str]:
    """Each package's name, with a text that changes when it is installed again."""
    return {
        name: f"{distribution.version} {hash_of(distribution.read_text('RECORD') or '')}"
        for name, (distribution, _) in _declaring().items()
        if name
    }


def hash_of(text: str) -> str:
    import hashlib

    return hashlib.sha256(text.encode()).hexdigest()


def entry_points(name: str) -> tuple[str, list[EntryPoint]]:
    """Also the package's summary."""
    distribution, points = _declaring()[name]
    summary = distribution.metadata.get_all("Summary") or [""]
    return summary[0], list({point.value: point for point in points}.values())
