"""The distance along the seam, for the supervisor and for every sense that counts millimetres."""

import math

from weld_monitor.samples import Arc, Moment


class Travel:
    """Integrates the cell's speed.

    Where the cell gives none, the torch is taken to move as programmed and trimmed while it is
    under way, and else to stand: nothing is known of a robot between welds.
    """

    def __init__(self, programmed_mm_s: float, start_s: float = math.inf) -> None:
        self.programmed_mm_s = programmed_mm_s
        self._then_s = start_s
        self.position_mm = 0.0

    def advance(
        self,
        now_s: float,
        reported_mm_s: float,
        is_under_way: bool = True,
        trim_percent: float = 0.0,
    ) -> float:
        """Returns the way since the last call."""
        if math.isfinite(reported_mm_s):
            speed_mm_s = abs(reported_mm_s)
        else:
            speed_mm_s = self.programmed_mm_s * (1 + trim_percent / 100) if is_under_way else 0.0
        step_mm = speed_mm_s * max(now_s - self._then_s, 0.0)
        self._then_s = now_s
        self.position_mm += step_mm
        return step_mm

    def position_at(self, moment: Moment) -> float:
        """Advances to a sample's moment."""
        reported_mm_s, is_under_way = moment.cell.travel_speed_mm_s, moment.arc != Arc.OFF
        self.advance(moment.now_s, reported_mm_s, is_under_way, moment.speed_trim_percent)
        return self.position_mm
