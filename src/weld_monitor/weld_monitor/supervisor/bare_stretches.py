"""Where a profiler saw bare plate, though the arc had burned there."""

import math

import numpy as np

from weld_monitor.supervisor.welded import Welded

# Anything shorter may be a stray profile or two.
_SHORTEST_MM = 1.5


class BareStretches:
    """Takes one sense's samples in the seam's order."""

    def __init__(self) -> None:
        self._since_mm = math.nan
        self._ends_mm: dict[float, float] = {}  # by their starts

    def add(self, place_mm: float, is_bare: bool) -> None:
        if not is_bare:
            self._since_mm = math.nan
        elif math.isnan(self._since_mm):
            self._since_mm = place_mm
        elif place_mm - self._since_mm >= _SHORTEST_MM:
            self._ends_mm[self._since_mm] = place_mm

    def first(self, welded: Welded, ramp_mm: float) -> tuple[float, float] | None:
        """From and to where, of those that reach in between the ramps."""
        for span_mm in self._ends_mm.items():
            if welded.holds(np.array(span_mm), ramp_mm).any():
                return span_mm
        return None
