"""What a gauge block showed about a profiler."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from weld_monitor.core.errors import InputError
from weld_monitor.core.settings import Section

MAX_SCALE_ERROR = 0.1


class Calibration(Section):
    format_version: Literal[1] = 1
    x_scale: float = Field(default=1.0, ge=1 - MAX_SCALE_ERROR, le=1 + MAX_SCALE_ERROR)
    """Multiplies the profiler's x to give true millimetres."""
    z_scale: float = Field(default=1.0, ge=1 - MAX_SCALE_ERROR, le=1 + MAX_SCALE_ERROR)
    """Multiplies its z."""
    tilt_deg: float = Field(default=0.0, gt=-90, lt=90)
    """The tilt that it sees in a level plate."""
    z_down: bool | None = None
    """Whether its topic's z is distance. A table of the block does not tell."""


def load_calibration(path: str) -> Calibration:
    try:
        return Calibration.model_validate_json(Path(path).read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"'{path}' is not a calibration: write one with 'weld gauge -o'") from None
