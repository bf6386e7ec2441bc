"""Tells since when a weld has run at the same wire feed, travel speed and trims."""

import math

from weld_monitor.core.decisions import Trims
from weld_monitor.samples import CellState

# A reported value flickers, so it is smoothed before it counts as having moved by this share.
_SMOOTHING_S, _MOVED = 1.0, 0.02


class _Setting:
    def __init__(self) -> None:
        self._smooth = self._held = self._known_s = 0.0

    def has_moved(self, value: float, elapsed_s: float) -> bool:
        if math.isnan(value) or elapsed_s <= 0:
            return False
        self._known_s += elapsed_s
        weight = min(elapsed_s / min(self._known_s, _SMOOTHING_S), 1.0)
        self._smooth += weight * (abs(value) - self._smooth)
        if self._known_s <= _SMOOTHING_S:
            self._held = self._smooth
        if abs(self._smooth - self._held) <= _MOVED * self._held:
            return False
        self._held = self._smooth
        return True


class Steadiness:
    """`from_s` is when the weld had answered the latest change. Times count from its start."""

    def __init__(self, response_s: float) -> None:
        self.from_s = -math.inf
        self._response_s = response_s
        self._feed, self._speed, self._trims = _Setting(), _Setting(), Trims()

    def follow(self, time_s: float, elapsed_s: float, cell: CellState, trims: Trims) -> None:
        """Call it in the main phase only, since feed and speed run up and down outside it."""
        feed_moved = self._feed.has_moved(cell.wire_feed_m_min, elapsed_s)
        speed_moved = self._speed.has_moved(cell.travel_speed_mm_s, elapsed_s)
        if feed_moved or speed_moved or trims != self._trims:
            self.from_s, self._trims = time_s + self._response_s, trims
