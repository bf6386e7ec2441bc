"""Simulated parts of several welds: tacks, stitches, weaves, layers, ramps and steps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from weld_monitor.core.decisions import Trims
from weld_monitor.sim.process import LEAD_IN_S, LEAD_OUT_S, SetUp, Truth, WeldProcess, deposit_mm2

_PAUSE_S = 0.5
# How much a weld's level, its timing and its length scatter.
_LEVEL_SIGMA, _TIMING_SIGMA_S, _LENGTH_SIGMA_S = 0.01, 0.08, 0.06
_WEAVE_SWING = 0.06  # of the current, which rises at either wall of the joint


@dataclass(frozen=True)
class Seam:
    """A programmed weld. `currents_a` has (mm, A) joined by straight lines."""

    name: str
    length_mm: float
    currents_a: Sequence[tuple[float, float]]
    speed_mm_s: float = 10.0
    # The torch stands with the arc on at the end, as it does for all of a tack.
    dwell_s: float = 0.0
    gaps_mm: Sequence[tuple[float, float]] = ()  # the signal stays on
    weave_hz: float = 0.0


TACK = Seam("tack", 0, [(0, 180)], dwell_s=0.3)
RAMP = Seam("ramp", 80, [(0, 131), (80, 270)])
STEP = Seam("step", 60, [(30, 131), (30.1, 270)])
LOW = Seam("low", 50, [(0, 131)], 8.0)
HIGH = Seam("high", 70, [(0, 270)], 12.0, dwell_s=0.8)
WEAVE = Seam("weave", 40, [(0, 190)], 6.0, weave_hz=2.0)
STITCHES = Seam("stitches", 90, [(0, 210)], gaps_mm=[(20, 35), (55, 70)])
PARTS = {
    "five_seams": [LOW, HIGH, RAMP, STEP, WEAVE],
    "tacks": [TACK, TACK, Seam("long", 40, [(0, 210)])],
    "stitches": [STITCHES],
    "weaving": [WEAVE],
    "layers": [Seam("wall", 40, [(0, amps)]) for amps in (230, 195, 165)],
}


class PartProcess(WeldProcess):
    """Welds the seams in turn, with a run-out and a pause after each. A stop ends the part."""

    def __init__(self, seams: Sequence[Seam], seed: int, setup: SetUp = SetUp()) -> None:
        super().__init__("good", seed, setup=setup)
        self._rng = np.random.default_rng([seed, 4])
        self._seams = [self._scattered(seam) for seam in seams]
        self._trims, self._step_s = Trims(), 0.0
        self._script = self._weld_all()
        self.seconds = self.end_s = math.inf  # until the last seam is done
        self.truth = Truth(0.0, 0.0, seam="")
        self.welded_s: list[tuple[float, float]] = []

    def _scattered(self, seam: Seam) -> Seam:
        level = 1 + self._rng.normal(0, _LEVEL_SIGMA)
        shift_mm, more_mm = (
            self._rng.normal(0, (_TIMING_SIGMA_S, _LENGTH_SIGMA_S)) * seam.speed_mm_s
        )
        return replace(
            seam,
            length_mm=seam.length_mm + more_mm if seam.length_mm else 0.0,
            currents_a=[(mm + shift_mm, amps * level) for mm, amps in seam.currents_a],
            gaps_mm=[(start + shift_mm, end + shift_mm) for start, end in seam.gaps_mm],
        )

    def step(self, dt_s: float, trims: Trims = Trims(), stop: bool = False) -> Truth:
        self._trims, self._step_s = trims, dt_s
        now_s = self.truth.time_s + dt_s
        truth = None if stop or self.end_s < math.inf else next(self._script, None)
        if truth is None:
            self.seconds = self.end_s = min(self.end_s, now_s + LEAD_OUT_S)
            truth = Truth(now_s, self.truth.position_mm, seam="", x_mm=self.truth.x_mm)
        self.truth = replace(truth, time_s=now_s)
        return self.truth

    def _weld_all(self) -> Iterator[Truth]:
        yield from self._travel(LEAD_IN_S, 0.0)
        for seam in self._seams:
            began_s = self.truth.time_s
            yield from self._weld(seam)
            self.welded_s.append((began_s, self.truth.time_s))
            yield from self._travel(self.setup.run_out_mm / seam.speed_mm_s, seam.speed_mm_s)
            yield from self._travel(_PAUSE_S, 0.0)

    def _travel(self, seconds: float, speed_mm_s: float) -> Iterator[Truth]:
        """With the arc off. The cell names a seam only while it welds it."""
        until_s = self.truth.time_s + seconds
        while self.truth.time_s < until_s:
            position_mm = self.truth.position_mm + speed_mm_s * self._step_s
            yield Truth(0.0, position_mm, travel_speed_mm_s=speed_mm_s, seam="")

    def _weld(self, seam: Seam) -> Iterator[Truth]:
        start_mm, along_mm, age_s, dwelt_s = self.truth.position_mm, 0.0, 0.0, 0.0
        places_mm, currents_a = zip(*seam.currents_a, strict=True)
        phase = self._rng.uniform(0, 2 * math.pi)
        while along_mm < seam.length_mm or dwelt_s < seam.dwell_s:
            pace_mm_s = seam.speed_mm_s * (1 + self._trims.travel_speed_percent / 100)
            speed_mm_s = pace_mm_s if along_mm < seam.length_mm else 0.0
            along_mm += speed_mm_s * self._step_s
            dwelt_s += 0.0 if speed_mm_s else self._step_s
            torch = Truth(
                0.0, start_mm + along_mm, travel_speed_mm_s=speed_mm_s, signal=True, seam=seam.name
            )
            if any(start <= along_mm < end for start, end in seam.gaps_mm):
                age_s = 0.0
                yield torch
                continue
            age_s += self._step_s
            power = float(np.interp(along_mm, places_mm, currents_a)) / SetUp().current_a
            swing = _WEAVE_SWING * math.sin(4 * math.pi * seam.weave_hz * age_s + phase)
            yield self._burning(torch, age_s, power, swing if seam.weave_hz else 0.0, pace_mm_s)

    def _burning(
        self, torch: Truth, age_s: float, power: float, swing: float, pace_mm_s: float
    ) -> Truth:
        setup, feed_ratio = self.setup, 1 + self._trims.wire_feed_percent / 100
        feed_m_min = setup.wire_feed_m_min * power * feed_ratio
        area_mm2 = deposit_mm2(feed_m_min, pace_mm_s)
        return replace(
            torch,
            arc_on=True,
            arc_age_s=age_s,
            wire_feed_m_min=feed_m_min,
            current_a=setup.current_a * power * feed_ratio**0.7 * (1 + swing),
            voltage_v=setup.voltage_v * power**0.4 * (1 - swing / 2) + self._trims.voltage_v,
            bead_width_mm=setup.bead_width_mm * (area_mm2 / setup.bead_area_mm2) ** 0.4,
            bead_area_mm2=area_mm2,
            bead_offset_mm=self._trims.torch_offset_mm,
            standoff_mm=self._trims.torch_height_mm,
        )
