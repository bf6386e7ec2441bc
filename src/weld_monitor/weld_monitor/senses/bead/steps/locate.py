"""Picks the bead out of a profile that may hold its neighbours too."""

import math
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.numerics import (
    blend,
    every,
    first_above,
    first_below,
    highest,
    median_of_five,
)
from weld_monitor.senses.bead.steps.plates import Line, likeliest_line, line_at, tolerance_mm
from weld_monitor.senses.bead.steps.reading import Reading, Refusal, refuse, refuse_as_bare
from weld_monitor.senses.bead.steps.trace import Trace

_COARSE_MM = 0.3
# Real plates bend, so only the stretch beside the bead is its reference.
_PLATE_REACH_MM = 13.0
_MIN_ROOM_MM = 3.0
_EDGE_LEVEL = 0.3
_MIN_SHARE_OF_TALLEST = 0.15


class Hump(NamedTuple):
    """Indices: the bead's edges, part of the way up its flanks, and the ends of its plates."""

    left_end: int
    left_edge: int
    right_edge: int
    right_end: int
    base: Line


@step
def _prominence(rise: np.ndarray) -> np.ndarray:
    """Height over the plate and over the lowest ground on both sides, so a step has none."""
    prominence, lowest = np.empty(len(rise)), math.inf
    for i in range(len(rise)):
        lowest = min(lowest, rise[i])
        prominence[i] = rise[i] - max(lowest, 0.0)
    lowest = math.inf
    for i in range(len(rise) - 1, -1, -1):
        lowest = min(lowest, rise[i])
        prominence[i] = min(prominence[i], rise[i] - lowest)
    return prominence


@step
def standoff_mm(trace: Trace, base: Line) -> float:
    return -line_at(base, trace.x[len(trace.x) // 2])


@step
def _base(trace: Trace, x: np.ndarray, z: np.ndarray) -> tuple[Line, float]:
    """The plate's line, and the share of the coarse points that lie on it."""
    tolerance = tolerance_mm(trace, 0.0)
    # Most often both ends of the view are on the plate.
    slope = (z[-3] - z[2]) / max(x[-3] - x[2], trace.spacing)
    base, resting = Line(slope, z[2] - slope * x[2]), 0
    for i in range(len(x)):
        resting += abs(z[i] - line_at(base, x[i])) < tolerance / 2
    if resting >= 0.55 * len(x):
        return base, resting / len(x)
    return likeliest_line(trace, 0, len(trace.x) - 1, tolerance + 0.05, math.nan)


@step
def _nearest_top(
    x: np.ndarray, prominence: np.ndarray, level: float, least_mm: float, middle: float
) -> int:
    """Of the runs above `level` that span `least_mm`, the top of the nearest to `middle`, or -1."""
    top, nearest = -1, math.inf
    first = first_above(prominence, level, 0, len(x))
    while first < len(x):
        after = first_below(prominence, level, first, len(x))
        distance = max(x[first] - middle, middle - x[after - 1])
        if x[after - 1] - x[first] >= least_mm and distance < nearest:
            top, nearest = first + highest(prominence[first:after]), distance
        first = first_above(prominence, level, after, len(x))
    return top


@step
def locate_bead(
    trace: Trace, min_width: float, min_height: float, near: float, reading: Reading
) -> Hump:
    """The whole bead nearest to x = `near`, or to the middle of the view if that is NaN."""
    count = len(trace.x)
    stride = max(1, min(int(min(_COARSE_MM, min_width / 5) / trace.spacing + 0.5), count // 24))
    pitch = stride * trace.spacing
    x, z = every(trace.x, stride), median_of_five(every(trace.smooth, stride))
    base, share = _base(trace, x, z)
    rise = blend(-base.slope, x, 1.0, z, -base.level)
    prominence = _prominence(rise)
    depths = _prominence(blend(base.slope, x, -1.0, z, base.level))
    tallest = prominence[highest(prominence)]
    depth = depths[highest(depths)] / math.hypot(1.0, base.slope)
    least = max(0.7 * min_height, 3 * trace.noise)
    middle = (x[0] + x[-1]) / 2 if math.isnan(near) else near
    level = max(least, _MIN_SHARE_OF_TALLEST * tallest)
    top = _nearest_top(x, prominence, level, 0.7 * min_width - pitch, middle)
    if share > 0.3 and depth > max(least, 1.5 * tallest):
        refuse_as_bare(reading, Refusal.HOLLOW, standoff_mm(trace, base))
        reading["amount"], reading["underfill_mm"], reading["floor_mm"] = depth, depth, least
    elif top < 0 and share < 0.3:
        refuse(reading, Refusal.NOTHING_STRAIGHT)
    elif top < 0:
        refusal = Refusal.CUT_OFF if max(rise[2], rise[-3]) > 5 * least else Refusal.BARE
        refuse_as_bare(reading, refusal, standoff_mm(trace, base))
    if reading["refusal"]:
        return Hump(0, 0, 0, 0, base)

    edge = rise[top] - (1 - _EDGE_LEVEL) * prominence[top]
    first, last = first_below(rise, edge, top, -1) + 1, first_below(rise, edge, top, len(x)) - 1
    reach, room = int(_PLATE_REACH_MM / pitch) + (last - first) // 3, int(_MIN_ROOM_MM / pitch)
    # A plate ends at the next bead, unless that is so near that the two count as one.
    left_end = max(first - reach, first_above(rise, edge, max(first - room, 0) - 1, -1), 0)
    right_end = min(last + reach, first_above(rise, edge, min(last + room, len(x)), len(x)))
    return Hump(
        left_end * stride, first * stride, last * stride, min(right_end * stride, count - 1), base
    )
