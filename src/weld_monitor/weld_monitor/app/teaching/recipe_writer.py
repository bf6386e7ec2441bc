"""Writes a recipe with its notes, and each key's meaning, as comments."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from ruamel.yaml import YAML, CommentedSeq

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.plain import plain
from weld_monitor.core.schema import descriptions
from weld_monitor.core.text import printable


def _comment(text: str, indent: str = "") -> list[str]:
    lead = f"{indent}# "
    return textwrap.wrap(printable(text), 100, initial_indent=lead, subsequent_indent=lead)


def _with_rows(value: Any) -> Any:
    """A list of numbers goes on one line, so that a table reads as one."""
    if isinstance(value, dict):
        return {key: _with_rows(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    items = CommentedSeq(map(_with_rows, value))
    if all(isinstance(item, int | float) for item in value):
        items.fa.set_flow_style()
    return items


def _entry(key: str, value: Any) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.representer.ignore_aliases = lambda *_: True
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump({key: _with_rows(plain(value))}, text)
    return text.getvalue().rstrip()


def _section(name: str, content: Mapping[str, Any], schema: type[BaseModel]) -> list[str]:
    lines = [f"{name}:"]
    if content.get("kind", name) != name:
        lines.append(f"  kind: {content['kind']}")
    for key, description in descriptions(schema).items():
        if key in content:
            lines += _comment(description, "  ")
            lines.append(textwrap.indent(_entry(key, content[key]), "  "))
    return lines


def _seams(entries: Sequence[Mapping[str, Any]], notes: Mapping[str, Sequence[str]]) -> list[str]:
    if not entries:
        return []
    lines = ["", *(line for note in notes.get("seams", ()) for line in _comment(note)), "seams:"]
    for index, entry in enumerate(entries):
        lines += [line for note in notes.get(f"seams.{index}", ()) for line in _comment(note, "  ")]
        text = "\n".join(_entry(key, value) for key, value in entry.items()) or "{}"
        lines.append("  - " + textwrap.indent(text, "    ").lstrip())
    return lines


def recipe_text(content: Mapping[str, Any], notes: Mapping[str, Sequence[str]]) -> str:
    lines = [line for note in notes.get("", ()) for line in _comment(note)]
    content = {"format_version": Recipe().format_version, **content}
    for name, default in Recipe.model_validate(content):
        if name == "seams" or not (value := content.get(name)):
            continue
        if isinstance(value, dict):
            lines.append("")
        lines += [line for note in notes.get(name, ()) for line in _comment(note)]
        if not isinstance(default, BaseModel):
            lines.append(_entry(name, value))
            continue
        if name == "vision" and "regions" in value:
            value = dict(value)
            lines += [_entry("regions", value.pop("regions")), ""]
        lines += _section(name, value, type(default))
    return "\n".join(lines + _seams(content.get("seams", ()), notes)) + "\n"
