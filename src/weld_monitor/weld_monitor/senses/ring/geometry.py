"""Measures a round seam: its two edges all the way round, its centre and its gaps."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import grey
from weld_monitor.senses.ring import circles, stains
from weld_monitor.senses.ring.circles import ANGLES, Circle
from weld_monitor.senses.ring.locate import Band, find_band, find_part

GEOMETRY_DEFECTS = ("gap", "missing_seam", "misalignment", "thin_seam", "wide_seam")
MIN_SIDE, MAX_SIDE = 32, 16384
# The narrowest and widest places are medians over this many degrees, so a ripple is neither.
_WIDTH_SPAN_DEG = 11
_MIN_SEAM_SHARE = 0.1
_MIN_CONTRAST_TO_NOISE = 3.0


@dataclass(frozen=True)
class Seam:
    """`inner` and `outer` are radii about `origin` for each degree, and NaN where no seam shows.

    `middle` is the circle that fits the seam. `hidden` marks where a stain covers it.
    """

    middle: Circle
    origin: Circle
    inner: np.ndarray
    outer: np.ndarray
    hidden: np.ndarray
    bright: bool
    whole_in_view: bool

    @property
    def widths(self) -> np.ndarray:
        return self.outer - self.inner

    @property
    def width(self) -> float:
        return float(np.nanmedian(self.widths))

    @property
    def width_range(self) -> tuple[float, float]:
        widths = self.widths[np.isfinite(self.widths)]
        steady = np.median(_windows(widths, _WIDTH_SPAN_DEG), axis=1)
        return float(steady.min()), float(steady.max())

    @property
    def continuity(self) -> float:
        """The share of the circle that has a seam, of all that could be seen."""
        return float(np.isfinite(self.widths).sum() / (~self.hidden).sum())


class RingImage:
    """One grey, BGR or raw Bayer image of a part."""

    def __init__(self, pixels: np.ndarray) -> None:
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((), (3,)) or pixels.ndim < 2:
            raise InputError(f"a {pixels.dtype} image of {pixels.shape}: give 8-bit grey or BGR")
        if not MIN_SIDE <= min(pixels.shape[:2]) <= max(pixels.shape[:2]) <= MAX_SIDE:
            raise InputError(
                f"an image of {pixels.shape[1]}x{pixels.shape[0]} pixels: "
                f"give one with sides of {MIN_SIDE} to {MAX_SIDE}"
            )
        # This kernel weighs the four cells of any Bayer pattern equally, so a mosaic turns grey.
        self.pixels = cv2.GaussianBlur(pixels, (3, 3), 0)
        self._grey = grey(self.pixels)

    def part(self, expected: Callable[[float], bool] = lambda radius: True) -> Circle | None:
        return find_part(self._grey, expected)

    def seam(self, part: Circle, radius: float | None = None) -> Seam | None:
        band = find_band(self._grey, part, radius)
        seam = _trace(self.pixels, band) if band else None
        if band and seam and _is_far_from_guess(band, seam):
            band = Band(seam.middle, seam.width, band.bright, band.floor, band.ceiling)
            return _trace(self.pixels, band)
        return seam


def _is_far_from_guess(band: Band, seam: Seam) -> bool:
    moved = seam.middle.distance_to(band.middle) + abs(seam.middle.radius - band.middle.radius)
    return moved + abs(seam.width - band.width) > 0.25 * band.width


def _trace(pixels: np.ndarray, band: Band) -> Seam | None:
    origin, width = band.middle, band.width
    step = max(0.5, width / 48)
    reach = 1.5 * width + 4
    low, high = max(origin.radius - reach, band.floor), min(origin.radius + reach, band.ceiling)
    radii = np.arange(low, high, step, dtype=np.float32)
    away = (radii - origin.radius) / width
    core = np.abs(away) <= 0.5
    if core.sum() < 2:
        return None
    strip = stains.without_cast(circles.unwrap(pixels, origin.x, origin.y, radii, ANGLES))
    stained = stains.find_stains(strip)
    bare = np.abs(away) > 0.75
    bare[[0, -1]] = True
    strip = stains.fill_stains(strip, stained, "brightness", bare)

    inside = circles.face_level(strip[:, : max(1, (away < -0.75).sum())])
    outside = circles.face_level(strip[:, -max(1, (away > 0.75).sum()) :])
    face = inside + (outside - inside) * np.clip(away + 0.5, 0, 1)
    relief = (strip / face - 1) * (1 if band.bright else -1)
    # Ripples are averaged out over about half a width of seam.
    span = 1 + 2 * round(0.25 * width * ANGLES / (2 * math.pi * origin.radius))
    smooth = _windows(relief, span).mean(axis=-1)
    along = smooth[:, np.abs(away) <= max(0.25, step / width)].mean(axis=1)
    contrast = float(np.median(along[along >= 0.5 * np.quantile(along, 0.92)].tolist() or [0]))
    beside = smooth[:, [0, -1]]
    if contrast <= _MIN_CONTRAST_TO_NOISE * np.median(np.abs(beside - np.median(beside, axis=0))):
        return None

    start, end = _best_runs(np.clip(smooth / contrast, 0, 1) - 0.5, core)
    present = (end - start) * step > 0.2 * width
    # One odd degree is a speck, in a seam or in a gap.
    present &= _windows(present, 3).sum(axis=1) > 1
    if present.mean() < _MIN_SEAM_SHARE:
        return None
    near = float(np.clip(0.3 * width, 1.5, 3)) / step
    inner = low + step * circles.refine_edge(smooth, start - 0.5, near)
    outer = low + step * circles.refine_edge(-smooth, end - 0.5, near)
    speck = ~present & (_windows(present, 3).sum(axis=1) == 2)
    for edge in (inner, outer):
        edge[~present] = math.nan
        edge[speck] = (np.roll(edge, 1) + np.roll(edge, -1))[speck] / 2
    present = np.isfinite(inner)

    cos, sin = circles.directions(ANGLES)
    centre_line = (inner + outer)[present] / 2
    middle = circles.fit_circle(
        origin.x, origin.y, centre_line * cos[present], centre_line * sin[present]
    )
    hidden = _hidden(present, stained[:, core].mean(axis=1) > 0.3)
    limit = Circle(middle.x, middle.y, middle.radius + width)
    whole = bool(circles.in_view(limit, pixels.shape).all())
    return Seam(middle, origin, inner, outer, hidden, band.bright, whole)


def _hidden(present: np.ndarray, stained: np.ndarray) -> np.ndarray:
    """The gaps that a stain covers whole. One that reaches bare metal is a true gap."""
    gap = np.cumsum(present) % present.sum()
    bare = np.bincount(gap, ~present & ~stained)
    return ~present & (bare[gap] < 2)


def _best_runs(gains: np.ndarray, core: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the slice that touches the core and has the greatest sum."""
    totals = np.cumsum(np.pad(gains, ((0, 0), (1, 0))), axis=1)
    first, last = np.flatnonzero(core)[[0, -1]]
    places = np.arange(totals.shape[1])
    starts = np.where(places <= last, totals, np.inf)
    sums = totals - np.minimum.accumulate(starts, axis=1)
    end = first + sums[:, first:].argmax(axis=1)
    return np.where(places <= end[:, None], starts, np.inf).argmin(axis=1), end


def _windows(values: np.ndarray, span: int) -> np.ndarray:
    """The `span` neighbours of each angle, round the circle, along a new last axis."""
    wrapped = values.take(np.arange(-(span // 2), len(values) + span // 2), axis=0, mode="wrap")
    return np.lib.stride_tricks.sliding_window_view(wrapped, span, axis=0)
