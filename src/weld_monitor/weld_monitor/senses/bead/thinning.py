"""Leaves out the profiles of a fast profiler that show the same spot as the last one measured."""

import math

from weld_monitor.samples import Moment, Profile

# Measured profiles stay this close: about a laser line's thickness, and far less than any hold.
WIDEST_STEP_MM, LONGEST_STEP_S = 0.1, 0.02
_RATE_WINDOW_S = 0.5


class Thinning:
    """Counts profiles, because they arrive in bursts and their stamps may be wrong."""

    def __init__(self, programmed_mm_s: float) -> None:
        self._programmed_mm_s = programmed_mm_s
        self._period_s = math.inf  # of the profiler, over the last window
        self._window_from_s, self._in_window = -math.inf, 0
        self._measured_s, self._since_measured = -math.inf, 0

    def is_due(self, sample: Profile, moment: Moment) -> bool:
        """Give it every profile. A cloud of many lines is always due."""
        self._follow_rate(moment.now_s)
        self._since_measured += 1
        speed_mm_s = abs(moment.cell.travel_speed_mm_s)
        if math.isnan(speed_mm_s):
            speed_mm_s = self._programmed_mm_s
        # The step that there would be if the next profile were measured in place of this one.
        step_s = (self._since_measured + 1) * self._period_s
        can_wait = step_s <= LONGEST_STEP_S and step_s * speed_mm_s <= WIDEST_STEP_MM
        if can_wait and not sample.rows and moment.now_s - self._measured_s < LONGEST_STEP_S:
            return False
        self._measured_s, self._since_measured = moment.now_s, 0
        return True

    def _follow_rate(self, now_s: float) -> None:
        self._in_window += 1
        if (elapsed_s := now_s - self._window_from_s) >= _RATE_WINDOW_S:
            # A little short, so that rounding does not decide a step of exactly the limit.
            self._period_s = 0.99 * elapsed_s / self._in_window
            self._window_from_s, self._in_window = now_s, 0
