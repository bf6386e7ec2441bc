"""Finds the straight plate among beads, spatter and reflections."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.numerics import value_at
from weld_monitor.senses.bead.steps.trace import Trace

MIN_PLATE_MM = 0.8
_SAMPLES = 32
# A line is tried through each of these pairs of even samples.
_PAIRS = np.array(list(combinations((0, 2, 6, 11, 16, 20, 25, 29, 31), 2)))
# Metal lies on a plate, seldom under it, so points below a line count more against it.
_BELOW_WEIGHT = 1.7
# Undercut and the tail of a flat toe lie this close to the bead, and must not tilt the plate.
_TOE_MARGIN_MM = 1.5
# Chi-square above which two plates are taken to differ.
_DIFFERENT = 14.0


class Line(NamedTuple):
    slope: float
    level: float

    @step
    def at(self, x: float) -> float:
        return self.slope * x + self.level


# Compiled steps cannot call a method.
line_at = Line.at


class Plate(NamedTuple):
    """The mean and scatter of the points on a stretch of plate. It has no points if none was found.

    `foot` is the first point from the bead outwards that is down on the plate, and `share` is that
    of the points beyond it which lie on the plate.
    """

    points: float
    x: float
    z: float
    xx: float
    xz: float
    zz: float
    foot: int
    share: float


NOT_FOUND = Plate(0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0, 0.0)


@step
def _line_with_slope(plate: Plate, slope: float) -> Line:
    return Line(slope, plate.z - slope * plate.x)


@step
def best_line(plate: Plate) -> Line:
    return _line_with_slope(plate, plate.xz / plate.xx)


@step
def confirms(plate: Plate, guess: Line, x: float, tolerance: float) -> bool:
    """Whether the guess that chose the plate's points also finds the foot well, near `x`."""
    return abs(line_at(best_line(plate), x) - line_at(guess, x)) < 0.4 * tolerance


@step
def _misfit(plate: Plate, slope: float) -> float:
    return plate.zz - 2 * slope * plate.xz + slope * slope * plate.xx


@step
def _roughness(plate: Plate) -> float:
    """Square to the plate."""
    slope = plate.xz / plate.xx
    return math.sqrt(max(_misfit(plate, slope), 0.0) / (plate.points - 2) / (1 + slope * slope))


@step
def likeliest_line(
    trace: Trace, one_end: int, other_end: int, tolerance: float, near_slope: float
) -> tuple[Line, float]:
    """Of lines through pairs of points, the one that most points rest on, and their share.

    A flank is straight too, but steep, so the slope must be about `near_slope`, unless it is NaN.
    """
    left, right = trace.x[min(one_end, other_end)], trace.x[max(one_end, other_end)]
    pitch = max(right - left, trace.spacing) / (_SAMPLES - 1)
    z = np.empty(_SAMPLES)
    for i in range(_SAMPLES):
        z[i] = value_at(trace.x, trace.smooth, left + i * pitch)
    best, least_cost, share = Line(0.0, 0.0), math.inf, 0.0
    for pair in range(len(_PAIRS)):
        a, b = _PAIRS[pair, 0], _PAIRS[pair, 1]
        rise = (z[b] - z[a]) / (b - a)
        start, slope = z[a] - rise * a, rise / pitch
        if abs(slope - near_slope) > 0.15 * (1 + near_slope**2):
            continue
        cost, resting = 0.0, 0
        for i in range(_SAMPLES):
            below = start + rise * i - z[i]
            cost += abs(min(max(below, -tolerance), _BELOW_WEIGHT * tolerance))
            resting += abs(below) < tolerance
        if cost < least_cost:
            best, least_cost, share = Line(slope, start - slope * left), cost, resting / _SAMPLES
    return best, share


@step
def tolerance_mm(trace: Trace, slope: float) -> float:
    """How far in z a point of the plate may lie from a first guess at its line."""
    return 3.5 * trace.noise + 0.015 * math.hypot(1.0, slope)


@step
def fit_plate(trace: Trace, guess: Line, edge: int, end: int) -> Plate:
    """Of the points near the guess, from `edge`, on the bead, outwards to `end`."""
    tolerance, outwards = tolerance_mm(trace, guess.slope), 1 if end > edge else -1
    foot = edge
    while trace.smooth[foot] - line_at(guess, trace.x[foot]) >= 0.7 * tolerance:
        if foot == end:
            return NOT_FOUND
        foot += outwards
    inner = foot + outwards * min(int(_TOE_MARGIN_MM / trace.spacing), abs(end - foot) // 3)
    start, stop = min(inner, end), max(inner, end) + 1
    x, z, slope = trace.x[start:stop], trace.z[start:stop], guess.slope
    count = sum_x = sum_above = xx = xa = aa = 0.0
    for i in range(len(x)):
        above = z[i] - (slope * x[i] + guess.level)
        if abs(above) < tolerance:
            count, sum_x, sum_above = count + 1, sum_x + x[i], sum_above + above
            xx, xa, aa = xx + x[i] * x[i], xa + x[i] * above, aa + above * above
    if count < 5:
        return NOT_FOUND
    mean_x, mean_above = sum_x / count, sum_above / count
    xx, xa, aa = xx - sum_x * mean_x, xa - sum_x * mean_above, aa - sum_above * mean_above
    if 12 * xx / count < MIN_PLATE_MM**2:
        return NOT_FOUND
    xz, zz = xa + slope * xx, aa + 2 * slope * xa + slope * slope * xx
    mean_z = line_at(guess, mean_x) + mean_above
    return Plate(count, mean_x, mean_z, xx, xz, zz, foot, count / len(x))


@step
def simplest_lines(left: Plate, right: Plate) -> tuple[Line, Line]:
    """One line, two parallel lines or two free ones: the simpler, the better the precision."""
    free = _misfit(left, left.xz / left.xx) + _misfit(right, right.xz / right.xx)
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
        left.foot,
        left.share,
    )
    line = best_line(both)
    if _misfit(both, line.slope) <= allowed:
        return line, line
    slope = (left.xz + right.xz) / (left.xx + right.xx)
    if _misfit(left, slope) + _misfit(right, slope) <= allowed:
        return _line_with_slope(left, slope), _line_with_slope(right, slope)
    return best_line(left), best_line(right)


@step
def detection_floor_mm(left: Plate, right: Plate) -> float:
    """The shallowest hollow that stands out from these plates' own roughness."""
    return max(0.05, 3 * _roughness(left), 3 * _roughness(right))
