"""The recipe's keys as a flat list, for ROS parameters, taught recipes and the reference."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel


def descriptions(section: type[BaseModel]) -> dict[str, str]:
    """The meaning of each key that has one, on one line."""
    return {
        name: " ".join(field.description.split())
        for name, field in section.model_fields.items()
        if field.description
    }


def keys(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each key's dotted name, its value in JSON's types, and its description."""
    values, meanings = section.model_dump(mode="json"), descriptions(type(section))
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from keys(value, f"{prefix}{name}.")
        elif name in meanings:
            yield f"{prefix}{name}", values[name], meanings[name]
