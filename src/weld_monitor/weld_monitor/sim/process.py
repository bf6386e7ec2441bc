"""The truth of one simulated MAG weld, which the simulated sensors observe."""

import math
from dataclasses import dataclass

import numpy as np

from weld_monitor.core.decisions import Trims
from weld_monitor.sim.scenarios import ALL_DEFECTS, CURVED_WEAVE

LEAD_IN_S = 0.3
LEAD_OUT_S = 0.3
# After the arc, the torch carries the laser this far past the end of the bead.
_RUN_OUT_SPARE_MM = 2.0
DEFAULT_SECONDS = 8.0
WIRE_SECTION_MM2 = math.pi * 0.6**2
DEPOSITION_EFFICIENCY = 0.95
HUMP_PITCH_MM = 7.0
_POOL_LAG_S = 0.25
# A faint defect has a severity between the first two, and a plain one between the last two.
_FAINTEST, _PLAIN, _WORST = 0.1, 0.4, 1.0
# What a fault of full severity does to current, voltage and the bead's width and area.
_EFFECTS = {
    "burn_through": (0.84, 1.10, 1.0, 1.0),
    "lack_of_fusion": (0.90, 0.95, 0.80, 1.0),
    "lack_of_penetration": (0.88, 1.0, 0.92, 1.06),
    "lack_of_shielding_gas": (0.97, 1.06, 1.0, 1.0),
    "contamination": (1.0, 1.02, 1.0, 1.0),
}


@dataclass(frozen=True, slots=True)
class SetUp:
    """One cell and its procedure. Number 0 is the one that the shipped `sim` recipe fits."""

    number: int = 0
    travel_speed_mm_s: float = 10.0
    wire_feed_m_min: float = 7.0
    current_a: float = 210.0
    voltage_v: float = 23.0
    bead_width_mm: float = 8.0
    profiler_lag_mm: float = 10.0
    harsh: bool = False  # the camera shakes and drifts, and smoke passes before it

    @classmethod
    def numbered(cls, number: int, harsh: bool = False) -> "SetUp":
        if number == 0:
            return cls(harsh=harsh)
        speed, power, width = np.random.default_rng([number, 1]).uniform(0.8, 1.25, 3).tolist()
        return cls(
            number, 10 * speed, 7 * power, 210 * power, 23 * power**0.4, 8 * width, harsh=harsh
        )

    @property
    def run_out_mm(self) -> float:
        return self.profiler_lag_mm + _RUN_OUT_SPARE_MM

    @property
    def bead_area_mm2(self) -> float:
        return deposit_mm2(self.wire_feed_m_min, self.travel_speed_mm_s)


def deposit_mm2(wire_feed_m_min: float, travel_speed_mm_s: float) -> float:
    return DEPOSITION_EFFICIENCY * WIRE_SECTION_MM2 * wire_feed_m_min / 0.06 / travel_speed_mm_s


@dataclass(frozen=True, slots=True)
class Truth:
    """The weld under the torch at one instant. With the arc off, no bead is laid."""

    time_s: float
    position_mm: float
    arc_on: bool = False
    arc_age_s: float = 0.0
    travel_speed_mm_s: float = 0.0
    wire_feed_m_min: float = 0.0
    current_a: float = 0.0
    voltage_v: float = 0.0
    bead_width_mm: float = 0.0
    bead_area_mm2: float = 0.0
    bead_offset_mm: float = 0.0  # of the bead's centre from the joint
    standoff_mm: float = 0.0  # how much further from the plate the torch is than programmed
    defect: str = ""  # a value of ALL_DEFECTS
    severity: float = 0.0  # up to 1 with a defect, which shows from its first instant
    signal: bool = False  # whether the program is welding, or trying to
    seam: str = "1"
    wall_mm: float = 0.0  # the height of the layers under this one
    x_mm: float = math.nan  # where a robot that reports its position is
    scanning: bool = False
    under_laser: "Truth | None" = None  # if the profiler does not simply trail the torch

    @property
    def plainness(self) -> float:
        """1 for any plain defect. Marks that have a least size shrink by it in a faint one."""
        return min(self.severity / _PLAIN, 1.0)


