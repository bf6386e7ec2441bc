"""The section that is missing from a sunk or partly filled seam."""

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
