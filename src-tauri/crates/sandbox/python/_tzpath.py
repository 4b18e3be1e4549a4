"""Stands in for `zoneinfo._tzpath`, and serves zones from the database built into the worker."""

import io
import zoneinfo._common as common

import _pegboard

TZPATH = ()


class InvalidTZPathWarning(RuntimeWarning):
    pass


def reset_tzpath(to: object = None) -> None:
    raise PermissionError("The sandbox has only its built-in time zones")


def find_tzfile(key: str) -> None:
    """No zone is a file, so `zoneinfo` turns to `load_tzdata`."""


def available_timezones() -> set[str]:
    return set(_pegboard.zone_names())


def load_tzdata(key: str) -> io.BytesIO:
    data = _pegboard.zone_data(key)
    if data is None:
        raise common.ZoneInfoNotFoundError(f"No time zone found with key {key}")
    return io.BytesIO(data)


vars(common).update(load_tzdata=load_tzdata)
