"""Finds a chessboard and the laser's line in one frame."""

from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from weld_monitor.sensors.laser_line.stripe import brightest_channel, find_line

_THICKEST_LINE_PX = 31
# A corner this near to the line is pulled towards it.
_CLEAR_OF_LINE_PX = 6
_FEWEST_CORNERS = 8
_MARGIN_SQUARES = 1.2
_TRIAL_POINTS = 16


@dataclass(frozen=True)
class Board:
    """`columns` and `rows` count inner corners."""

    columns: int
    rows: int
    square_mm: float

    def corners_mm(self) -> np.ndarray:
        rows, columns = np.divmod(np.arange(self.columns * self.rows), self.columns)
        return np.column_stack((columns, rows, 0 * rows)).astype(np.float32) * self.square_mm


@dataclass(frozen=True)
class View:
    """What one frame shows, in pixels. `lines` has the line as read across and as read down."""

    name: str
    size: tuple[int, int]
    corners_mm: np.ndarray
    corners: np.ndarray
    lines: tuple[np.ndarray, np.ndarray]


def on_one_line(points: np.ndarray, tolerance: float) -> np.ndarray:
    """A mask of the most points that lie on one straight line."""
    places = points[:, 0] + 1j * points[:, 1]
    best = np.zeros(len(places), bool)
    for a, b in combinations(places[:: len(places) // _TRIAL_POINTS + 1], 2):
        near = np.abs(((places - a) * np.conj(b - a)).imag) < tolerance * abs(b - a)
        best = max(best, near, key=np.count_nonzero)
    return best


def find_view(name: str, pixels: np.ndarray, board: Board) -> View:
    """With no corners if the board is not found."""
    pixels = brightest_channel(pixels)
    lines = find_line(pixels, runs_down=False), find_line(pixels, runs_down=True)
    line = max(lines, key=lambda points: np.count_nonzero(on_one_line(points, 3.0)))
    lit = _lit_by(line, pixels)
    size, corners = (pixels.shape[1], pixels.shape[0]), _corners(pixels, lit, board)
    clear = np.zeros(0, int)
    if len(corners):
        distances = cv2.distanceTransform(255 - lit, cv2.DIST_L2, 3)
        columns, rows = np.clip(corners.astype(int), 0, np.subtract(size, 1)).T
        clear = np.flatnonzero(distances[rows, columns] > _CLEAR_OF_LINE_PX)
    if len(clear) < _FEWEST_CORNERS:
        clear = clear[:0]
    return View(name, size, board.corners_mm()[clear], corners[clear], lines)


def _lit_by(line: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """A mask of the line, as wide as its light."""
    centre = np.full(pixels.shape, 255, np.uint8)
    columns, rows = line.round().astype(int).T
    centre[rows, columns] = 0
    distance = cv2.distanceTransform(centre, cv2.DIST_L2, 3)
    rings = [pixels[(distance >= r) & (distance < r + 1)] for r in range(_THICKEST_LINE_PX)]
    levels = np.array([ring.mean() if ring.size else 0.0 for ring in rings])
    radius = np.argmax(levels - levels[-1] <= 0.1 * (levels[0] - levels[-1])) + 1
    return np.where(distance <= radius, 255, 0).astype(np.uint8)


def _board_box(pixels: np.ndarray, pattern: tuple[int, int]) -> tuple[int, int, int, int]:
    """From a quick search at half size, or else the whole frame. The exact search is slow."""
    half = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    found, corners = cv2.findChessboardCornersSB(half, pattern)
    if not found:
        return 0, 0, pixels.shape[1], pixels.shape[0]
    left, top, width, height = cv2.boundingRect(2 * corners)
    margin = round(_MARGIN_SQUARES * max(width, height) / (max(pattern) - 1))
    return max(left - margin, 0), max(top - margin, 0), left + width + margin, top + height + margin


def _corners(pixels: np.ndarray, lit: np.ndarray, board: Board) -> np.ndarray:
    """The line is painted out, and the board, which is dim beside it, is brightened."""
    painted = cv2.inpaint(pixels, lit, 3, cv2.INPAINT_TELEA)
    dark, bright = np.percentile(painted[::4, ::4], (0.2, 99.8))
    gain = 255 / max(bright - dark, 1)
    painted = np.clip((painted - dark) * gain, 0, 255).astype(np.uint8)
    pattern = board.columns, board.rows
    left, top, right, bottom = _board_box(painted, pattern)
    around_board = painted[top:bottom, left:right]
    found, corners = cv2.findChessboardCornersSB(around_board, pattern, flags=cv2.CALIB_CB_ACCURACY)
    if found:
        return corners.reshape(-1, 2) + np.array([left, top], np.float32)
    flags = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
    found, corners = cv2.findChessboardCorners(cv2.blur(painted, (3, 3)), pattern, flags=flags)
    if not found:
        return np.empty((0, 2), np.float32)
    until = cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 50, 0.001
    return cv2.cornerSubPix(painted, corners, (5, 5), (-1, -1), until).reshape(-1, 2)