class WeldProcess:
    """`trim_gain` scales how strongly the bead answers a trim, to test the control loop.

    `seconds` ends a little after the arc. The torch then runs out, until `end_s`.
    """

    def __init__(
        self,
        scenario: str,
        seed: int,
        seconds: float = DEFAULT_SECONDS,
        setup: SetUp = SetUp(),
        trim_gain: float = 1.0,
        faint: bool = False,
    ) -> None:
        self.scenario, self.seconds, self.setup = scenario, seconds, setup
        self._trim_gain = trim_gain
        self.end_s = seconds + setup.run_out_mm / setup.travel_speed_mm_s
        rng = np.random.default_rng([seed, 2])
        onset = LEAD_IN_S + (seconds - LEAD_IN_S - LEAD_OUT_S) * rng.uniform(0.35, 0.5)
        onsets_s = {
            "good": None,
            CURVED_WEAVE: None,
            "no_ignition": LEAD_IN_S,
            "bead_drift": min(onset, 2.0),
        }
        self.fault_onset_s: float | None = onsets_s.get(scenario, onset)
        self._severity = rng.uniform(_FAINTEST, _PLAIN) if faint else rng.uniform(_PLAIN, _WORST)
        self._drift_sign = 1 if rng.random() < 0.5 else -1
        self._bias = rng.normal(0, 0.008, 5).tolist()
        self._wander = rng.uniform((0.1, 0), (0.5, 2 * math.pi), (5, 2)).tolist()
        self._area_ratio = 1.0
        self._stopped = False
        self.truth = Truth(0.0, 0.0)

    def step(self, dt_s: float, trims: Trims = Trims(), stop: bool = False) -> Truth:
        """Advances the weld. A stop puts the arc out and ends the weld early."""
        now, setup = self.truth.time_s + dt_s, self.setup
        if stop and not self._stopped:
            self._stopped = True
            self.seconds = min(self.seconds, now + LEAD_OUT_S)
            self.end_s = min(self.end_s, now + LEAD_OUT_S)
        if self._stopped or not LEAD_IN_S <= now < self.end_s - LEAD_OUT_S:
            self.truth = Truth(now, self.truth.position_mm)
            return self.truth
        if now >= self.seconds - LEAD_OUT_S:
            position = self.truth.position_mm + setup.travel_speed_mm_s * dt_s
            self.truth = Truth(now, position, travel_speed_mm_s=setup.travel_speed_mm_s)
            return self.truth
        speed_ratio = 1 + trims.travel_speed_percent / 100
        feed_ratio = 1 + trims.wire_feed_percent / 100
        speed = setup.travel_speed_mm_s * speed_ratio
        position = self.truth.position_mm + speed * dt_s
        if self.scenario == "no_ignition":
            self.truth = Truth(now, position, travel_speed_mm_s=speed, voltage_v=70.0, signal=True)
            return self.truth

        since_onset = -1.0 if self.fault_onset_s is None else now - self.fault_onset_s
        defect = ALL_DEFECTS.get(self.scenario, "") if since_onset >= 0 else ""
        severity = self._severity if defect else 0.0
        current, voltage, width, area = (
            1 + (full - 1) * severity for full in _EFFECTS.get(defect, (1, 1, 1, 1))
        )
        drift = 0.0
        if self.scenario == "bead_drift" and since_onset > 0:
            drift = self._drift_sign * (0.5 + self._severity / 2) * min(since_onset / 4, 1)
        noise = [
            bias + 0.006 * math.sin(2 * math.pi * hz * now + phase)
            for bias, (hz, phase) in zip(self._bias, self._wander, strict=True)
        ]
        area *= (feed_ratio / speed_ratio) ** self._trim_gain * (1 + 0.16 * drift + noise[0])
        self._area_ratio += (area - self._area_ratio) * min(dt_s / _POOL_LAG_S, 1)
        hump = math.sin(2 * math.pi * position / HUMP_PITCH_MM) if defect == "humping" else 0
        area_ratio = self._area_ratio * (1 + 0.6 * severity * hump)
        self.truth = Truth(
            time_s=now,
            position_mm=position,
            arc_on=True,
            signal=True,
            arc_age_s=now - LEAD_IN_S,
            travel_speed_mm_s=speed,
            wire_feed_m_min=setup.wire_feed_m_min * feed_ratio,
            current_a=setup.current_a * feed_ratio**0.7 * current * (1 + noise[1]),
            voltage_v=(setup.voltage_v + trims.voltage_v) * voltage * (1 + noise[2] / 2),
            bead_width_mm=setup.bead_width_mm * width * area_ratio**0.4,
            bead_area_mm2=setup.bead_area_mm2 * area_ratio,
            bead_offset_mm=0.8 * drift + 6 * noise[3] + trims.torch_offset_mm,
            standoff_mm=0.8 * drift + 6 * noise[4] + trims.torch_height_mm,
            defect=defect,
            severity=severity,
        )
        return self.truth
