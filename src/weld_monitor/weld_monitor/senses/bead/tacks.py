"""Tells where a bead runs over a tack, which swells it for a short way and is no defect."""

import math
from collections import deque
from statistics import median

LONGEST_TACK_MM = 25.0
# As shares of the bead before it. A cold bead is higher too, but narrower.
_LEAST_AREA, _MOST_AREA, _LEAST_WIDTH = 1.05, 1.6, 0.98
# A bead that spreads and gets lower, as an overheated one does, runs over no tack.
_LEAST_HEIGHT = 0.9
# A bead with less than this share of its usual area has a valley, which no tack explains.
_VALLEY_AREA = 0.9
# Tacks take up no more of a seam than 1 mm for each 3 mm between them.
_TACK_MM_PER_CLEAR_MM = 1 / 3
_USUAL_FROM_MM, _USUAL_OVER_MM = 5, 21


class TackWatch:
    """Takes the sections of one bead in order, past its start ramp."""

    def __init__(self) -> None:
        self.is_over_tack = False
        # The last place where the bead's size changed in a way that is no tack.
        self.unexplained_mm = -math.inf
        self._areas: deque[float] = deque(maxlen=_USUAL_OVER_MM)
        self._widths: deque[float] = deque(maxlen=_USUAL_OVER_MM)
        self._usual_area = self._usual_width = math.nan
        self._last_mm, self._sampled_mm = math.inf, -math.inf
        self._swollen_mm = 0.0

    def follow(self, area_mm2: float, width_mm: float, position_mm: float) -> None:
        step_mm, self._last_mm = max(position_mm - self._last_mm, 0.0), position_mm
        share = area_mm2 / self._usual_area
        is_swollen = share >= _LEAST_AREA
        if is_swollen:
            self._swollen_mm += step_mm
        else:
            self._swollen_mm = max(self._swollen_mm - _TACK_MM_PER_CLEAR_MM * step_mm, 0.0)
        widest_mm = share / _LEAST_HEIGHT * self._usual_width
        is_as_wide = _LEAST_WIDTH * self._usual_width <= width_mm <= widest_mm
        is_shaped_so = share <= _MOST_AREA and is_as_wide
        self.is_over_tack = is_swollen and is_shaped_so and self._swollen_mm <= LONGEST_TACK_MM
        if self.is_over_tack:
            return
        if not _VALLEY_AREA <= share < _LEAST_AREA:
            self.unexplained_mm = position_mm
        if area_mm2 > 0 and position_mm - self._sampled_mm >= 1:
            self._sampled_mm = position_mm
            self._areas.append(area_mm2)
            self._widths.append(width_mm)
            if len(self._areas) >= _USUAL_FROM_MM:
                self._usual_area, self._usual_width = median(self._areas), median(self._widths)
