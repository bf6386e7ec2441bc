"""Tells the points that a profiler measured from those that it only marked as lost."""

import math

import numpy as np

# A z of exactly 0 marks a lost point where the others are at least this far from it.
FAR_FROM_ZERO_MM = 20.0
_WRITTEN = (-32.768, -99.999, -99.9999, -999.999, -999.9999, -9999.0)
# A cloud's values have been read as metres.
_USUAL_MARKS = (*_WRITTEN, *(1000 * mark for mark in _WRITTEN), -32.768e6)
_FLOAT32_ERROR = 2e-7
_SHORTEST_RUN = 3
_LEAST_JUMP_MM = 0.5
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
    for mark in _other_marks(z):
        x, z = _only(z != mark, x, z)
    return x, z


def _only(kept: np.ndarray, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return x[kept], z[kept]


def _other_marks(z: np.ndarray) -> list[float]:
    """Values that a noisy line jumps to, holds exactly, and jumps back from."""
    steps = z[1:] - z[:-1]
    if np.count_nonzero(steps) > len(steps) - _SHORTEST_RUN + 1:
        return []
    changes = np.flatnonzero(steps)
    moves = steps[changes]
    bounds = np.concatenate(([-1], changes, [len(z) - 1]))
    jumps = np.concatenate(([True], np.abs(moves) > _LEAST_JUMP_MM, [True]))
    lengths = np.diff(bounds)
    is_cut_off = (lengths >= _SHORTEST_RUN) & jumps[:-1] & jumps[1:]
    turns = np.count_nonzero(np.diff(moves > 0) & ~jumps[1:-2] & ~jumps[2:-1])
    if turns <= _NOISY_SHARE * lengths[~is_cut_off].sum() or not is_cut_off.any():
        return []
    marks: list[float] = np.unique(z[bounds[1:][is_cut_off]]).tolist()
    # Many such values are the steps of a coarse sensor.
    return marks if len(marks) <= _MOST_MARKS else []
