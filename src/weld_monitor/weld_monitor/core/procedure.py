"""The recipe's `procedure` section: how the job is meant to be welded."""

from typing import Literal

from pydantic import Field

from weld_monitor.core.settings import Section


class Procedure(Section):
    """The programmed values of the welding procedure."""

    process: Literal["mig_mag", "mma", "tig"] = "mig_mag"
    """The welding process, which sets the thermal efficiency."""
    travel_speed_mm_s: float = Field(10.0, gt=0, le=1000)
    """Places findings along the seam where the cell reports no speed."""
    seam_length_mm: float | None = Field(None, gt=0, le=1e6)
    """Where the crater begins, if the cell's arc signal stays on while it is filled."""
    plate_thickness_mm: float | None = Field(None, gt=0, le=500)
    """Thickness of the plate."""
    min_heat_input_kj_mm: float | None = Field(None, gt=0, le=50)
    """The lowest heat input that the procedure allows."""
    max_heat_input_kj_mm: float | None = Field(None, gt=0, le=50)
    """The highest heat input that the procedure allows."""
