"""Picks the bead out of a profile that may hold its neighbours too."""

import re
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.geometry import NO_BEAD, NO_PLATE, Unmeasurable
from weld_monitor.senses.bead.plates import Line, likeliest_line, tolerance_mm
from weld_monitor.senses.bead.trace import Trace, blend, median_of_five

_COARSE_MM = 0.3
# Real plates bend, so only the stretch beside the bead is its reference.
_PLATE_REACH_MM = 13.0
_MIN_ROOM_MM = 3.0
_EDGE_LEVEL = 0.3
_TRUE_BYTES = re.compile(b"\x01+")
_MIN_SHARE_OF_TALLEST = 0.15


class Hump(NamedTuple):
    """Indices: the bead's edges, part of the way up its flanks, and the ends of its plates."""

    left_end: int
    left_edge: int
    right_edge: int
    right_end: int
    base: Line


def _prominence(rise: np.ndarray) -> np.ndarray:
    """Height over the plate and over the lowest ground on both sides, so a step has none."""
    ground = np.maximum(np.minimum.accumulate(rise), np.minimum.accumulate(rise[::-1])[::-1])
    return rise - np.maximum(ground, 0)


def bare_plate(trace: Trace, base: Line, reason: str = NO_BEAD, **measured: float) -> Unmeasurable:
    return Unmeasurable(reason, standoff_mm=-base.at(trace.x.item(len(trace.x) // 2)), **measured)


def _hollow_depth(base: Line, rise: np.ndarray) -> float:
    depths = _prominence(-rise)
    return depths.item(depths.argmax()) / (1 + base.slope**2) ** 0.5


def _base(trace: Trace, x: np.ndarray, z: np.ndarray) -> tuple[Line, np.ndarray, float]:
    """The plate's line, the rise of the coarse points over it, and the share that lie on it."""
    tolerance = tolerance_mm(trace)
    # Most often both ends of the view are on the plate, which saves a search.
    slope = (z.item(-3) - z.item(2)) / max(x.item(-3) - x.item(2), trace.spacing)
    base = Line(slope, z.item(2) - slope * x.item(2))
    rise = blend(-slope, x, 1, z, -base.level)
    share = (np.abs(rise) < tolerance / 2).tobytes().count(1) / len(x)
    if share < 0.55:
        base, share = likeliest_line(trace, 0, len(trace.x), tolerance + 0.05)
        rise = blend(-base.slope, x, 1, z, -base.level)
    return base, rise, share


def locate_bead(trace: Trace, min_width: float, min_height: float, near: float | None) -> Hump:
    """The whole bead nearest to x = `near`, or else to the middle of the view."""
    count = len(trace.x)
    stride = max(1, min(int(min(_COARSE_MM, min_width / 5) / trace.spacing + 0.5), count // 24))
    step = stride * trace.spacing
    x = trace.x[::stride]
    base, rise, share = _base(trace, x, median_of_five(trace.smooth[::stride]))
    prominence = _prominence(rise)
    tallest = prominence.item(prominence.argmax())
    least = max(0.7 * min_height, 3 * trace.noise)
    if -rise.item(rise.argmin()) > max(least, 1.5 * tallest) and share > 0.3:
        depth = _hollow_depth(base, rise)
        if depth > max(least, 1.5 * tallest):
            reason = f"{NO_BEAD}, but a hollow {depth:.2f} mm deep: sunk, or z runs the other way"
            raise bare_plate(trace, base, reason, underfill_mm=depth, floor_mm=least)
    prominent = prominence >= max(least, _MIN_SHARE_OF_TALLEST * tallest)
    spans = (run.span() for run in _TRUE_BYTES.finditer(prominent.tobytes()))
    humps = [(a, b - 1) for a, b in spans if x.item(b - 1) - x.item(a) + step >= 0.7 * min_width]
    if not humps:
        if share < 0.3:
            raise Unmeasurable(f"{NO_PLATE}: no straight stretch")
        cut = max(rise[2], rise[-3]) > 5 * least
        raise bare_plate(trace, base, f"{NO_BEAD} lies wholly in view" if cut else NO_BEAD)

    middle = (x.item(0) + x.item(-1)) / 2 if near is None else near
    first, last = min(humps, key=lambda run: max(x.item(run[0]) - middle, middle - x.item(run[1])))
    top = first + int(prominence[first : last + 1].argmax())
    high = (rise > rise.item(top) - (1 - _EDGE_LEVEL) * prominence.item(top)).tobytes()
    first, last = high.rfind(0, 0, top) + 1, (high + b"\0").find(0, top) - 1
    reach, room = int(_PLATE_REACH_MM / step) + (last - first) // 3, int(_MIN_ROOM_MM / step)
    # A plate ends at the next bead, unless that is so near that the two count as one.
    left_end = max(first - reach, high.rfind(1, 0, max(first - room, 0)), 0)
    right_end = min(last + reach, (high + b"\1").find(1, min(last + room, len(high))))
    return Hump(
        left_end * stride, first * stride, last * stride, min(right_end * stride, count - 1), base
    )
