"""How far a sensor has fallen behind, by the drift of its stamps against their arrivals."""

import math

# No two clocks run alike. This is ten times what a cheap crystal drifts.
_CLOCK_DRIFT = 0.001
# Stamps that advance by less than this share of the time between arrivals are not times.
_LEAST_ADVANCE = 0.01


class Lateness:
    """Only changes count, so stamps that are zero, offset or stepped make no sensor late."""

    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._stamp_ns = 0
        self._arrived_s = -math.inf
        self._late_s = 0.0

    def hear(self, stamp_ns: int, now_s: float) -> float:
        """Returns how late the sensor now is."""
        waited_s, advanced_s = now_s - self._arrived_s, (stamp_ns - self._stamp_ns) / 1e9
        self._stamp_ns, self._arrived_s = stamp_ns, now_s
        if waited_s > self._timeout_s:
            # After a silence, which was a fault already, its clock may have been set anew.
            self._late_s = 0.0
        elif advanced_s > _LEAST_ADVANCE * waited_s:
            self._late_s = max(self._late_s + (1 - _CLOCK_DRIFT) * waited_s - advanced_s, 0.0)
        elif advanced_s == 0:
            # With stamps that stand still, no lateness can be known, nor kept for ever.
            self._late_s = max(self._late_s - waited_s, 0.0)
        return self._late_s
