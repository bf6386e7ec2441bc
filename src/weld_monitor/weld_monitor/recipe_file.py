"""Reads recipes."""

from pathlib import Path

from ruamel.yaml import YAML

from weld_monitor import paths
from weld_monitor.recipe import Recipe


def load_recipe(name_or_path: str | Path) -> Recipe:
    shipped = paths.RECIPES / f"{name_or_path}.yaml"
    path = shipped if shipped.is_file() else Path(name_or_path)
    return Recipe.model_validate(YAML().load(path), context={"folder": path.parent})
