"""Waiting on conditions, so that a slow machine only makes a test slow."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import psutil

T = TypeVar("T")

PATIENCE = 60.0


def until(probe: Callable[[], T | None], patience: float = PATIENCE) -> T:
    """Calls `probe` until it gives something true, and returns that."""
    deadline, pause = time.monotonic() + patience, 0.005
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition never held. Its last value was {found!r}.")
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return found


def is_alive(process: psutil.Process) -> bool:
    """A zombie counts as dead: in a container, nothing may ever reap it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def until_gone(processes: Iterable[psutil.Process], patience: float = PATIENCE) -> None:
    watched = list(processes)
    try:
        until(lambda: not any(map(is_alive, watched)), patience)
    except TimeoutError:
        raise TimeoutError(
            f"Still running: {[each.cmdline() for each in watched if is_alive(each)]}"
        ) from None
