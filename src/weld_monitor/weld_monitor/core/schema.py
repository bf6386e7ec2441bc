"""The recipe's keys as a flat list, for ROS parameters, taught recipes and the reference."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest
from typing import Any

from pydantic import BaseModel


@cache
def _classes_in(module: Any) -> dict[str, ast.ClassDef]:
    statements = ast.parse(inspect.getsource(module)).body
    return {each.name: each for each in statements if isinstance(each, ast.ClassDef)}


def _own_docstrings(section: type) -> Iterator[tuple[str, str]]:
    """Each field with the string under it. Pydantic could read them, but would at every start."""
    body = _classes_in(inspect.getmodule(section))[section.__name__].body
    for statement, following in zip_longest(body, body[1:]):
        match statement, following:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                yield name, " ".join(text.split())
            case ast.AnnAssign(ast.Name(name)), _:
                yield name, ""


def descriptions(section: type[BaseModel]) -> dict[str, str]:
    """The meaning of each key that has one, on one line."""
    texts: dict[str, str] = {}
    for base in reversed(section.__mro__):
        if issubclass(base, BaseModel) and base is not BaseModel:
            texts.update(_own_docstrings(base))
    return {name: texts[name] for name in section.model_fields if texts.get(name)}


def keys(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each key's dotted name, its value in JSON's types, and its description."""
    values, meanings = section.model_dump(mode="json"), descriptions(type(section))
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from keys(value, f"{prefix}{name}.")
        elif name in meanings:
            yield f"{prefix}{name}", values[name], meanings[name]
