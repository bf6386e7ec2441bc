"""Puts a laser line in order and takes out its stray points.

A call into NumPy costs more than its arithmetic at this size, so the measuring modules use
array methods, slices and plain floats, and keep the number of calls low.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from weld_monitor.bead.geometry import NO_PLATE, Unmeasurable

MIN_POINTS = 24
MIN_SPAN_MM = 4.0
MIN_NOISE_MM = 0.003
# A tall wall leans over the plate in the sensor's perspective, so x may run back a little.
_MAX_OVERHANG_MM = 3.0
# The 70th percentile of |second difference| of unit white noise.
_BEND_QUANTILE = 1.04 * 6**0.5


@dataclass(slots=True)
class Trace:
    """Points from left to right with z up. `smooth` is the running median of z."""

    x: np.ndarray
    z: np.ndarray
    smooth: np.ndarray
    noise: float
    spacing: float


def median_of_five(values: np.ndarray) -> np.ndarray:
    return cv2.medianBlur(values.astype(np.float32)[None], 5)[0]


def quantile(values: np.ndarray, share: float) -> float:
    """Reorders `values`."""
    rank = int(share * len(values))
    values.partition(rank)
    return values.item(rank)


def _left_to_right(x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    if x[0] > x[-1]:
        x, z = x[::-1], z[::-1]
    steps = x[1:] - x[:-1]
    if steps[steps.argmin()] < -_MAX_OVERHANG_MM:
        order = x.argsort(kind="stable")
        x, z = x[order], z[order]
    return x, z, quantile(x[4::4] - x[:-4:4], 0.5) / 4


def clean(x: np.ndarray, z: np.ndarray) -> Trace:
    if len(x) < MIN_POINTS:
        raise Unmeasurable(f"{NO_PLATE}: only {len(x)} points")
    x, z, spacing = _left_to_right(x, z)
    span = x[-1] - x[0]
    if span < MIN_SPAN_MM or spacing < 1e-4:
        raise Unmeasurable(f"{NO_PLATE}: the points span only {span:.2f} mm")
    # Neighbouring points of a real sensor share their noise, so take every other one.
    coarse = z[::2]
    rises = coarse[1:] - coarse[:-1]
    noise = max(quantile(np.abs(rises[1:] - rises[:-1]), 0.7) / _BEND_QUANTILE, MIN_NOISE_MM)
    smooth = median_of_five(z).astype(float)
    kept = np.abs(z - smooth) < 4 * noise + 0.01
    x = x[kept]
    if len(x) < MIN_POINTS:
        raise Unmeasurable(f"{NO_PLATE}: the points are scattered")
    return Trace(x, z[kept], smooth[kept], noise, spacing)
