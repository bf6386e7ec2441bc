"""The gaps that a stitch weld is meant to have."""

import math
from bisect import bisect_right
from itertools import pairwise

from weld_monitor.core.procedure import Procedure
from weld_monitor.supervisor.course import Course, Zone

# A stitch may begin or end this far, or this long, from its place.
_SLACK_MM, _SLACK_S = 2.0, 0.3
_LEAST_SHARE = 0.5


class Stitches:
    def __init__(self, procedure: Procedure, course: Course) -> None:
        self._procedure, self._course = procedure, course
        slack_mm = max(_SLACK_MM, _SLACK_S * procedure.travel_speed_mm_s)
        self._gaps_mm = [(start - slack_mm, end + slack_mm) for start, end in procedure.gaps_mm]
        self._middles_mm = [(start + end) / 2 for start, end in procedure.gaps_mm]

    @property
    def is_in_gap(self) -> bool:
        begun = bisect_right(self._gaps_mm, (self._course.position_mm, math.inf))
        return begun > 0 and self._course.position_mm <= self._gaps_mm[begun - 1][1]

    @property
    def is_stitch_ending(self) -> bool:
        """Whether the torch is in the first half of a gap, or about to enter it."""
        ahead = bisect_right(self._middles_mm, self._course.position_mm)
        return ahead < len(self._gaps_mm) and self._course.position_mm >= self._gaps_mm[ahead][0]

    def unplanned_s(self, start_s: float, end_s: float) -> float:
        """How much of that time the torch spent outside the gaps."""
        course, unplanned_s = self._course, end_s - start_s
        for start_mm, end_mm in self._gaps_mm:
            if start_mm <= course.position_mm:
                left_s = course.time_at(end_mm)
                unplanned_s -= max(min(end_s, left_s) - max(start_s, course.time_at(start_mm)), 0)
        return unplanned_s

    def excused_mm(self) -> float:
        """How much was left unwelded in the gaps."""
        return sum(self._unwelded_mm(*gap) for gap in self._gaps_mm)

    def _unwelded_mm(self, start_mm: float, end_mm: float) -> float:
        place_at = self._course.place_at
        return sum(
            max(min(place_at(end_s), end_mm) - max(place_at(start_s), start_mm), 0)
            for zone, start_s, end_s in self._course.stretches()
            if zone == Zone.UNWELDED
        )

    def doubt(self) -> str:
        """Says so if a stitch or a gap is mostly missing."""
        edges_mm = self._procedure.stitch_edges_mm if self._gaps_mm else []
        for index, (start_mm, end_mm) in enumerate(pairwise(edges_mm)):
            unreached_mm = max(end_mm - max(self._course.position_mm, start_mm), 0)
            unwelded = (self._unwelded_mm(start_mm, end_mm) + unreached_mm) / (end_mm - start_mm)
            place = f"from {start_mm:g} to {end_mm:g} mm"
            if index % 2 == 0 and unwelded > _LEAST_SHARE:
                return f"the stitch {place} is missing"
            if index % 2 == 1 and unwelded < _LEAST_SHARE:
                return f"the arc burned through the gap {place}"
        return ""
