"""The recipe's keys as a flat list, for ROS parameters and the reference."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel


def keys(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each key's dotted name, its value in JSON's types, and its description."""
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        if isinstance(inner := getattr(section, name), BaseModel):
            yield from keys(inner, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", values[name], " ".join((field.description or "").split())
