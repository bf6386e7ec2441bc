"""Notices lost sound, with clocks that cannot be trusted."""

import math

from weld_monitor.samples import Sound

_MIN_GAP_S = 0.06
# Sound that is merely late catches up. Stamps that agree let us wait less for that.
_WAIT_WITH_STAMPS_S = 0.25
_WAIT_WITHOUT_STAMPS_S = 1.0
_CLOCK_DRIFT = 0.005


class _Lag:
    """How far a clock has run ahead of the samples received, beyond its usual offset."""

    def __init__(self) -> None:
        self._usual_s = math.inf
        self.least_s = 0.0  # since it passed _MIN_GAP_S
        self.lasted_s = 0.0

    def update(self, offset_s: float, elapsed_s: float) -> None:
        self._usual_s = min(self._usual_s + _CLOCK_DRIFT * elapsed_s, offset_s)
        lag_s = offset_s - self._usual_s
        if lag_s < _MIN_GAP_S:
            self.lasted_s = 0.0
        else:
            self.least_s = min(self.least_s, lag_s) if self.lasted_s else lag_s
            self.lasted_s += elapsed_s


class GapWatch:
    """Sound is lost only if arrivals fall behind for good, and so do the stamps, if they run.

    A stalled network moves only the first clock, and a clock that is set moves only the second.
    """

    def __init__(self) -> None:
        self._heard_s = 0.0
        self._stamp_ns = 0
        self._arrivals, self._stamps = _Lag(), _Lag()

    def lost_s(self, sound: Sound, now_s: float) -> float:
        """The length of a gap, once, when it is certain; otherwise 0."""
        duration_s = len(sound.samples) / sound.rate_hz
        stamp_ns = sound.header.stamp_ns
        stamped = stamp_ns not in (0, self._stamp_ns)
        self._stamp_ns = stamp_ns
        if stamped:
            self._stamps.update(stamp_ns / 1e9 - self._heard_s, duration_s)
        self._heard_s += duration_s
        self._arrivals.update(now_s - self._heard_s, duration_s)

        lost_s = self._arrivals.least_s
        # One late chunk proves nothing, however long it is.
        lasted_s = self._arrivals.lasted_s - duration_s
        if stamped and self._stamps.lasted_s - duration_s >= _WAIT_WITH_STAMPS_S:
            agreed = lasted_s >= _WAIT_WITH_STAMPS_S and lost_s > self._stamps.least_s / 2
            lost_s = min(lost_s, self._stamps.least_s)
            self._stamps = _Lag()
        else:
            agreed = not stamped and lasted_s >= _WAIT_WITHOUT_STAMPS_S
        if not agreed:
            return 0.0
        self._arrivals = _Lag()
        return lost_s
