"""recording.yaml: what the files of a weld folder do not say themselves."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError
from ruamel.yaml import YAML, YAMLError

from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.settings import Section

Reading = Literal["current", "voltage", "wire_feed", "travel_speed", "gas_flow"]


class FileSettings(Section):
    name: str = Field("", max_length=100)
    """The name of its stream, if that is not the file's stem."""
    offset_s: float = Field(0.0, ge=-3600, le=3600)
    """How long after the others it began."""
    rate_hz: float | None = Field(None, ge=0.1, le=1e7)
    """Its frames, rows or profiles a second. It takes the place of any times in the file."""
    z: Literal["up", "down"] | None = None
    """Whether the z of its profiles is height (up), or distance from the sensor (down)."""
    readings: tuple[Reading, ...] = ()
    """What the cell takes from this log, even if another log has it too."""
    units: dict[Reading | Literal["time"], str] = {}
    """The units of this log's columns, where its header does not give them."""
    ignore: bool = False
    """Whether to leave it out."""


class Description(Section):
    files: dict[str, FileSettings] = {}
    """By the path of each file, or folder of images, from the weld folder."""


def read_description(path: Path) -> dict[Path, FileSettings]:
    try:
        files = Description.model_validate(YAML(typ="safe").load(path) or {}).files
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}") from None
    except YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
    described = {path.parent / name.replace("\\", "/"): one for name, one in files.items()}
    for file in described:
        if not file.exists():
            raise InputError(f"{path}: there is no file '{file}': give its path from this folder")
    return described
