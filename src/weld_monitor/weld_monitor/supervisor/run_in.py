"""The seam that a torch has welded by the time that slow readings show its arc."""

import math

from weld_monitor.core.travel import Travel
from weld_monitor.samples import Arc
from weld_monitor.supervisor.arc import ArcView

# A source that updates three times a second shows a live arc after this long at most.
_LATEST_NOTICE_S = 1.0


class RunIn:
    """A robot waits for its arc. So with no arc signal, the seam begins where it last stood."""

    def __init__(self) -> None:
        self._stood_s = self._now_s = -math.inf
        self._travel = Travel(math.nan)

    def follow(self, speed_mm_s: float, now_s: float) -> None:
        if speed_mm_s == 0:
            self._stood_s, self._travel.position_mm = now_s, 0.0
        self._travel.advance(now_s, speed_mm_s)
        self._now_s = now_s

    def unnoticed_mm(self, arc: ArcView) -> float:
        is_only_inferred = arc.signal == Arc.UNKNOWN and arc.seen == Arc.UNKNOWN
        has_just_set_off = self._now_s - self._stood_s <= _LATEST_NOTICE_S
        is_known = math.isfinite(self._travel.position_mm)
        return (
            self._travel.position_mm if is_only_inferred and has_just_set_off and is_known else 0.0
        )
