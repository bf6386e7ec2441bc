"""Where a flank meets its plate, to a fraction of the point spacing, and the groove beside it."""

import math
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.flanks import fit_flank, toe_angle
from weld_monitor.senses.bead.steps.numerics import (
    blend,
    every,
    first_above,
    first_below,
    highest,
    polynomial,
    value_at,
)
from weld_monitor.senses.bead.steps.reading import Reading, Refusal, refuse

GROOVE_REACH_MM = 4.0
# On a rough plate a tangential toe cannot be told from the plate's own waves, and would wander.
ROUGH_FLOOR_MM = 0.1
# A wider hollow is an unfilled joint, not a groove cut by the arc.
_MAX_UNDERCUT_WIDTH_MM = 2.5
_MIN_HIDDEN_MM, _MAX_HIDDEN_MM = 0.45, 3.0
_STEEP, _STEEP_REACH_MM = 1.4, 0.16
_SHOULDER = 0.85
_MAX_SHOULDERS = 2.0
_MAX_MISFIT = 2.5
# No flank follows its curve more closely than this, however quiet the sensor is.
_SHAPE_ERROR_MM = 0.015

_GROOVE_POINTS = 81
# A parabola through nine points, which keeps the depth of a narrow groove.
_GROOVE_SMOOTHING = np.array([-21, 14, 39, 54, 59, 54, 39, 14, -21]) / 231


class Sight(NamedTuple):
    """How well the profile is seen, in mm. `floor` is the detection floor."""

    noise: float
    spacing: float
    floor: float


class Side(NamedTuple):
    """`u` runs along the plate towards the bead, and `y` rises from the plate.

    `foot` is the last point that is still on the plate, and the crown is at `crown_u`, `top`.
    """

    u: np.ndarray
    y: np.ndarray
    foot: int
    crown_u: float
    top: float


class Toe(NamedTuple):
    u: float
    angle_deg: float
    undercut: float
    underfill: float
    hidden_mm: float


UNKNOWN = math.nan, math.nan


