"""A simulated robot that weaves along a curved seam, and reports nothing but its position."""

import math
from dataclasses import dataclass, replace

import numpy as np

from weld_monitor.samples import CellState
from weld_monitor.sensors.cell.odometer import Odometer
from weld_monitor.sensors.cell.quantities import Point
from weld_monitor.sim.process import Truth

FRAME = "base_link"
_START_MM = (600.0, -150.0, 120.0)


@dataclass(frozen=True)
class RobotPath:
    """An arc of a circle in a level plane. The weave is a sine across it."""

    radius_mm: float = 60.0
    weave_mm: float = 3.0
    weave_hz: float = 2.0
    jitter_mm: float = 0.03


class SimRobot:
    def __init__(self, seed: int, path: RobotPath = RobotPath()) -> None:
        self._path, self._rng = path, np.random.default_rng([seed, 60])
        self._aside_mm = 0.0
        self._odometer, self._was_welding = Odometer(), False

    def placed(self, cell: CellState, truth: Truth) -> CellState:
        """The state with the position, and the speed that `cell.signals` would derive from it."""
        if truth.signal and not self._was_welding:
            self._odometer.begin_seam()
        self._was_welding = truth.signal
        weaving_s = truth.arc_age_s if truth.arc_on else None
        x_mm, y_mm, z_mm = point_mm = self.position_mm(truth.position_mm, weaving_s)
        self._odometer.hear(point_mm, truth.time_s)
        cell = replace(cell, travel_speed_mm_s=self._odometer.speed_mm_s(truth.time_s))
        return replace(cell, x_mm=x_mm, y_mm=y_mm, z_mm=z_mm, robot_frame=FRAME)

    def position_mm(self, along_mm: float, weaving_s: float | None) -> Point:
        """`weaving_s` is how long it has been weaving. With None it keeps to its side."""
        path = self._path
        if weaving_s is not None:
            self._aside_mm = path.weave_mm * math.sin(2 * math.pi * path.weave_hz * weaving_s)
        angle, radius_mm = along_mm / path.radius_mm, path.radius_mm + self._aside_mm
        offset = (radius_mm * math.sin(angle), path.radius_mm - radius_mm * math.cos(angle), 0.0)
        x, y, z = (np.add(_START_MM, offset) + self._rng.normal(0, path.jitter_mm, 3)).tolist()
        return x, y, z
