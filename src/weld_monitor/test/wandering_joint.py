"""A robot that carries a profiler along a V-joint that wanders, and whose gap grows."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from weld_monitor.core.decisions import Trims
from weld_monitor.samples import Arc, CellState, Header, Profile
from weld_monitor.sim.grooves import Groove

NOMINAL = Groove(bevel_deg=30, depth_mm=5, gap_mm=1.5, floor=True)
SPEED_MM_S, LEAD_MM, STANDOFF_MM = 10.0, 20.0, 100.0
# The joint is as programmed up to here, since the laser never sees the first `LEAD_MM`.
_TRUE_FOR_MM = 25.0
_ROBOT_LAG_S = 0.25
LAG_MM = 10.0  # of the second profiler
_CAP_OVERLAP_MM = 1.0


class WanderingJoint:
    """The robot follows each trim with a first-order lag. The joint ends with the weld."""

    def __init__(
        self,
        seed: int,
        length_mm: float = 150.0,
        wander_mm: float = 2.0,
        gap_growth: float = 2.0,
        reinforcement_mm2: float = 0.0,
    ) -> None:
        self._rng = np.random.default_rng([seed, 40])
        self._wander_mm, self._gap_growth = wander_mm, gap_growth
        self._waves = self._rng.uniform(0.6, 1.2, 2) * self._rng.choice((-1, 1), 2)
        self.length_mm, self.position_mm = length_mm, 0.0
        self.visible_mm = length_mm  # to the leading profiler
        self._offset_mm = self._height_mm = 0.0
        self._deposit, self._reinforcement_mm2 = 1.0, reinforcement_mm2
        # Behind the torch: each place, with its deposit and its centre.
        self._laid: deque[tuple[float, float, float]] = deque([(-LAG_MM, math.nan, 0.0)])

    def _joint_at(self, place_mm: float) -> tuple[Groove, float]:
        """The groove, and how far its plates have risen."""
        share = max(place_mm - _TRUE_FOR_MM, 0) / (self.length_mm - _TRUE_FOR_MM)
        sideways, up = (math.copysign(math.sin(math.pi * w * share) ** 2, w) for w in self._waves)
        gap_mm = NOMINAL.gap_mm * (1 + (self._gap_growth - 1) * share)
        groove = replace(NOMINAL, gap_mm=gap_mm, centre_mm=self._wander_mm * sideways)
        return groove, self._wander_mm / 2 * up

    def step(self, dt_s: float, trims: Trims, is_welding: bool) -> tuple[CellState, Profile]:
        speed_ratio, share = 1 + trims.travel_speed_percent / 100, min(dt_s / _ROBOT_LAG_S, 1)
        speed = SPEED_MM_S * speed_ratio if is_welding else 0.0
        self.position_mm += speed * dt_s
        self._offset_mm += share * (trims.torch_offset_mm - self._offset_mm)
        self._height_mm += share * (trims.torch_height_mm - self._height_mm)
        self._deposit += share * ((1 + trims.wire_feed_percent / 100) / speed_ratio - self._deposit)
        if is_welding:
            self._laid.append((self.position_mm, self._deposit_mm2, self._offset_mm))
        groove, rise_mm = self._joint_at(self.position_mm + LEAD_MM)
        x, z, _ = groove.scan(self._rng, reflections=1, points=500, spacing_mm=0.06)
        if self.position_mm + LEAD_MM > self.visible_mm:
            x, z = x[:0], z[:0]
        profile = Profile(
            Header(), x - self._offset_mm, STANDOFF_MM + self._height_mm - rise_mm - z
        )
        return CellState(arc=Arc.ON if is_welding else Arc.OFF, travel_speed_mm_s=speed), profile

    @property
    def _deposit_mm2(self) -> float:
        return self._deposit * (NOMINAL.area_mm2 + self._reinforcement_mm2)

    def behind(self) -> Profile:
        """A cap where more was deposited than the groove holds, and else a hollow."""
        while len(self._laid) > 1 and self._laid[1][0] <= self.position_mm - LAG_MM:
            self._laid.popleft()
        place_mm, deposit_mm2, centre_mm = self._laid[0]
        groove, rise_mm = self._joint_at(place_mm)
        x = np.linspace(-15, 15, 400)
        above_mm2 = 0.0 if math.isnan(deposit_mm2) else deposit_mm2 - groove.area_mm2
        half_mm = groove.gap_mm / 2 + groove.depth_mm * math.tan(math.radians(groove.bevel_deg))
        half_mm += _CAP_OVERLAP_MM if above_mm2 > 0 else 0.0
        shape = np.maximum(1 - ((x + self._offset_mm - centre_mm) / half_mm) ** 2, 0)
        z = STANDOFF_MM + self._height_mm - rise_mm - 0.75 * above_mm2 / half_mm * shape
        return Profile(Header(), x, z + self._rng.normal(0, 0.015, len(x)))

    def errors(self) -> tuple[float, float, float]:
        """At the torch: its offset from the root and its height in mm, and the fill in percent."""
        groove, rise_mm = self._joint_at(self.position_mm)
        fill = self._deposit_mm2 / (groove.area_mm2 + self._reinforcement_mm2)
        return self._offset_mm - groove.centre_mm, self._height_mm - rise_mm, 100 * (fill - 1)
