"""The dimensions of one section of an open joint."""

from dataclasses import dataclass
from math import nan

from weld_monitor.samples import Header

NO_GROOVE = "no groove"


@dataclass(frozen=True, slots=True)
class GrooveGeometry:
    """NaN was not measured. Edges and root are the sensor's x; docs/groove.md defines the rest."""

    header: Header = Header()
    valid: bool = False
    reason: str = ""
    left_edge_mm: float = nan
    root_mm: float = nan
    right_edge_mm: float = nan
    opening_mm: float = nan
    gap_mm: float = nan
    depth_mm: float = nan
    mismatch_mm: float = nan
    area_mm2: float = nan
    standoff_mm: float = nan
    tilt_deg: float = nan


class Unmeasurable(Exception):
    """Why a profile gives no groove."""
