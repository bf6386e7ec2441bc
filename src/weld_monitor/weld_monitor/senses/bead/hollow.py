"""Measures a section that has no bead: what is missing from it, and the step in it."""

import numpy as np

# Plates lie in this share of the view at either end.
_PLATE_SHARE = 1 / 6


def hollow_area_mm2(x: np.ndarray, z: np.ndarray, floor_mm: float) -> float:
    """Under the line from plate to plate, with z up. Less than `floor_mm` deep is noise."""
    order = x.argsort()
    x, z = x[order], z[order]
    count = max(int(_PLATE_SHARE * len(x)), 1)
    ends = (slice(count), slice(-count, None))
    (left_x, right_x), (left_z, right_z) = ([np.median(v[end]) for end in ends] for v in (x, z))
    depths = left_z + (right_z - left_z) * (x - left_x) / (right_x - left_x) - z
    depths[depths < floor_mm / 2] = 0
    return float(np.diff(x) @ (depths[1:] + depths[:-1]) / 2)


def plate_step_mm(x: np.ndarray, z: np.ndarray) -> float:
    """How far the plates are out of line at the middle of the view."""
    order = x.argsort()
    pieces = np.array_split(np.stack((x[order], z[order])), round(1 / _PLATE_SHARE), axis=1)
    levels = []
    for outer, inner in ((pieces[0], pieces[1]), (pieces[-1], pieces[-2])):
        (x0, z0), (x1, z1) = np.median(outer, axis=1), np.median(inner, axis=1)
        levels.append(z1 + (z1 - z0) / (x1 - x0) * (x[order[len(x) // 2]] - x1))
    return float(abs(levels[1] - levels[0]))
