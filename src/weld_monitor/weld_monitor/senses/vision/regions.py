"""Cuts regions of interest out of a frame."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np

from weld_monitor.core.pixels import grey, grid
from weld_monitor.inference.preprocessing import shrink
from weld_monitor.samples import Region, Regions
from weld_monitor.senses.vision.settings import WHOLE_TABLE, RegionSettings

_ARC_GRID = 96
_ARC_CORE = 0.8  # of the way from the frame's darkest level to its brightest
# Contours are traced at one size, so that they do not depend on the camera's resolution.
_CONTOUR_SIDE = 64
_CANNY_THRESHOLDS = (40, 100)


def find_arc(pixels: np.ndarray) -> tuple[float, float]:
    """The centre of the brightest patch, as fractions of width and height.

    It has no memory, so a still in training is cropped exactly like the same frame live.
    """
    view = cv2.blur(cv2.medianBlur(grey(grid(pixels, _ARC_GRID)), 3), (5, 5))
    darkest, brightest, _, peak = cv2.minMaxLoc(view)
    if brightest == darkest:
        return 0.5, 0.5
    core = cv2.subtract(view, int(darkest + _ARC_CORE * (brightest - darkest)))
    # A reflection elsewhere must not pull the centre: keep only the patch around the peak.
    _, patches = cv2.connectedComponents(core)
    core[patches != patches[peak[1], peak[0]]] = 0
    moments = cv2.moments(core)
    return moments["m10"] / moments["m00"] / _ARC_GRID, moments["m01"] / moments["m00"] / _ARC_GRID


def contours(pixels: np.ndarray) -> np.ndarray:
    """Canny edges, white on black, in the crop's own size. Its brightness does not matter."""
    height, width = pixels.shape[:2]
    scale = _CONTOUR_SIDE / max(height, width)
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    small = grey(shrink(pixels, *size))
    # The gain is capped, so that the noise of a dark crop does not become contours.
    small = cv2.convertScaleAbs(small, alpha=255 / max(int(small.max()), 96))
    edges = cv2.Canny(cv2.GaussianBlur(small, (3, 3), 0), *_CANNY_THRESHOLDS, L2gradient=True)
    return cv2.resize(edges, (width, height), interpolation=cv2.INTER_NEAREST)


def cut_regions(pixels: np.ndarray, table: Mapping[str, RegionSettings]) -> tuple[Region, ...]:
    """Views of the frame, in the table's order; only contours are new arrays."""
    table = table or WHOLE_TABLE
    arc = find_arc(pixels) if any(region.follow_arc for region in table.values()) else (0.0, 0.0)
    return tuple(crop for name in table for crop in _cut(pixels, name, table[name], arc))


def widest_view(sample: Regions, table: Mapping[str, RegionSettings]) -> np.ndarray:
    """The largest region that shows pixels, not contours."""
    traced = {name for name, region in table.items() if region.contours}
    return max(sample.regions, key=lambda r: (r.name not in traced, r.pixels.size)).pixels


def _cut(
    pixels: np.ndarray, name: str, region: RegionSettings, arc: tuple[float, float]
) -> Iterator[Region]:
    origin_x, origin_y = arc if region.follow_arc else (0.0, 0.0)
    left, width = _span(origin_x + region.x, region.width, pixels.shape[1])
    top, height = _span(origin_y + region.y, region.height, pixels.shape[0])
    corners = [(left, top)]
    if region.squares:
        side, last = min(width, height), region.squares - 1
        shares = [index / last for index in range(last + 1)] if last else [0.5]
        corners = [
            (left + round(share * (width - side)), top + round(share * (height - side)))
            for share in shares
        ]
        width = height = side
    for x, y in corners:
        crop = pixels[y : y + height, x : x + width]
        yield Region(name, x, y, contours(crop) if region.contours else crop)


def _span(start: float, length: float, full: int) -> tuple[int, int]:
    size = max(round(length * full), 1)
    return min(max(round(start * full), 0), full - size), size
