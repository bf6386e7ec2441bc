"""The recipe's `procedure` section: how the job is meant to be welded."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from weld_monitor.core.heat import THERMAL_EFFICIENCY
from weld_monitor.core.settings import Section
from weld_monitor.core.text import snake_case

LONGEST_TACK_S = 3.0


def _process_name(typed: str) -> str:
    if (name := snake_case(typed)) not in THERMAL_EFFICIENCY:
        raise ValueError(f"use one of {', '.join(THERMAL_EFFICIENCY)}")
    return name


class Procedure(Section):
    """The programmed values of the welding procedure."""

    process: Annotated[str, AfterValidator(_process_name)] = "mig_mag"
    """The welding process, such as `mag`, `pulsed`, `cmt`, `fcaw`, `stick`, `tig`, `plasma` or
    `saw`. It sets the thermal efficiency."""
    travel_speed_mm_s: float = Field(10.0, gt=0, le=1000)
    """Places findings along the seam where the cell reports no speed."""
    seam_length_mm: float | None = Field(None, gt=0, le=1e6)
    """How long the seam is. A weld that is shorter or longer is not ok; the crater begins here."""
    length_tolerance_percent: float = Field(5.0, gt=0, le=50)
    """How much a weld's length may differ from `seam_length_mm`."""
    gaps_mm: list[tuple[float, float]] = Field([], max_length=1000)
    """From and to where the arc is meant to be out, between the stitches of one weld."""
    tack_s: float | None = Field(None, gt=0, le=LONGEST_TACK_S)
    """How long the arc burns, if the weld is a tack. Its second half is judged as a whole."""
    scan_direction: Literal["forward", "backward"] | None = None
    """Whether the scan after the weld runs from its start or from its end. Without this, the
    robot's position tells."""
    plate_thickness_mm: float | None = Field(None, gt=0, le=500)
    """Thickness of the plate."""
    min_heat_input_kj_mm: float | None = Field(None, gt=0, le=50)
    """The lowest heat input that the procedure allows."""
    max_heat_input_kj_mm: float | None = Field(None, gt=0, le=50)
    """The highest heat input that the procedure allows."""

    @property
    def stitch_edges_mm(self) -> list[float]:
        """Where the arc lights and goes out, in turn."""
        return [0.0, *(edge for gap in self.gaps_mm for edge in gap), self.seam_length_mm or 0.0]

    @model_validator(mode="after")
    def _describes_one_weld(self) -> "Procedure":
        if self.tack_s and self.seam_length_mm:
            raise ValueError("a tack has no length: keep either tack_s or seam_length_mm")
        if self.gaps_mm and any(a >= b for a, b in pairwise(self.stitch_edges_mm)):
            raise ValueError("give seam_length_mm, and gaps_mm in rising order inside it")
        return self
