"""Tells the points that a profiler measured from those that it only marked as lost."""

import math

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
    with np.errstate(invalid="ignore", over="ignore"):
        if not math.isfinite(x.dot(z)):
            x, z = _only(np.isfinite(x) & np.isfinite(z), x, z)
    if not z.all():
        is_far = z.any() and np.median(np.abs(z[z != 0])) > FAR_FROM_ZERO_MM
        is_mark = is_far and np.abs(z[z != 0]).min() > _LEAST_JUMP_MM
        x, z = _only(z != 0 if is_mark else (z != 0) | (x != 0), x, z)
    if not len(z):
        return x, z
    lowest = z.min()
    for mark in _USUAL_MARKS:
        error = -mark * _FLOAT32_ERROR
        if lowest <= mark + error:
            x, z = _only(np.abs(z - mark) > error, x, z)
    for mark in _other_marks(x, z):
        x, z = _only(z != mark, x, z)
    return x, z


def _only(kept: np.ndarray, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return x[kept], z[kept]


def _other_marks(x: np.ndarray, z: np.ndarray) -> list[float]:
    """Values that a noisy line jumps to and back from: for a run of points, or again and again."""
    if len(z) <= _FEWEST_MARKED:
        return []
    jump = max(_LEAST_JUMP_MM, _LEAST_JUMP_SHARE * abs(x.item(-1) - x.item(0)))
    starts = np.flatnonzero(np.abs(z[1:] - z[:-1]) > jump) + 1
    if not len(starts):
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
    return marks if 0 < len(marks) <= _MOST_MARKS and _is_noisy(z[~np.isin(z, marks)], jump) else []


def _count(ordered: np.ndarray, value: float) -> int:
    return int(ordered.searchsorted(value, "right") - ordered.searchsorted(value))


def _is_noisy(z: np.ndarray, jump: float) -> bool:
    steps = np.diff(z)
    rises = steps[(steps != 0) & (np.abs(steps) <= jump)] > 0
    return bool(np.count_nonzero(rises[1:] != rises[:-1]) > _NOISY_SHARE * len(z))
