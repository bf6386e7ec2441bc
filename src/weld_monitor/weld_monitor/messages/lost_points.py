"""Tells the points that a profiler measured from those that it only marked as lost."""

import math
from operator import eq

import numpy as np

# A z of exactly 0 marks a lost point where the others are at least this far from it.
FAR_FROM_ZERO_MM = 20.0
_WRITTEN = (-32.768, -99.999, -99.9999, -999.999, -999.9999, -9999.0)
# A cloud's values have been read as metres.
_USUAL_MARKS = (*_WRITTEN, *(1000 * mark for mark in _WRITTEN), -32.768e6)
_FLOAT32_ERROR = 2e-7
_FEWEST_MARKED = 3
# The share is of the line's length, which holds for clouds in millimetres and for raw counts too.
_LEAST_JUMP_MM, _LEAST_JUMP_SHARE = 0.5, 0.005
# Noise turns z about at two points in three. A drawn outline hardly ever turns.
_NOISY_SHARE = 0.15
_MOST_MARKS = 4


def measured_points(x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One line without its lost points."""
    if not math.isfinite(np.vdot(x, z)):  # the quickest test, and it gives no warning of NaN
        x, z = _only(np.isfinite(x) & np.isfinite(z), x, z)
    if not len(z):
        return x, z
    lowest = z.item(z.argmin())
    if lowest <= 0:
        x, z = _without_usual_marks(*_without_zeros(x, z), lowest)
    for mark in _other_marks(x, z):
        x, z = _only(z != mark, x, z)
    return x, z


def _without_zeros(x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The origin is always a lost point. So is any z of 0, if the other points are far from it."""
    is_nonzero = z != 0
    if np.count_nonzero(is_nonzero) == len(z):
        return x, z
    sizes = np.abs(z[is_nonzero])
    is_far = 2 * np.count_nonzero(sizes > FAR_FROM_ZERO_MM) > len(sizes)
    is_mark = is_far and sizes.min() > _LEAST_JUMP_MM
    return _only(is_nonzero if is_mark else is_nonzero | (x != 0), x, z)


def _without_usual_marks(
    x: np.ndarray, z: np.ndarray, lowest: float
) -> tuple[np.ndarray, np.ndarray]:
    for mark in _USUAL_MARKS:
        error = -mark * _FLOAT32_ERROR
        if lowest <= mark + error:
            x, z = _only(np.abs(z - mark) > error, x, z)
    return x, z


def _only(kept: np.ndarray, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return x[kept], z[kept]


def _other_marks(x: np.ndarray, z: np.ndarray) -> list[float]:
    """Values that a line jumps to and back from, for a run of points, or again and again."""
    if len(z) <= _FEWEST_MARKED:
        return []
    jump = max(_LEAST_JUMP_MM, _LEAST_JUMP_SHARE * abs(x.item(-1) - x.item(0)))
    starts = (np.abs(z[1:] - z[:-1]) > jump).nonzero()[0] + 1
    if not (len(starts) and _may_hold_a_mark(z, starts)):
        return []
    bounds = np.concatenate(([0], starts, [len(z)]))
    lowest = np.minimum.reduceat(z, bounds[:-1])
    is_held = lowest == np.maximum.reduceat(z, bounds[:-1])
    values, lengths = lowest[is_held], (bounds[1:] - bounds[:-1])[is_held]
    cut_off = np.sort(values.repeat(lengths))
    thirds = cut_off[_FEWEST_MARKED - 1 :]
    repeated = set(thirds[thirds == cut_off[: len(thirds)]].tolist())
    if not repeated:
        return []
    # Between lost points, a coarse sensor's true values are cut off too, but not everywhere.
    in_runs, ordered = set(values[lengths >= _FEWEST_MARKED].tolist()), np.sort(z)
    marks = [v for v in repeated if v in in_runs or _count(ordered, v) == _count(cut_off, v)]
    # Many such values are the steps of a coarse sensor.
    if not 0 < len(marks) <= _MOST_MARKS:
        return []
    if _is_noisy(z[~np.isin(z, marks)], jump):
        return marks
    # A drawn plate may lie at 0, but then only at the line's ends, or running on into its bead.
    is_zero_inside = (is_held & (lowest == 0))[1:-1].any()
    return [0.0] if is_zero_inside and _count(ordered, 0.0) == _count(cut_off, 0.0) else []


def _may_hold_a_mark(z: np.ndarray, starts: np.ndarray) -> bool:
    """A quick test that rules out spikes: a mark is jumped to twice, or holds for two points."""
    firsts, seconds = z[starts].tolist(), z.take(starts + 1, mode="clip").tolist()
    firsts.append(z.item(0))
    seconds.append(z.item(1))
    return len(set(firsts)) < len(firsts) or any(map(eq, firsts, seconds))


def _count(ordered: np.ndarray, value: float) -> int:
    return int(ordered.searchsorted(value, "right") - ordered.searchsorted(value))


def _is_noisy(z: np.ndarray, jump: float) -> bool:
    steps = np.diff(z)
    rises = steps[(steps != 0) & (np.abs(steps) <= jump)] > 0
    return bool(np.count_nonzero(rises[1:] != rises[:-1]) > _NOISY_SHARE * len(z))
