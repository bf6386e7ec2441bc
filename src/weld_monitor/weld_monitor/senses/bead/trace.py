"""Puts a laser line in order and takes out its stray points.

A call into NumPy costs more than its arithmetic at this size, so the measuring modules use
array methods, slices and plain floats, and keep the number of calls low.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from weld_monitor.senses.bead.geometry import NO_PLATE, WRONG_UNIT, Unmeasurable

MIN_POINTS = 24
MIN_SPAN_MM = 4.0
# The shortest line, if its millimetres are read as metres, is longer than this.
MAX_SPAN_MM = 3500.0
MIN_NOISE_MM = 0.003
_STRIDE = 11
_OUT_OF_RANGE_MM = 1e7
# A tall wall leans over the plate in the sensor's perspective, so x may run back a little.
_MAX_OVERHANG_MM = 3.0
# The 70th percentile of |second difference| of unit white noise.
_BEND_QUANTILE = 1.04 * 6**0.5
_MAX_LUMP_MM = 1.2
_LUMP_EDGE_MM = 0.2
# A pit may be undercut, unless it is so narrow or deep that it can only be a reflection.
_MIN_PIT_WIDTH_MM, _MAX_PIT_DEPTH_MM = 0.3, 3.0


@dataclass(slots=True)
class Trace:
    """Points from left to right with z up. `smooth` is the running median of z."""

    x: np.ndarray
    z: np.ndarray
    smooth: np.ndarray
    noise: float
    spacing: float


def median_of_five(values: np.ndarray) -> np.ndarray:
    return cv2.medianBlur(values.astype(np.float32)[None], 5)[0].astype(float)


def blend(a: float, x: np.ndarray, b: float, z: np.ndarray, c: float = 0.0) -> np.ndarray:
    """a x + b z + c, in one call."""
    return cv2.addWeighted(x, a, z, b, c).ravel()


def quantile(values: np.ndarray, share: float) -> float:
    """Reorders `values`."""
    rank = int(share * len(values))
    values.partition(rank)
    return values.item(rank)


def _left_to_right(x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    if len(x) < MIN_POINTS:
        raise Unmeasurable(f"{NO_PLATE}: only {len(x)} points")
    if x.item(0) > x.item(-1):
        x, z = x[::-1], z[::-1]
    steps = x[_STRIDE::_STRIDE] - x[:-_STRIDE:_STRIDE]
    steps.sort()
    if steps.item(0) < -_MAX_OVERHANG_MM:
        order = x.argsort(kind="stable")
        return _left_to_right(x[order], z[order])
    return x, z, steps.item(len(steps) // 2) / _STRIDE


def _lumps(smooth: np.ndarray, noise: float, spacing: float) -> list[slice]:
    """Short stretches that jump off the surface and back, too long for the median to remove."""
    steps = smooth[1:] - smooth[:-1]
    jumps = (np.abs(steps) > _LUMP_EDGE_MM + 3 * noise).nonzero()[0].tolist()
    return [
        slice(off + 1, back + 1)
        for off, back in pairwise(jumps)
        if (back - off) * spacing < _MAX_LUMP_MM
        and steps[off] * steps[back] < 0
        and not (-_MAX_PIT_DEPTH_MM < steps[off] < 0 and (back - off) * spacing > _MIN_PIT_WIDTH_MM)
    ]


def check_unit(length_mm: float) -> None:
    if length_mm > MAX_SPAN_MM:
        raise Unmeasurable(
            f"{WRONG_UNIT}, as the line is {length_mm / 1000:.0f} m long: for a cloud in "
            "millimetres, set cloud_unit to mm in the recipe, or give --unit mm"
        )


def clean(x: np.ndarray, z: np.ndarray) -> Trace:
    # Some sensors mark a lost point with a huge number.
    if len(x) and not cv2.norm(x, cv2.NORM_L1) + cv2.norm(z, cv2.NORM_L1) < _OUT_OF_RANGE_MM:
        in_range = (np.abs(x) < _OUT_OF_RANGE_MM) & (np.abs(z) < _OUT_OF_RANGE_MM)
        x, z = x[in_range], z[in_range]
    if not z.all():  # and others put it at the origin
        seen = (x != 0) | (z != 0)
        x, z = x[seen], z[seen]
    x, z, spacing = _left_to_right(x, z)
    span = x.item(-1) - x.item(0)
    if span < MIN_SPAN_MM or spacing < 1e-4:
        raise Unmeasurable(f"{NO_PLATE}: the points span only {span:.2f} mm; check their unit")
    check_unit(spacing * len(x))
    # Neighbouring points of a real sensor share their noise, so bends span five points.
    stride = len(z) // 400 + 1
    middle = z[2:-2:stride]
    bends = (z[4::stride] - middle) - (middle - z[:-4:stride])
    noise = max(quantile(np.abs(bends), 0.7) / _BEND_QUANTILE, MIN_NOISE_MM)
    smooth = median_of_five(z)
    kept = np.abs(z - smooth) < 4 * noise + 0.01
    for lump in _lumps(smooth, noise, spacing):
        kept[lump] = False
    x = x[kept]
    if len(x) < MIN_POINTS:
        raise Unmeasurable(f"{NO_PLATE}: the points are scattered")
    return Trace(x, z[kept], smooth[kept], noise, spacing)
