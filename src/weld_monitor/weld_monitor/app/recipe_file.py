"""Reads recipes, and says where and why one is wrong."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.registry import KINDS
from weld_monitor.app.seam_recipes import SectionError
from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.core.seams import SeamSettings
from weld_monitor.core.user_yaml import entry, field_type, parse, tidied, what_is_wrong, where


def shipped_recipes() -> list[str]:
    return sorted(path.stem for path in paths.RECIPES.glob("*.yaml"))


def load_recipe(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Recipe:
    """Opens a shipped recipe or a file. `overrides` has keys such as "bead.lag_mm"."""
    path = paths.RECIPES / f"{name}.yaml" if name in shipped_recipes() else Path(name)
    document = _parse(path) if name else {}
    # A section that is named and left empty still adds its kind to the recipe.
    named: dict[Any, Any] = {
        k: {} if v is None and str(k).lower() in KINDS else v for k, v in document.items()
    }
    content = tidied(named, Recipe, _type_under)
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
    document = parse(path)
    if not isinstance(document, Mapping):
        raise InputError(f"{path} has no 'key: value' lines: write a recipe with 'weld teach'")
    return document


def _type_under(annotation: Any, key: Any, item: Any) -> Any:
    """Also for the sections that a recipe adds under names of its own."""
    if annotation == list[SeamSettings] and isinstance(key, int):
        return annotation
    if annotation == list[SeamSettings] and key not in SeamSettings.model_fields:
        annotation = Recipe
    if annotation is not Recipe or key in Recipe.model_fields:
        return field_type(annotation, key)
    if key == "regions":
        return field_type(field_type(Recipe, "vision"), "regions")
    spec = KINDS.get(str(entry(item, "kind")[1] or key).lower())
    return spec.settings if spec else None


def _explain(path: Path, document: Mapping[Any, Any], error: Mapping[str, Any]) -> str:
    place, given = error["loc"], error["input"]
    if isinstance(cause := error.get("ctx", {}).get("error"), SectionError):
        place = cause.place
    is_top_level = place[:2] == ("vision", "regions") and entry(document, "regions")[0]
    key = where(path, document, place[1:] if is_top_level else place)
    if isinstance(cause, SectionError):
        return f"{key} {cause}"
    if place == ("format_version",) and isinstance(given, int):
        return f"{key} is {given!r}, which this release cannot read: upgrade Weld Monitor"
    return key + what_is_wrong(error, document, Recipe, _type_under)
