"""Says where on the part a weld's findings lie, and whether its millimetres were measured."""

import math
from dataclasses import replace

from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.samples import CellState

# A speed that comes a moment after the arc signal leaves this much unmeasured.
_NEGLIGIBLE_MM = 1.0


class Locator:
    def __init__(self) -> None:
        self.path = TorchPath()
        self._place_mm = self._assumed_mm = 0.0
        self._has_speed: bool | None = None  # None for a part that is judged on one picture

    def follow(self, place_mm: float, cell: CellState) -> None:
        has_speed = math.isfinite(cell.travel_speed_mm_s)
        if not has_speed:
            self._assumed_mm += place_mm - self._place_mm
        self._place_mm, self._has_speed = place_mm, self._has_speed or has_speed
        self.path.follow(place_mm, cell)

    def mark(self, summary: WeldSummary) -> WeldSummary:
        is_assumed = self._has_speed is False or self._assumed_mm > _NEGLIGIBLE_MM
        point_at = self.path.point_at
        findings = tuple(
            replace(each, start_xyz_mm=point_at(each.start_mm), end_xyz_mm=point_at(each.end_mm))
            for each in summary.findings
        )
        return replace(
            summary, findings=findings, length_assumed=is_assumed, robot_frame=self.path.frame
        )
