"""Declares the nodes' parameters, and reads the overrides of the recipe's keys."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from ruamel.yaml import YAML, YAMLError

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.errors import InputError
from weld_monitor.core.schema import keys
from weld_monitor.core.settings import Section

# Each parameter's value and meaning.
Table = Mapping[str, tuple[Any, str]]


def _descriptor(description: str) -> ParameterDescriptor:
    """Read-only, since a record names the one recipe that judged its weld."""
    return ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)


def declare(node: Node, table: Table) -> dict[str, Any]:
    """The values that the node was given, or else those of the table."""
    values = {}
    for name, (default, description) in table.items():
        value = node.declare_parameter(name, default, _descriptor(description)).value
        if isinstance(value, str) and not isinstance(default, str):
            raise InputError(f"the parameter {name} is '{value}': give a value like {default}")
        values[name] = type(default)(value)
    return values


def _travels_as_text(value: Any) -> bool:
    return value is None or isinstance(value, dict | list)


def show(node: Node, table: Table) -> None:
    """Declares values that are already settled, for `ros2 param` to show."""
    for name, (value, description) in table.items():
        shown = json.dumps(value) if _travels_as_text(value) else value
        node.declare_parameter(name, shown, _descriptor(description), ignore_override=True)


def show_sections(node: Node, sections: Mapping[str, Section], names: Iterable[str]) -> None:
    for name in names:
        show(node, {key: (value, text) for key, value, text in keys(sections[name], f"{name}.")})


def recipe_overrides(nodes: Iterable[Node], book: RecipeBook, layout: Layout) -> dict[str, Any]:
    """Each key of the recipe that one of the nodes was given, whether or not it uses that key."""
    sections = {**layout.sections, **dict(book.base)}
    overrides: dict[str, Any] = {}
    for node in nodes:
        # rclpy has no public way to list overrides before they are declared.
        for name, parameter in node._parameter_overrides.items():
            first, dot, _ = name.partition(".")
            if dot and isinstance(section := sections.get(first), Section):
                value = _parsed(name, parameter.value, section)
                if overrides.setdefault(name, value) != value:
                    raise InputError(f"two nodes are given different values of {name}: give one")
    return overrides


def _parsed(name: str, given: Any, section: Section) -> Any:
    """Tables, lists and unset keys travel as YAML text."""
    usual = {key: value for key, value, _ in keys(section)}.get(name.partition(".")[2], "")
    if not (isinstance(given, str) and _travels_as_text(usual)):
        return given.tolist() if hasattr(given, "tolist") else given
    try:
        return YAML(typ="safe").load(given)
    except YAMLError:
        raise InputError(f"the parameter {name} is not YAML: write it as in a recipe") from None
