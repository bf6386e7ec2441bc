"""Finds a laser's line in a frame, to a fraction of a pixel.

A frame shrunk to a sixteenth shows every thin bright streak, and the line is picked from among
them. Only a narrow band about it is then read in full.
"""

import cv2
import numpy as np

from weld_monitor.sensors.laser_line.tracks import Runs, pick_line

_SHRINK = 4
# Anything thicker than this many shrunk pixels is background, such as a glow or a white square.
_BACKGROUND = np.ones((1, 11), np.uint8)
_LEAST_CONTRAST = 10
_DIMMEST_SHARE = 0.15
_MOST_RUNS_A_COLUMN = 8
_MARGIN_PX = 5
# Light below this share of the peak is left out of the centre, with the noise that it carries.
_FOOT_SHARE = 0.2


def brightest_channel(pixels: np.ndarray) -> np.ndarray:
    """In place of grey, so that a laser of any colour keeps its contrast."""
    if pixels.ndim == 2:
        return np.ascontiguousarray(pixels)
    blue, green, red = cv2.split(pixels)
    return cv2.max(cv2.max(blue, green), red)


def find_line(pixels: np.ndarray, runs_down: bool) -> np.ndarray:
    """(column, row) of the line's centre in 8-bit pixels, for each column that shows it.

    For a line that runs down the frame, there is a point for each row.
    """
    pixels = brightest_channel(pixels)
    if min(pixels.shape) < 4 * _SHRINK:
        return np.empty((0, 2))
    runs, threshold = _bright_runs(_shrunk(pixels, runs_down))
    if not len(picked := pick_line(runs)):
        return np.empty((0, 2))
    columns, first, last = runs.column[picked], runs.first[picked], runs.last[picked]
    wanted = np.zeros(pixels.shape[0 if runs_down else 1] + 2 * _SHRINK, bool)
    wanted[columns[:, None] * _SHRINK + np.arange(1, 2 * _SHRINK)] = True
    along = np.flatnonzero(wanted[_SHRINK:-_SHRINK])
    guide = np.interp(along, columns * _SHRINK, (first + last + 1) * (_SHRINK / 2)).astype(np.intp)
    thickness = np.sort(last - first + 1).item(len(picked) * 3 // 4) * _SHRINK
    along, across = _centres(
        pixels, runs_down, along, guide, thickness // 2 + _MARGIN_PX, threshold
    )
    return np.column_stack((across, along) if runs_down else (along, across))


def _shrunk(pixels: np.ndarray, runs_down: bool) -> np.ndarray:
    """A row for every fourth place along the line, with the brightest of each four across it."""
    rows = cv2.transpose(pixels[::_SHRINK]) if runs_down else pixels
    whole = len(rows) // _SHRINK * _SHRINK
    pooled = rows[:whole].reshape(-1, _SHRINK, rows.shape[1]).max(axis=1)
    return cv2.transpose(pooled if runs_down else np.ascontiguousarray(pooled[:, ::_SHRINK]))


def _bright_runs(shrunk: np.ndarray) -> tuple[Runs, float]:
    ridges = cv2.morphologyEx(shrunk, cv2.MORPH_TOPHAT, _BACKGROUND)
    ridges[:, 0] = ridges[:, -1] = 0  # so that no run goes on into the next row
    usual_peak = np.sort(ridges.max(axis=1)).item(len(ridges) // 2)
    threshold = max(_LEAST_CONTRAST + 3 * cv2.mean(ridges)[0], _DIMMEST_SHARE * usual_peak)
    is_bright = ridges.ravel() > min(int(threshold), 255)
    edges = np.flatnonzero(is_bright[1:] != is_bright[:-1]) + 1
    if len(edges) > 2 * _MOST_RUNS_A_COLUMN * len(ridges):
        edges = edges[:0]  # the frame is all sparks
    column, first = np.divmod(edges[::2], ridges.shape[1])
    last = first + edges[1::2] - edges[::2] - 1
    peak = np.maximum.reduceat(ridges.ravel(), edges[::2]) if len(edges) else edges
    return Runs(column, first, last, peak.astype(float)), threshold


def _centres(
    pixels: np.ndarray,
    runs_down: bool,
    along: np.ndarray,
    guide: np.ndarray,
    radius: int,
    threshold: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The centre of the light over the background, which also holds for a saturated line."""
    height, width = pixels.shape
    depth, along_step, across_step = (width, width, 1) if runs_down else (height, 1, width)
    radius = min(radius, (depth - 1) // 2)
    guide = np.minimum(np.maximum(guide, radius), depth - 1 - radius)
    offsets = np.arange(-radius, radius + 1)
    band = pixels.ravel().take(
        offsets[:, None] * across_step + (along * along_step + guide * across_step)
    )
    background = np.maximum(band[0], band[-1])
    contrast = band.max(axis=0) - background
    foot = background + (_FOOT_SHARE * contrast).astype(np.uint8)
    light = (np.maximum(band, foot) - foot).astype(np.float32)
    total, moment = np.array([np.ones(len(offsets)), offsets], np.float32) @ light
    seen = contrast > threshold / 2
    return along[seen], guide[seen] + moment[seen] / total[seen]
