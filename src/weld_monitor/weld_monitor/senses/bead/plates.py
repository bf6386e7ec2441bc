"""Finds the straight plate among beads, spatter and reflections."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.trace import Trace

MIN_PLATE_MM = 0.8
_SAMPLES = 32
_SHARES = np.linspace(0, 1, _SAMPLES)
_ONES = np.ones(_SAMPLES)
_ALONG = np.array((_SHARES, _ONES))
# Turns even samples into the rise and the start of the line through each of these pairs of them.
_THROUGH_PAIRS = np.concatenate(
    [
        np.linalg.solve(_ALONG.T[list(pair)], np.eye(_SAMPLES)[list(pair)])
        for pair in combinations((0, 2, 6, 11, 16, 20, 25, 29, 31), 2)
    ]
)
# Metal lies on a plate, seldom under it, so points below a line count more against it.
_BELOW_WEIGHT = 1.7
# Undercut and the tail of a flat toe lie this close to the bead, and must not tilt the plate.
_TOE_MARGIN_MM = 1.5
# Chi-square above which two plates are taken to differ.
_DIFFERENT = 14.0


class Line(NamedTuple):
    slope: float
    level: float

    def at(self, x: float) -> float:
        return self.slope * x + self.level


class Plate(NamedTuple):
    """The mean and scatter of the points on a stretch of plate."""

    points: float
    x: float
    z: float
    xx: float
    xz: float
    zz: float

    def line(self, slope: float | None = None) -> Line:
        slope = self.xz / self.xx if slope is None else slope
        return Line(slope, self.z - slope * self.x)

    def agrees_with(self, guess: Line, x: float, tolerance: float) -> bool:
        """Whether the guess that chose these points also finds the foot well, near `x`."""
        return abs(self.z + self.xz / self.xx * (x - self.x) - guess.at(x)) < 0.4 * tolerance

    def misfit(self, slope: float) -> float:
        return self.zz - 2 * slope * self.xz + slope * slope * self.xx

    @property
    def roughness(self) -> float:
        """Square to the plate."""
        slope = self.xz / self.xx
        return math.sqrt(max(self.misfit(slope), 0.0) / (self.points - 2) / (1 + slope * slope))


def likeliest_line(
    trace: Trace, start: int, stop: int, tolerance: float, near_slope: float | None = None
) -> tuple[Line, float]:
    """Of lines through pairs of points, the one that most points rest on, and their share."""
    left = trace.x.item(start)
    span = max(trace.x.item(stop - 1) - left, trace.spacing)
    z = np.interp(span * _SHARES + left, trace.x, trace.smooth)
    lines = _THROUGH_PAIRS.dot(z).reshape(-1, 2)
    below = lines.dot(_ALONG)
    below -= z
    np.maximum(below, -tolerance, out=below)
    np.minimum(below, _BELOW_WEIGHT * tolerance, out=below)
    costs = np.abs(below, out=below).dot(_ONES)
    if near_slope is not None:
        # A flank is straight too, but steep.
        costs[np.abs(lines[:, 0] / span - near_slope) > 0.15 * (1 + near_slope**2)] = math.inf
    best = costs.argmin()
    resting = (below[best] < tolerance).tobytes().count(1) if costs.item(best) < math.inf else 0
    rise, level = lines[best].tolist()
    return Line(rise / span, level - rise / span * left), resting / _SAMPLES


def tolerance_mm(trace: Trace, slope: float = 0.0) -> float:
    """How far in z a point of the plate may lie from a first guess at its line."""
    return 3.5 * trace.noise + 0.015 * math.hypot(1, slope)


class PlateFitter:
    """Fits stretches of plate among the points from `start` to `stop` that lie near a line."""

    def __init__(self, trace: Trace, guess: Line, start: int, stop: int) -> None:
        self._guess, self._start = guess, start
        self._margin = int(_TOE_MARGIN_MM / trace.spacing)
        x, tolerance = trace.x[start:stop], tolerance_mm(trace, guess.slope)
        expected = guess.slope * x + guess.level
        self._down = (trace.smooth[start:stop] - expected < 0.7 * tolerance).tobytes()
        above = trace.z[start:stop] - expected
        near = (np.abs(above) < tolerance).astype(float)
        self._rows = near, x * near, above * near

    def fit(self, edge: int, end: int, least_share: float = 0.0) -> tuple[Plate, int] | None:
        """The plate that runs from `edge`, on the bead, outwards to `end`, and its foot.

        The foot is the first point outwards that is down on the plate. Gives None unless
        `least_share` of the points beyond it are near the line.
        """
        edge, end = edge - self._start, end - self._start
        foot = self._down.find(1, edge, end) if end > edge else self._down.rfind(1, end, edge + 1)
        if foot < 0:
            return None
        margin = min(self._margin, abs(end - foot) // 3)
        part = slice(foot + margin, end + 1) if end > edge else slice(end, foot - margin + 1)
        near, x, above = self._rows
        near, x, above = near[part], x[part], above[part]
        count = float(near.dot(near))
        if count < 5 or count < least_share * len(near):
            return None
        sum_x, sum_above = float(near.dot(x)), float(near.dot(above))
        xx, xa, aa = float(x.dot(x)), float(x.dot(above)), float(above.dot(above))
        mean_x, mean_above, slope = sum_x / count, sum_above / count, self._guess.slope
        xx, xa, aa = xx - sum_x * mean_x, xa - sum_x * mean_above, aa - sum_above * mean_above
        if 12 * xx / count < MIN_PLATE_MM**2:
            return None
        xz, zz = xa + slope * xx, aa + 2 * slope * xa + slope * slope * xx
        plate = Plate(count, mean_x, self._guess.at(mean_x) + mean_above, xx, xz, zz)
        return plate, foot + self._start


def fit_plate(trace: Trace, guess: Line, edge: int, end: int) -> tuple[Plate, int] | None:
    return PlateFitter(trace, guess, min(edge, end), max(edge, end) + 1).fit(edge, end)


def simplest_lines(left: Plate, right: Plate) -> tuple[Line, Line]:
    """One line, two parallel lines or two free ones: the simpler, the better the precision."""
    free = left.misfit(left.xz / left.xx) + right.misfit(right.xz / right.xx)
    count = left.points + right.points
    allowed = free * (1 + _DIFFERENT / (count - 4))
    weight, dx, dz = left.points * right.points / count, right.x - left.x, right.z - left.z
    both = Plate(
        count,
        left.x + dx * right.points / count,
        left.z + dz * right.points / count,
        left.xx + right.xx + weight * dx * dx,
        left.xz + right.xz + weight * dx * dz,
        left.zz + right.zz + weight * dz * dz,
    )
    line = both.line()
    if both.misfit(line.slope) <= allowed:
        return line, line
    slope = (left.xz + right.xz) / (left.xx + right.xx)
    if left.misfit(slope) + right.misfit(slope) <= allowed:
        return left.line(slope), right.line(slope)
    return left.line(), right.line()


def detection_floor_mm(left: Plate, right: Plate) -> float:
    """The shallowest hollow that stands out from these plates' own roughness."""
    return max(0.05, 3 * left.roughness, 3 * right.roughness)
