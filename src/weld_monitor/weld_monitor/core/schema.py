"""The recipe's keys as a flat list, for ROS parameters and the reference."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel


@cache
def descriptions(section: type[BaseModel]) -> dict[str, str]:
    """The docstring under each field. pydantic would read them at the start of every command."""
    found = {}
    for base in reversed(section.__mro__[: section.__mro__.index(BaseModel)]):
        (definition,) = ast.parse(inspect.getsource(base)).body
        for statement in pairwise(ast.iter_child_nodes(definition)):
            match statement:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    found[name] = " ".join(text.split())
    return found


def keys(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each key's dotted name, its value in JSON's types, and its description."""
    values = section.model_dump(mode="json")
    for name in type(section).model_fields:
        if isinstance(inner := getattr(section, name), BaseModel):
            yield from keys(inner, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", values[name], descriptions(type(section)).get(name, "")
