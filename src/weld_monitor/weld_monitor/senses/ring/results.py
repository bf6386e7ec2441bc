"""What the round-seam sense publishes besides its evidence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from weld_monitor.samples import Header


@dataclass(frozen=True, slots=True)
class RingInspection:
    """See RingInspection.msg for each field. What was not measured is NaN."""

    header: Header
    found: bool
    result: str
    reason: str
    part_type: str = ""
    part_x_px: float = math.nan
    part_y_px: float = math.nan
    part_radius_px: float = math.nan
    seam_x_px: float = math.nan
    seam_y_px: float = math.nan
    inner_radius_px: float = math.nan
    outer_radius_px: float = math.nan
    offset_px: float = math.nan
    width_px: float = math.nan
    min_width_px: float = math.nan
    max_width_px: float = math.nan
    continuity: float = math.nan
    part_radius_mm: float = math.nan
    inner_radius_mm: float = math.nan
    outer_radius_mm: float = math.nan
    offset_mm: float = math.nan
    width_mm: float = math.nan
    min_width_mm: float = math.nan
    max_width_mm: float = math.nan
    suspicion: float = math.nan
    anomaly_score: float = math.nan
    worst_deg: float = math.nan
    defects: Mapping[str, float] = field(default_factory=dict)
    widths_px: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))
