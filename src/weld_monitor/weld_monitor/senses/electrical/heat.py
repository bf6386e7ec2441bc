"""Heat input as energy over distance, which stays finite when the robot halts."""

import math
from collections import deque

from weld_monitor.core.heat import THERMAL_EFFICIENCY
from weld_monitor.core.procedure import Procedure

_WINDOW_S = 0.5
# The robot has halted when it is under this share of its usual speed, or under this speed.
_HALTED_SHARE, _HALTED_MM_S = 0.25, 0.3
# A creeping robot does make a bead, which is measured in steps of this length.
_CREEP_MM = 1.0
_LONGEST_HALT_S = 2.0


class HeatGauge:
    """Lives for one arc. A halt's energy goes to the seam that is welded next.

    So a dwell before the robot sets off, and one in the crater, are not counted.
    """

    def __init__(self, procedure: Procedure) -> None:
        self._efficiency = THERMAL_EFFICIENCY[procedure.process]
        is_given = "travel_speed_mm_s" in procedure.model_fields_set
        self._programmed_mm_s = procedure.travel_speed_mm_s if is_given else math.nan
        self._usual_mm_s = 0.0
        self._steps: deque[tuple[float, float, float]] = deque()  # seconds, joules and mm
        self._span_s = self._halted_s = self._joules = self._mm = 0.0

    @property
    def is_halted(self) -> bool:
        """Only as long as a dwell may last. After that the speed counts as not reported."""
        return 0 < self._halted_s <= _LONGEST_HALT_S

    def add(self, step_s: float, power_w: float, speed_mm_s: float) -> None:
        speed_mm_s = self._programmed_mm_s if math.isnan(speed_mm_s) else speed_mm_s
        if not math.isfinite(power_w * speed_mm_s):
            self._steps.clear()
            self._span_s = 0.0
            return
        self._joules += power_w * step_s
        self._mm += speed_mm_s * step_s
        is_moving = speed_mm_s > max(_HALTED_SHARE * self._usual_mm_s, _HALTED_MM_S)
        if not is_moving and self._mm < _CREEP_MM:
            self._halted_s += step_s
            if not self._steps:
                self._joules = 0.0
            return
        if not self._steps:
            self._joules, self._mm = power_w * step_s, speed_mm_s * step_s
        travel_s = step_s if is_moving else step_s + self._halted_s
        self._steps.append((travel_s, self._joules, self._mm))
        self._span_s += travel_s
        self._halted_s = self._joules = self._mm = 0.0
        self._usual_mm_s += (speed_mm_s - self._usual_mm_s) * min(step_s / _WINDOW_S, 1)
        while len(self._steps) > 1 and self._span_s - self._steps[0][0] >= _WINDOW_S:
            self._span_s -= self._steps.popleft()[0]

    def kj_mm(self) -> float:
        """Over the last half second of travel; NaN if there is none."""
        length_mm = sum(mm for _, _, mm in self._steps)
        if not length_mm or self._halted_s > _LONGEST_HALT_S:
            return math.nan
        return self._efficiency * sum(joules for _, joules, _ in self._steps) / 1000 / length_mm
