"""The region that a classifier was trained for, which `recipe.yaml` in its folder states."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from weld_monitor.core import user_yaml
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.paths import write_atomically
from weld_monitor.inference.model import load_model
from weld_monitor.senses.vision.settings import (
    WHOLE_FRAME,
    RegionSettings,
    RegionTable,
    VisionSettings,
)

_FILE = "recipe.yaml"
_HEADING = "# The region that this model was trained on. Training rewrites this file.\n"


class _Stated(BaseModel):
    regions: RegionTable = {}


def state_region(folder: Path, name: str, region: RegionSettings) -> None:
    """A recipe that the user keeps there is left alone."""
    path = folder / _FILE
    if not path.exists() or path.read_bytes().startswith(_HEADING.encode()):
        stated = json.dumps({name: region.model_dump(exclude_defaults=True)})
        write_atomically(path, f"{_HEADING}regions: {stated}\n".encode())


def _regions_of(model: str) -> dict[str, RegionSettings]:
    if not (path := load_model(model).folder / _FILE).is_file():
        return {}
    try:
        return _Stated.model_validate(user_yaml.parse(path)).regions
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}; correct it, or remove it") from None


def regions_trained_for(settings: VisionSettings) -> dict[str, RegionSettings]:
    """For a recipe that names classifiers but no regions."""
    table = {}
    if "model" in settings.model_fields_set:
        table = _regions_of(settings.model) or {WHOLE_FRAME: RegionSettings()}
    for name, model in settings.models.items():
        if not model or name == WHOLE_FRAME:
            continue
        if name not in (own := _regions_of(model)):
            raise InputError(
                f"the model {model} does not say where its region '{name}' lies: "
                "give the starting recipe the regions that it was trained on"
            )
        table[name] = own[name]
    return table
