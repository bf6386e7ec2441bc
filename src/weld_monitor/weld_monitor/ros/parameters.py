"""Declares the nodes' parameters from the recipe's schema, and reads them back."""

import json
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from ruamel.yaml import YAML, YAMLError

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.wiring import NODES, SHARED_PARAMETERS, Setting
from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.core.schema import keys


def _declare(node: Node, name: str, default: Any, description: str) -> Any:
    """Read-only, since a record names the one recipe that judged its weld."""
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    return node.declare_parameter(name, default, descriptor).value


def _declare_own(node: Node, table: Mapping[str, tuple[Any, str]]) -> dict[str, Any]:
    values = {}
    for name, (default, description) in table.items():
        value = _declare(node, name, default, description)
        if isinstance(value, str) and not isinstance(default, str):
            raise InputError(f"the parameter {name} is '{value}': give a value like {default}")
        values[name] = type(default)(value)
    return values


def _declare_key(node: Node, name: str, value: Any, description: str) -> dict[str, Any]:
    """The override, if there is one. Tables, lists and unset keys travel as YAML text."""
    as_text = value is None or isinstance(value, dict | list)
    default = json.dumps(value) if as_text else value
    given = _declare(node, name, default, description)
    if given == default:
        return {}
    try:
        return {name: YAML(typ="safe").load(given) if as_text and isinstance(given, str) else given}
    except YAMLError:
        raise InputError(f"the parameter {name} is not YAML: write it as in a recipe") from None


def read_setting(nodes: Mapping[str, Node]) -> Setting:
    given: dict[str, Any] = {}
    for name, node in nodes.items():
        own = NODES[name].parameters if name in NODES else {}
        given |= _declare_own(node, {**SHARED_PARAMETERS, **own})
    recipe = load_recipe(given["recipe"])
    overrides: dict[str, Any] = {}
    for name, node in nodes.items():
        for section in NODES[name].sections if name in NODES else ():
            for key in keys(getattr(recipe, section), f"{section}."):
                overrides |= _declare_key(node, *key)
    cell = quote(f"{os.environ.get('ROS_DOMAIN_ID') or 0}{node.get_namespace()}".rstrip("/"), "")
    real = not given["rehearsal"]
    return Setting(
        book=RecipeBook.load(given["recipe"], overrides),
        shadow=given["shadow"],
        live=True,
        opens_devices=real,
        latch_path=paths.home() / "latches" / f"{cell}.json" if real else None,
        records_folder=None if real else paths.home() / "rehearsals",
        parameters=given,
    )
