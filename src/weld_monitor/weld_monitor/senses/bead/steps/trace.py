"""Puts a laser line in order and takes out its stray points."""

from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.steps.compiled import step
from weld_monitor.senses.bead.steps.numerics import every, median_of_five, quantile
from weld_monitor.senses.bead.steps.reading import Reading, Refusal, refuse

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
_MOST_BENDS = 400
_MAX_LUMP_MM = 1.2
_LUMP_EDGE_MM = 0.2
# A pit may be undercut, unless it is so narrow or deep that it can only be a reflection.
_MIN_PIT_WIDTH_MM, _MAX_PIT_DEPTH_MM = 0.3, 3.0


class Trace(NamedTuple):
    """Points from left to right with z up. `smooth` is the running median of z."""

    x: np.ndarray
    z: np.ndarray
    smooth: np.ndarray
    noise: float
    spacing: float


@step
def _seen_points(all_x: np.ndarray, all_z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some sensors mark a lost point with a huge number, and others put it at the origin."""
    x, z, count = np.empty(len(all_x)), np.empty(len(all_x)), 0
    for i in range(len(all_x)):
        if 0 < abs(all_x[i]) + abs(all_z[i]) < _OUT_OF_RANGE_MM:
            x[count], z[count] = all_x[i], all_z[i]
            count += 1
    return x[:count], z[:count]


@step
def _spacing(x: np.ndarray, reading: Reading) -> float:
    strides = np.empty((len(x) - 1) // _STRIDE)
    for i in range(len(strides)):
        strides[i] = x[(i + 1) * _STRIDE] - x[i * _STRIDE]
        if strides[i] < -_MAX_OVERHANG_MM:
            refuse(reading, Refusal.OUT_OF_ORDER)
    spacing, span = quantile(strides, 0.5) / _STRIDE, x[-1] - x[0]
    if span < MIN_SPAN_MM or spacing < 1e-4:
        refuse(reading, Refusal.SHORT_LINE, span)
    if spacing * len(x) > MAX_SPAN_MM:
        refuse(reading, Refusal.LONG_LINE, spacing * len(x) / 1000)
    return spacing


@step
def _noise(z: np.ndarray) -> float:
    """Neighbouring points of a real sensor share their noise, so bends span five points."""
    stride = len(z) // _MOST_BENDS + 1
    bends = np.empty((len(z) - 5) // stride + 1)
    for i in range(len(bends)):
        bends[i] = abs(z[i * stride] - 2 * z[i * stride + 2] + z[i * stride + 4])
    return max(quantile(bends, 0.7) / _BEND_QUANTILE, MIN_NOISE_MM)


@step
def _mark_lumps(z: np.ndarray, smooth: np.ndarray, noise: float, spacing: float) -> None:
    """Sets z to NaN where it jumps off the surface and back, for longer than the median removes."""
    off, jump_off = 0, 0.0
    for back in range(len(z) - 1):
        jump = smooth[back + 1] - smooth[back]
        if abs(jump) > _LUMP_EDGE_MM + 3 * noise:
            width = (back - off) * spacing
            may_be_undercut = -_MAX_PIT_DEPTH_MM < jump_off < 0 and width > _MIN_PIT_WIDTH_MM
            if width < _MAX_LUMP_MM and jump_off * jump < 0 and not may_be_undercut:
                for i in range(off + 1, back + 1):
                    z[i] = np.nan
            off, jump_off = back, jump


@step
def clean(all_x: np.ndarray, all_z: np.ndarray, reading: Reading) -> Trace:
    x, z = _seen_points(all_x, all_z)
    if len(x) < MIN_POINTS:
        refuse(reading, Refusal.FEW_POINTS, float(len(x)))
        return Trace(x, z, z, 0.0, 0.0)
    if x[0] > x[-1]:
        x, z = every(x, -1), every(z, -1)
    spacing, noise, smooth = _spacing(x, reading), _noise(z), median_of_five(z)
    _mark_lumps(z, smooth, noise, spacing)
    kept = 0
    for i in range(len(x)):
        if abs(z[i] - smooth[i]) < 4 * noise + 0.01:
            x[kept], z[kept], smooth[kept] = x[i], z[i], smooth[i]
            kept += 1
    if kept < MIN_POINTS:
        refuse(reading, Refusal.SCATTERED_LINE)
    return Trace(x[:kept], z[:kept], smooth[:kept], noise, spacing)
