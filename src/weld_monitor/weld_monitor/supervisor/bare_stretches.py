"""Where a profiler saw no bead, though the arc had burned there."""

import math
from array import array
from bisect import bisect_right

import numpy as np

from weld_monitor.core.evidence import HOLLOW, Evidence, Status
from weld_monitor.supervisor.welded import Welded

# Anything shorter may be a stray profile or two.
_SHORTEST_MM, _SHORTEST_BEAD_MM = 1.5, 1.0
# A shallower hollow is left to the sense's own limits.
_LEAST_DEPTH_MM = 0.5


class BareStretches:
    """Takes one sense's samples in the seam's order. A hollow in place of the bead counts too."""

    def __init__(self) -> None:
        self._since_mm = self._bead_since_mm = math.nan
        self._ends_mm: dict[float, float] = {}  # by their starts
        self._bead_places_mm = array("d")

    def add(self, place_mm: float, evidence: Evidence) -> None:
        measures = evidence.measures
        is_sunk = HOLLOW in measures and measures.get("underfill_mm", 0.0) >= _LEAST_DEPTH_MM
        if is_sunk or evidence.shows_bare_plate():
            self._add_bare(place_mm)
        elif evidence.status == Status.OK:
            self._add_bead(place_mm)

    def _add_bare(self, place_mm: float) -> None:
        self._bead_since_mm = math.nan
        if math.isnan(self._since_mm):
            self._since_mm = place_mm
        elif place_mm - self._since_mm >= _SHORTEST_MM:
            self._ends_mm[self._since_mm] = place_mm

    def _add_bead(self, place_mm: float) -> None:
        self._since_mm = math.nan
        if math.isnan(self._bead_since_mm):
            self._bead_since_mm = place_mm
        elif place_mm - self._bead_since_mm >= _SHORTEST_BEAD_MM:
            self._bead_places_mm.append(place_mm)

    def _is_between_beads(self, place_mm: float, welded: Welded) -> bool:
        """Those of one stitch, since each stitch has its own ramps."""
        beads_mm = self._bead_places_mm
        after = bisect_right(beads_mm, place_mm)
        return 0 < after < len(beads_mm) and not welded.has_gap(*beads_mm[after - 1 : after + 1])

    def first(self, welded: Welded, ramp_mm: float) -> tuple[float, float] | None:
        """From and to where. In a ramp, a bead may begin late or end early, but must not break."""
        for start_mm, end_mm in self._ends_mm.items():
            ends_mm = np.array([start_mm, end_mm])
            is_break = self._is_between_beads(start_mm, welded)
            is_welded = welded.holds(np.linspace(start_mm, end_mm), 0.0).all()
            if (is_break and is_welded) or welded.holds(ends_mm, ramp_mm).any():
                return start_mm, end_mm
        return None
