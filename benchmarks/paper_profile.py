"""The profile method of "Application of Symmetric Neural Networks for Bead Geometry
Determination in Wire and Arc Additive Manufacturing (WAAM)", as a baseline.

It detrends a zone, takes the highest point, and reads widths where the signal falls below
shares of that height. The paper gives neither the shares nor an area: the ones here are ours.
"""

import numpy as np
from scipy.integrate import trapezoid
from scipy.signal import detrend

THRESHOLDS = {"width_mm": 0.05, "w2_mm": 1 / 3, "w3_mm": 1 / 2}


def measure(x: np.ndarray, z: np.ndarray) -> dict[str, float]:
    """`x` and `z` are the chosen zone, in mm, with z up."""
    level = detrend(z)
    peak = int(level.argmax())
    measured = {"height_mm": float(level[peak])}
    for name, share in THRESHOLDS.items():
        below = np.flatnonzero(level < share * level[peak])
        left = below[below < peak].max(initial=0)
        right = below[below > peak].min(initial=len(x) - 1)
        measured[name] = float(abs(x[right] - x[left]))
        if name == "width_mm":
            bead = slice(left, right + 1)
            measured["area_mm2"] = float(abs(trapezoid(level[bead], x[bead])))
    return measured
