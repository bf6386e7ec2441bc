"""Reads a field of any message, whether rclpy or a bag made the object."""

import dataclasses
import re
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError

_STEP = re.compile(r"[^.\[\]/]+")
_ARRAYS = (list, tuple, array, np.ndarray)
# Where the standard messages keep a point.
_TO_POINT = ("pose", "position", "point", "transform", "translation", "vector")
_MOST_DEPTH, _MOST_LISTED = 6, 40


class NoSuchFieldError(InputError):
    """No message of that type could have it."""


def field_names(message: Any) -> list[str]:
    """Nothing for a number, a text or an array."""
    if hasattr(message, "get_fields_and_field_types"):
        return list(message.get_fields_and_field_types())
    if dataclasses.is_dataclass(message):
        return [field.name for field in dataclasses.fields(message) if field.name[0].islower()]
    return []


def leaves(message: Any, prefix: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The path and value of each field that a signal could name. A point counts as one."""
    for name in field_names(message):
        value = getattr(message, name)
        if name == "header" or depth > _MOST_DEPTH:
            continue
        if field_names(value) and not is_point(value):
            yield from leaves(value, f"{prefix}{name}.", depth + 1)
        else:
            yield f"{prefix}{name}", value


def is_point(value: Any) -> bool:
    return field_names(value) == ["x", "y", "z"]


def value_at(message: Any, path: str) -> Any:
    """`path` is like pose.position or values[2]."""
    value = message
    for step in _STEP.findall(path):
        if step.isdecimal() and isinstance(value, _ARRAYS):
            if int(step) >= len(value):
                raise InputError(f"'{path}' is past the end of its {len(value)} values: lower it")
            value = value[int(step)]
        elif step in field_names(value):
            value = getattr(value, step)
        else:
            raise NoSuchFieldError(f"it has no field '{path}': use {_choices(message)}")
    return value


def scalar_at(message: Any, path: str) -> Any:
    """A message with one field, such as std_msgs/Bool, stands for that field."""
    value = value_at(message, path)
    while len(names := field_names(value)) == 1:
        value = getattr(value, names[0])
    if names or isinstance(value, _ARRAYS):
        what = f"'{path}' holds" if path else "it has"
        raise NoSuchFieldError(
            f"{what} several values: give one of {_choices(message)} as the field"
        )
    return value[0] if isinstance(value, bytes) else value  # how rclpy gives a byte


def point_at(message: Any, paths: Sequence[str]) -> list[Any]:
    """From a point, a pose, a transform, an array that begins with x, y and z, or single axes."""
    if len(paths) > 1:
        return [scalar_at(message, path) for path in paths]
    value = value_at(message, paths[0])
    while inner := next((name for name in _TO_POINT if name in field_names(value)), ""):
        value = getattr(value, inner)
    if is_point(value):
        return [value.x, value.y, value.z]
    return list(value[:3]) if isinstance(value, _ARRAYS) else [scalar_at(message, paths[0])]


def frame_of(message: Any) -> str:
    return str(getattr(getattr(message, "header", None), "frame_id", ""))


def _choices(message: Any) -> str:
    paths = [
        f"{path}[0]" if isinstance(value, _ARRAYS) else path for path, value in leaves(message)
    ]
    return ", ".join(paths[:_MOST_LISTED]) + (" and more" if len(paths) > _MOST_LISTED else "")
