"""Reads recipes, and says where and why one is wrong."""

import difflib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML, YAMLError, events

from weld_monitor.app.recipe import Recipe, SectionError
from weld_monitor.app.registry import KINDS
from weld_monitor.core import paths
from weld_monitor.core.errors import InputError

MAX_BYTES = 256_000
MAX_NESTING = 12
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,(\d{1,2}|\d{4,})|[-+]?0,\d+")
_NUMBER_WITH_UNIT = re.compile(r"[-+]?[\d.,]+\s*[^\d\s.,].*")


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in paths.RECIPES.glob("*.yaml"))


def load_recipe(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Opens a shipped recipe or a file. `overrides` has keys such as "bead.lag_mm"."""
    path = paths.RECIPES / f"{name}.yaml" if name in shipped_recipes() else Path(name)
    document = _parse(path) if name else {}
    content = _tidied(document, Recipe)
    content.setdefault("name", path.stem)
    for dotted, value in (overrides or {}).items():
        _override(content, dotted, value)
    try:
        return Recipe.model_validate(content, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise InputError(_explain(path, document, error.errors()[0])) from None


def _override(content: dict[str, Any], dotted: str, value: Any) -> None:
    *sections, key = dotted.split(".")
    # One job's recipe may lack a section that another has.
    if sections and sections[0] not in (*content, *Recipe.model_fields):
        return
    if dotted == "vision.regions":
        content.pop("regions", None)
    for part in sections:
        content = content.setdefault(part, {})
        if not isinstance(content, dict):
            raise InputError(f"the parameter {dotted} is no key of the recipe: correct its name")
    content[key] = value


def _parse(path: Path) -> Mapping[Any, Any]:
    if not path.is_file():
        raise InputError(
            f"no recipe at '{path}': give a YAML file or one of {', '.join(shipped_recipes())}"
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 1000} kB: give a recipe, not data")
    data, depth = path.read_bytes(), 0
    try:
        for event in YAML().parse(data):
            depth += isinstance(event, events.CollectionStartEvent)
            depth -= isinstance(event, events.CollectionEndEvent)
            if depth > MAX_NESTING or isinstance(event, events.AliasEvent):
                line = event.start_mark.line + 1
                raise InputError(f"{path}:{line}: write it out, with no alias or deep nesting")
        document = YAML().load(data)
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        place = f"{path}:{mark.line + 1}" if mark else path
        raise InputError(f"{place}: {problem}; save it as UTF-8 YAML, indented by spaces") from None
    if not isinstance(document, Mapping):
        raise InputError(f"{path} has no 'key: value' lines: write a recipe with 'weld teach'")
    return document


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and not get_args(annotation):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_section_in, get_args(annotation))), None)


def _step(annotation: Any, key: Any, item: Any) -> Any:
    """The type of the `item` that stands under `key` in a value of type `annotation`."""
    if annotation is Recipe and key not in Recipe.model_fields:
        return _added_type(key, item)
    section = _section_in(annotation)
    if section is None or "dict[" in str(annotation):
        return section or annotation
    field = section.model_fields.get(key)
    return field.annotation if field else None


def _added_type(name: Any, content: Any) -> Any:
    if name == "regions":
        return _step(_step(Recipe, "vision", None), "regions", None)
    kind = _entry(content, "kind")[1] or name
    spec = KINDS.get(str(kind).lower())
    return spec.settings if spec else None


def _entry(content: Any, key: Any) -> tuple[Any, Any]:
    """The key as it was typed, in any letter case, and its value."""
    pairs = content.items() if isinstance(content, Mapping) else ()
    return next(((k, v) for k, v in pairs if str(k).lower() == str(key).lower()), (None, None))


def _tidied(value: Any, annotation: Any) -> Any:
    """Plain data, forgiving letter case, decimal commas and sections left empty."""
    if isinstance(value, Mapping):
        named_by_user = "dict[" in str(annotation)
        tidy = {}
        for key, item in value.items():
            key = key.lower() if isinstance(key, str) and not named_by_user else key
            if key in tidy:
                raise InputError(f"the recipe has the key {key} twice: keep one")
            inner = _step(annotation, key, item)
            if item is None and annotation is Recipe and key in KINDS:
                item = {}
            if item is not None or not (_section_in(inner) or "dict[" in str(inner)):
                tidy[key] = _tidied(item, inner)
        return tidy
    if isinstance(value, list):
        return [_tidied(item, annotation) for item in value]
    if isinstance(value, str):
        if "float" in str(annotation) and _DECIMAL_COMMA.fullmatch(value):
            return value.replace(",", ".")
        if f"'{value.lower()}'" in str(annotation):
            return value.lower()
    return value


def _line(document: Any, place: Sequence[Any]) -> int | None:
    line = None
    for part in place:
        key, inner = _entry(document, part)
        if key is None:
            break
        line, document = document.lc.key(key)[0] + 1, inner
    return line


def _explain(path: Path, document: Mapping[Any, Any], error: Mapping[str, Any]) -> str:
    place, given = error["loc"], error["input"]
    if isinstance(cause := error.get("ctx", {}).get("error"), SectionError):
        place = cause.place
    is_top_level = place[:2] == ("vision", "regions") and _entry(document, "regions")[0]
    typed = place[1:] if is_top_level else place
    line = _line(document, typed)
    where = f"{path}{f':{line}' if line else ''}: {'.'.join(map(str, typed))}".rstrip(": ")
    if isinstance(cause, SectionError):
        return f"{where} {cause}"
    if error["type"] == "extra_forbidden":
        annotation: Any = Recipe
        for part in place[:-1]:
            annotation = _step(annotation, part, _entry(document, part)[1])
        names = list((_section_in(annotation) or Recipe).model_fields)
        nearest = difflib.get_close_matches(str(place[-1]), names, n=1, cutoff=0)[0]
        return f"{where} is not a key: the nearest is '{nearest}' (keys end in their unit)"
    if place == ("format_version",) and isinstance(given, int):
        return f"{where} is {given!r}, which this release cannot read: upgrade Weld Monitor"
    if error["type"].endswith("_parsing") and _NUMBER_WITH_UNIT.fullmatch(str(given)):
        return f"{where} is '{given}': give a bare number, in the unit that ends the key"
    found = "" if isinstance(given, dict) else f" is {str(given)[:60]!r}"
    return f"{where}{found}: {error['msg'].removeprefix('Value error, ')}"
