"""A simulated WAAM wall: layers in alternating directions, each scanned with the arc off."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from weld_monitor.sim.parts import PartProcess, Seam
from weld_monitor.sim.process import LEAD_IN_S, SetUp, Truth
from weld_monitor.sim.scenarios import WALL_SCENARIOS

LAYER = Seam("wall", 40, [(0, 150)])
LAYERS, LAYER_MM = 4, 1.5
SCAN_SPEED_MM_S = 30.0
# The layer that goes wrong, counted from 0.
FAULTY_LAYER = 2
_OVERRUN_MM = 10.0
_COOLING_S = 0.5
_LOW_SHARE = 0.4
_DIP_MM, _DIP_SPAN_MM = 1.2, (12.0, 19.0)


class WallProcess(PartProcess):
    """Every scan runs the same way, so every other one runs against its weld.

    `Truth.x_mm` is the robot's place along the wall.
    """

    def __init__(self, scenario: str, seed: int, setup: SetUp = SetUp()) -> None:
        super().__init__([LAYER] * LAYERS, seed, setup)
        self._fault = WALL_SCENARIOS[scenario]
        self._x_mm = 0.0
        self.truth = replace(self.truth, x_mm=0.0, under_laser=Truth(0.0, 0.0))

    def _weld_all(self) -> Iterator[Truth]:
        yield from self._stand(LEAD_IN_S)
        below_mm = 0.0
        for number, seam in enumerate(self._seams):
            fault = self._fault if number == FAULTY_LAYER else ""
            start_mm, start_x_mm, began_s = self.truth.position_mm, self._x_mm, self.truth.time_s
            sign, laid = -1 if number % 2 else 1, []
            if number:
                below_mm += LAYER_MM * (_LOW_SHARE if fault == "low" else 1)
            for truth in self._weld(seam):
                along_mm = truth.position_mm - start_mm
                self._x_mm = start_x_mm + sign * along_mm
                has_dip = fault == "dip" and _DIP_SPAN_MM[0] <= along_mm <= _DIP_SPAN_MM[1]
                wall_mm = below_mm + 0.1 * math.sin(0.5 * along_mm + number)
                wall_mm -= _DIP_MM if has_dip else 0.0
                laid.append(replace(truth, x_mm=self._x_mm, wall_mm=wall_mm if number else 0.0))
                yield self._placed(truth)
            self.welded_s.append((began_s, self.truth.time_s))
            yield from self._stand(_COOLING_S)
            if fault != "unscanned":
                yield from self._scan(laid[::sign], 0.5 if fault == "half_scanned" else 1.0)
            yield from self._move_to(LAYER.length_mm if sign > 0 else 0.0)
            yield from self._stand(_COOLING_S)

    def _placed(self, truth: Truth) -> Truth:
        return replace(truth, x_mm=self._x_mm, under_laser=Truth(0.0, 0.0))

    def _stand(self, seconds: float) -> Iterator[Truth]:
        return map(self._placed, self._travel(seconds, 0.0))

    def _move_to(self, x_mm: float, speed_mm_s: float = 150.0) -> Iterator[Truth]:
        sign = math.copysign(1, x_mm - self._x_mm)
        for truth in self._travel(abs(x_mm - self._x_mm) / speed_mm_s, speed_mm_s):
            self._x_mm += sign * speed_mm_s * self._step_s
            yield self._placed(truth)

    def _scan(self, laid: list[Truth], share: float) -> Iterator[Truth]:
        """`laid` is in the order of x."""
        yield from self._move_to(-_OVERRUN_MM)
        end_mm = share * (LAYER.length_mm + 2 * _OVERRUN_MM) - _OVERRUN_MM
        for truth in self._move_to(end_mm, SCAN_SPEED_MM_S):
            index = bisect_left(laid, self._x_mm, key=lambda each: each.x_mm)
            seen = laid[index] if 0 < index < len(laid) else truth.under_laser
            yield replace(truth, scanning=True, under_laser=seen)
