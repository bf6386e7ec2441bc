"""recording.yaml: what the files of a weld folder do not say themselves."""

from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field, ValidationError

from weld_monitor.core.errors import InputError
from weld_monitor.core.settings import Section
from weld_monitor.core.text import printable
from weld_monitor.core.user_yaml import parse, tidied, what_is_wrong, where

Reading = Literal["current", "voltage", "wire_feed", "travel_speed", "gas_flow"]


class FileSettings(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str = Field("", max_length=100)
    """The name of its stream, if that is not the file's stem."""
    offset_s: float = Field(0.0, ge=-3600, le=3600)
    """How long after the others it began."""
    rate_hz: float | None = Field(None, ge=0.1, le=1e7)
    """Its frames, rows or profiles a second. It takes the place of any times in the file."""
    z: Literal["up", "down"] | None = None
    """Whether the z of its profiles is height (up), or distance from the sensor (down)."""
    pitch_mm: float | None = Field(None, ge=0.001, le=10)
    """The step in x between the columns of a matrix of profiles."""
    readings: list[Reading] = []
    """What the cell takes from this log, even if another log has it too."""
    units: dict[Reading | Literal["time"], str] = {}
    """The units of this log's columns, where its header does not give them."""
    scan: bool = False
    """Whether its profiles are of a scan after the weld, so that it follows the other files."""
    ignore: bool = False
    """Whether to leave it out."""


class Description(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    files: dict[str, FileSettings] = {}
    """By the path of each file, or folder of images, from the weld folder."""


def read_description(path: Path) -> dict[Path, FileSettings]:
    document = parse(path) or {}
    try:
        files = Description.model_validate(tidied(document, Description)).files
    except ValidationError as error:
        first = error.errors()[0]
        fault = where(path, document, first["loc"]) + what_is_wrong(first, document, Description)
        raise InputError(printable(fault)) from None
    described = {path.parent / name.replace("\\", "/"): one for name, one in files.items()}
    for file in described:
        if not file.exists():
            raise InputError(f"{path}: there is no file '{file}': give its path from this folder")
        if described[file].scan and described[file].offset_s:
            raise InputError(
                f"{path}: the scan '{file.name}' follows the other files: remove its offset_s, "
                "or else remove scan and give the log a column scan"
            )
    return described
