"""A simulated laser profiler: one line across the seam, with z as distance from the sensor."""

import math

import numpy as np

from weld_monitor.sim.process import SetUp, Truth

FIELD_OF_VIEW_MM = 32.0
_START_RAMP_S = 0.3
_LOST_SHARE = 0.03
_SPIKE_SHARE = 0.01
_BALL_PITCH_MM = 2.0
# Noise is cut from a long ready-made strip, which is cheaper than drawing it for each line.
_STRIP_POINTS = 1 << 16


class SimProfiler:
    def __init__(self, seed: int, setup: SetUp = SetUp(), points: int = 320) -> None:
        cell = np.random.default_rng([setup.number, 30])
        self._seed = seed
        self._rng = rng = np.random.default_rng([seed, 31])
        self._x = np.linspace(-FIELD_OF_VIEW_MM / 2, FIELD_OF_VIEW_MM / 2, points)
        self._distance = (cell.uniform(70, 150) if setup.number else 100.0) + rng.normal(0, 0.03)
        self._tilt = math.radians(cell.uniform(-6, 6) + rng.normal(0, 1))
        self._skew = cell.uniform(-0.12, 0.12) + rng.normal(0, 0.02)
        self._fullness = cell.uniform(0.1, 0.25)
        self._fit_up = rng.normal(0, 0.05)
        self._side = 1 if rng.random() < 0.5 else -1
        size = _STRIP_POINTS + points
        self._noise = rng.normal(0, rng.uniform(0.012, 0.025), size)
        self._noise += (rng.random(size) < _SPIKE_SHARE) * rng.uniform(-0.5, 1.5, size)
        self._seen = rng.random(size) > _LOST_SHARE
        # Per stretch of seam: where a ball of spatter lies, its radius, and a draw for its chance.
        self._balls = rng.uniform((-15, 0.15, 0), (15, 0.45, 1), (512, 3)).tolist()

    def scan(self, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
        """The line over the spot that `truth` describes, in mm, without its lost points."""
        start, mask_start = self._rng.integers(_STRIP_POINTS, size=2).tolist()
        across = self._x - truth.bead_offset_mm
        rise = self._surface(across, truth) if truth.arc_on else np.zeros(len(across))
        cos, sin = math.cos(self._tilt), math.sin(self._tilt)
        x = truth.bead_offset_mm + cos * across - sin * rise
        z = self._distance + truth.standoff_mm - sin * across - cos * rise
        z -= self._noise[start : start + len(z)]
        seen = self._seen[mask_start : mask_start + len(z)]
        return x[seen], z[seen]

    def _surface(self, across: np.ndarray, truth: Truth) -> np.ndarray:
        defect, severity = truth.defect, truth.severity
        grown = min(0.2 + truth.arc_age_s / _START_RAMP_S, 1.0)
        ripple = 1 + 0.008 * math.sin(4.1 * truth.position_mm + self._seed)
        half_width = truth.bead_width_mm * grown**0.4 / 2
        # Cold metal does not wet the plate, so its flanks stand steeper.
        fullness = self._fullness + (0.9 * severity if defect == "lack_of_fusion" else 0)
        height = truth.bead_area_mm2 * grown * ripple / (half_width * (4 / 3 + 4 * fullness / 15))
        place = np.minimum(np.maximum(across / half_width, -1), 1)
        square = place * place
        rise = height * (1 - square) * (1 + self._skew * place + fullness * square)
        rise += truth.wall_mm * np.sqrt(1 - square**4)
        if defect == "burn_through":
            rise = 0.3 * rise - (0.3 * height + 1.2 + 2.8 * severity) * (1 - square) ** 2
        elif defect == "humping":
            groove = np.maximum(1 - ((np.abs(across) - half_width - 0.5) / 0.5) ** 2, 0)
            rise -= 0.15 * severity * groove
        step = self._fit_up
        if defect == "misalignment":
            step = self._side * (0.5 * truth.plainness + 1.1 * severity)
        rise += step / 2 * place
        centre, radius, draw = self._balls[int(truth.position_mm / _BALL_PITCH_MM) % 512]
        spatters = defect in ("contamination", "lack_of_shielding_gas")
        section = radius**2 - (truth.position_mm % _BALL_PITCH_MM - _BALL_PITCH_MM / 2) ** 2
        if section > 0 and draw < 0.15 + (0.45 * truth.plainness if spatters else 0):
            rise += 1.5 * np.sqrt(np.maximum(section - (across - centre) ** 2, 0))
        return rise