@step
def _hollow(side: Side, floor: float) -> tuple[float, float]:
    """The depths of undercut and of underfill."""
    u, y, lowest_pair = side.u[: side.foot + 1], side.y[: side.foot + 1], 0.0
    for i in range(side.foot):
        lowest_pair = min(lowest_pair, y[i] + y[i + 1])
    if lowest_pair > -2 * floor:
        return 0.0, 0.0
    taps = len(_GROOVE_SMOOTHING)
    padded = np.zeros(_GROOVE_POINTS + taps - 1)
    for i in range(_GROOVE_POINTS):
        place = u[-1] - GROOVE_REACH_MM * i / (_GROOVE_POINTS - 1)
        depth = max(-value_at(u, y, place), -floor) if place >= u[0] else 0.0
        for tap in range(taps):
            padded[i + tap] += depth * _GROOVE_SMOOTHING[tap]
    depths = padded[taps // 2 : taps // 2 + _GROOVE_POINTS]
    depth, width = depths[highest(depths)], 0.0
    if depth < floor:
        return 0.0, 0.0
    for i in range(_GROOVE_POINTS):
        if depths[i] > depth / 3:
            width += GROOVE_REACH_MM / _GROOVE_POINTS
    return (depth, 0.0) if width <= _MAX_UNDERCUT_WIDTH_MM else (0.0, depth)


@step
def _steep_toe(u: np.ndarray, y: np.ndarray, outer: float) -> float:
    """The place along the plate is a smooth function of height, even on an upright flank."""
    return min(max(polynomial(y, u, 3)[0], outer), u[0])


@step
def _extended_flank(u: np.ndarray, y: np.ndarray, gap: float) -> float:
    """How far a gentle flank runs on, unseen, before it reaches the plate."""
    fitted = polynomial(blend(1.0, u, 0.0, y, -u[0]), y, 3)
    level, slope, bend = fitted[0], fitted[1], fitted[2]
    reach = slope + math.sqrt(max(slope * slope - 4 * level * bend, 0.0))
    return min(max(2 * level / reach, 0.0), gap) if reach > 0 else gap / 2


@step
def _tangent_toe(side: Side, shoulder: int, floor: float) -> tuple[float, float]:
    """Where a line through the lower half of the flank, clear of the floor, meets the plate."""
    u, y, top = side.u, side.y, side.top
    low = min(max(floor, 0.1 * top), 0.3 * top)
    high = min(max(0.5 * top, low + 4 * floor), _SHOULDER * top)
    first = first_below(y, low, shoulder, side.foot)
    stop = max(first_above(y, high, first, shoulder), first + 4) + 1
    u, y = u[first:stop], y[first:stop]
    line = polynomial(blend(1.0, u, 0.0, y, -u[0]), y, 2)
    if line[1] <= 0:
        return UNKNOWN
    return u[0] - line[0] / line[1], toe_angle(line[1], 1.0)


@step
def _fitted_toe(side: Side, shoulder: int, sight: Sight, has_hollow: bool) -> tuple[float, float]:
    u, y, outer = side.u, side.y, side.u[side.foot]
    if has_hollow:
        y = every(y, 1)
        for i in range(len(y)):
            y[i] = 0.0 if i < side.foot else max(y[i], 0.0)
    short, is_smooth = u[shoulder] - outer, sight.floor <= ROUGH_FLOOR_MM
    length = min(max(side.crown_u - outer, short), _MAX_SHOULDERS * short)
    flank = fit_flank(u, y, outer, length, sight.noise, sight.spacing, is_smooth)
    if flank.misfit > _MAX_MISFIT * max(_SHAPE_ERROR_MM / sight.noise, 1.0) ** 2:
        # No curve follows a corner at the shoulder, so the fit stops short of it.
        flank = fit_flank(u, y, outer, short, sight.noise, sight.spacing, is_smooth)
    if not is_smooth and side.top > 3 * sight.floor:
        # A thin tail beyond the flank's own line may as well be a wave of the plate.
        tangent = _tangent_toe(side, shoulder, sight.floor)
        if flank.toe < tangent[0] < u[shoulder]:
            return tangent
    return flank.toe, flank.angle_deg


@step
def find_toe(side: Side, sight: Sight, known: tuple[float, float], reading: Reading) -> Toe:
    """`known` is the toe's u and angle from the bead's whole outline, or UNKNOWN."""
    u, y, foot, crown_u, top = side
    noise, spacing, floor = sight
    if not 0 <= foot < len(y) - 1:
        refuse(reading, Refusal.SCATTERED_BEAD)
        return Toe(0.0, 0.0, 0.0, 0.0, 0.0)
    shoulder = first_above(y, _SHOULDER * top, foot + 1, len(y))
    if shoulder == len(y):
        shoulder = foot + 1
    outer, inner, rise = u[foot], u[foot + 1], y[foot + 1]
    gap, length = inner - outer, u[shoulder] - outer
    hidden = gap if gap > max(3.5 * spacing, _MIN_HIDDEN_MM) else 0.0
    cliff = rise > 0.55 * top or shoulder - foot < 5 or min(length, length - gap) < 2 * spacing
    if cliff and hidden and rise < 0.95 * top and top < crown_u - inner:
        # Too low for a wall and too round for a block: a bead that has lost most of its flank.
        cliff, shoulder = False, max(first_above(u, crown_u, foot, len(u)) - 1, shoulder)
    if gap > max(_MAX_HIDDEN_MM, top if cliff else 0.0):
        refuse(reading, Refusal.HIDDEN_TOE, gap)
    if foot >= 4 and outer - u[foot - 4] > max(_MAX_HIDDEN_MM, 12 * spacing):
        refuse(reading, Refusal.STRAY_TOE)
    undercut, underfill = _hollow(side, floor)
    if hidden and not undercut:
        undercut = math.nan
    near = min(foot + 3 + int((_STEEP_REACH_MM + abs(gap)) / spacing), shoulder)
    steep = y[near] - rise > max(_STEEP * (u[near] - inner), 10 * noise)
    if not math.isnan(known[0]):
        toe, angle = known
    elif cliff:
        toe = inner - min(gap, spacing) / 2
        angle = toe_angle(y[shoulder], u[shoulder] - toe)
    elif steep or rise > max(2 * _STEEP * gap, 15 * noise):
        toe = _steep_toe(u[foot + 1 : near + 1], y[foot + 1 : near + 1], outer - 2 * noise)
        angle = toe_angle(y[near], u[near] - toe)
    elif hidden:
        reach = _extended_flank(u[foot + 1 : shoulder + 1], y[foot + 1 : shoulder + 1], gap)
        toe, angle = inner - reach, math.nan
    else:
        toe, angle = _fitted_toe(side, shoulder, sight, undercut + underfill > 0)
    return Toe(toe, math.nan if hidden else angle, undercut, underfill, hidden)


@step
def deeper(left: float, right: float) -> float:
    """A groove that was seen counts, even if the other toe is hidden; a clean toe does not."""
    if math.isnan(left) or math.isnan(right):
        seen = right if math.isnan(left) else left
        return seen if seen > 0 else math.nan
    return max(left, right)


@step
def quality(seen: float, left: Toe, right: Toe, width: float, floor_share: float) -> float:
    """The share of the section that was seen, times the share of its height clear of noise."""
    return max(seen - (left.hidden_mm + right.hidden_mm) / width, 0.0) * max(1 - floor_share, 0.0)
