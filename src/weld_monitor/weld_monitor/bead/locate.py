"""Picks the bead out of a profile that may hold its neighbours too."""

import re
from typing import NamedTuple

import numpy as np

from weld_monitor.bead.geometry import NO_BEAD, NO_PLATE, Unmeasurable
from weld_monitor.bead.plates import Line, likeliest_line, tolerance_mm
from weld_monitor.bead.trace import Trace, median_of_five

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


def _runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """The first and last index of each stretch where `mask` holds."""
    return [(run.start(), run.end() - 1) for run in _TRUE_BYTES.finditer(mask.tobytes())]


def bare_plate(trace: Trace, base: Line, reason: str = NO_BEAD, **measured: float) -> Unmeasurable:
    return Unmeasurable(reason, standoff_mm=-base.at(trace.x.item(len(trace.x) // 2)), **measured)


def _hollow_depth(base: Line, rise: np.ndarray) -> float:
    depths = _prominence(-rise)
    return depths.item(depths.argmax()) / (1 + base.slope**2) ** 0.5


def locate_bead(trace: Trace, min_width: float, min_height: float, near: float | None) -> Hump:
    """The whole bead nearest to x = `near`, or else to the middle of the view."""
    count = len(trace.x)
    base, share = likeliest_line(trace, 0, count, tolerance_mm(trace) + 0.05)
    stride = max(1, min(int(min(_COARSE_MM, min_width / 5) / trace.spacing + 0.5), count // 24))
    step = stride * trace.spacing
    x = trace.x[::stride]
    rise = median_of_five(trace.smooth[::stride] - (base.slope * x + base.level))
    prominence = _prominence(rise)
    tallest = prominence.item(prominence.argmax())
    least = max(0.7 * min_height, 3 * trace.noise)
    if -rise.item(rise.argmin()) > max(least, 1.5 * tallest) and share > 0.3:
        depth = _hollow_depth(base, rise)
        if depth > max(least, 1.5 * tallest):
            reason = f"{NO_BEAD}, but a hollow {depth:.2f} mm deep: sunk, or z runs the other way"
            raise bare_plate(trace, base, reason, underfill_mm=depth, floor_mm=least)
    humps = _runs(prominence >= max(least, _MIN_SHARE_OF_TALLEST * tallest))
    humps = [(a, b) for a, b in humps if x.item(b) - x.item(a) + step >= 0.7 * min_width]
    if not humps:
        if share < 0.3:
            raise Unmeasurable(f"{NO_PLATE}: no straight stretch")
        cut = max(rise[2], rise[-3]) > 5 * least
        raise bare_plate(trace, base, f"{NO_BEAD} lies wholly in view" if cut else NO_BEAD)

    middle = (x.item(0) + x.item(-1)) / 2 if near is None else near
    first, last = min(humps, key=lambda run: max(x.item(run[0]) - middle, middle - x.item(run[1])))
    top = first + int(prominence[first : last + 1].argmax())
    runs = _runs(rise > rise.item(top) - (1 - _EDGE_LEVEL) * prominence.item(top))
    own = next(i for i, run in enumerate(runs) if run[1] >= top)
    first, last = runs[own]
    reach, room = int(_PLATE_REACH_MM / step) + (last - first) // 3, _MIN_ROOM_MM / step
    left_end = max([first - reach, 0, *(b for _, b in runs[:own] if first - b > room)])
    right_end = min([last + reach, *(a for a, _ in runs[own + 1 :] if a - last > room)])
    return Hump(
        left_end * stride, first * stride, last * stride, min(right_end * stride, count - 1), base
    )
