"""Fits the camera to views of a chessboard, and the laser's plane to the line on each board."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.sensors.laser_line.boards import Board, View, on_one_line
from weld_monitor.sensors.laser_line.rig import LaserRig, Lens

FEWEST_VIEWS = 3
_FEWEST_LINE_POINTS = 40
# The board's sheet is trusted this many squares beyond the part of the line that is nearest.
_REACH_SQUARES = 1.0
_STRAIGHT_PX = 1.5
_MOST_CORNER_ERROR_PX = 2.0
_MOST_FOCAL_DOUBT = 0.03
_LEAST_TILT_DEG = 5.0
# The lines must lie apart by this many times their residual, and this share of their length.
_LEAST_SPREAD, _LEAST_SPREAD_SHARE = 10.0, 0.02
_LEAST_VIEW_ANGLE_DEG = 3.0


class Plane(NamedTuple):
    normal: np.ndarray
    distance_mm: float
    spreads_mm: np.ndarray  # of the points: along the lines, between them, and off the plane

    @classmethod
    def through(cls, lines: Sequence[np.ndarray]) -> "Plane":
        points = np.concatenate(lines)
        centre = points.mean(axis=0)
        _, sizes, axes = np.linalg.svd(points - centre, full_matrices=False)
        normal = axes[2] if axes[2] @ centre > 0 else -axes[2]
        return cls(normal, float(normal @ centre), sizes / math.sqrt(len(points)))

    def misses_mm(self, points: np.ndarray) -> np.ndarray:
        return np.asarray(points @ self.normal - self.distance_mm)


@dataclass(frozen=True)
class PlacedView:
    """`line_mm` is in the camera's frame, and empty if the board has no line on or beside it."""

    view: View
    board_normal: np.ndarray
    corner_error_px: float
    line: np.ndarray
    line_mm: np.ndarray


@dataclass(frozen=True)
class Fit:
    """`left_out` has, for each view with a line, the plane of the other views."""

    rig: LaserRig
    plane: Plane
    views: Sequence[PlacedView]
    left_out: dict[str, Plane]


def calibrate(
    views: Sequence[View], board: Board, lens: Lens | None = None, lean_deg: float = 0.0
) -> Fit:
    """Views without a board are passed over."""
    found = [view for view in views if len(view.corners)]
    if len(found) < FEWEST_VIEWS:
        raise InputError(
            f"a board of {board.columns}x{board.rows} inner corners is in {len(found)} of "
            f"{len(views)} frames: check --board, and give {FEWEST_VIEWS} or more with all of it"
        )
    sizes = {view.size for view in found} | ({(lens.width, lens.height)} if lens else set())
    if len(sizes) > 1:
        named = " and ".join(f"{width}x{height}" for width, height in sorted(sizes))
        raise InputError(f"the sizes {named} are mixed: use one camera at one size")
    camera, focal_doubt = (lens, 0.0) if lens else _fit_lens(found)
    readings = [[_placed(view, camera, board, way) for view in found] for way in (0, 1)]
    # Read along its length, a line gives more points.
    placed = max(readings, key=lambda reading: sum(len(each.line) for each in reading))
    _check_camera(placed, focal_doubt, is_fitted=lens is None)
    lines = {each.view.name: each.line_mm for each in placed if len(each.line)}
    plane = _fit_plane(list(lines.values()), len(found))
    left_out = {
        name: Plane.through([line for other, line in lines.items() if other != name])
        for name in lines
    }
    rig = LaserRig(
        camera=camera,
        normal=plane.normal.tolist(),
        distance_mm=plane.distance_mm,
        line_runs="down" if placed is readings[1] else "across",
        lean_deg=lean_deg,
    )
    return Fit(rig, plane, placed, left_out)


def _unfixed_camera() -> InputError:
    return InputError(
        "these poses cannot fix the camera's focal length: tilt the board by 15° or more in "
        "several directions, or give --camera-info"
    )


def _fit_lens(views: Sequence[View]) -> tuple[Lens, float]:
    """With the standard deviation of the focal length, as a share of it."""
    width, height = views[0].size
    try:
        _, matrix, distortion, _, _, doubts, _, _ = cv2.calibrateCameraExtended(
            [view.corners_mm for view in views],
            [view.corners for view in views],
            (width, height),
            np.eye(3),
            np.zeros(5),
            flags=cv2.CALIB_FIX_K3,
        )
        (fx, _, cx), (_, fy, cy) = matrix[:2].tolist()
        terms = tuple(distortion.ravel().tolist())
        lens = Lens(width=width, height=height, fx=fx, fy=fy, cx=cx, cy=cy, distortion=terms)
    except (cv2.error, ValueError):
        raise _unfixed_camera() from None
    return lens, doubts.item(0) / fx


def _check_camera(placed: Sequence[PlacedView], focal_doubt: float, is_fitted: bool) -> None:
    worst = max(placed, key=lambda each: each.corner_error_px)
    if worst.corner_error_px > _MOST_CORNER_ERROR_PX:
        raise InputError(
            f"the corners in {worst.view.name} miss the camera's model by "
            f"{worst.corner_error_px:.1f} pixels, over {_MOST_CORNER_ERROR_PX:g}: use a flat "
            "board, sharp frames and this camera's own CameraInfo"
        )
    normals = np.array([each.board_normal for each in placed])
    are_parallel = np.abs(normals @ normals.T).min() > math.cos(math.radians(_LEAST_TILT_DEG))
    if is_fitted and (are_parallel or not focal_doubt <= _MOST_FOCAL_DOUBT):
        raise _unfixed_camera()


def _placed(view: View, lens: Lens, board: Board, way: int) -> PlacedView:
    optics = lens.matrix, np.array(lens.distortion)
    _, turn, origin = cv2.solvePnP(view.corners_mm, view.corners, *optics)
    expected = cv2.projectPoints(view.corners_mm, turn, origin, *optics)[0][:, 0]
    error_px = math.sqrt(np.mean(np.sum((expected - view.corners) ** 2, axis=1)))
    axes, origin, line = cv2.Rodrigues(turn)[0], origin.ravel(), view.lines[way]
    rays = lens.rays(line)
    points = rays * (origin @ axes[:, 2] / (rays @ axes[:, 2]))[:, None]
    squares = (points - origin) @ axes[:, :2] / board.square_mm
    outside = np.linalg.norm(
        squares - np.clip(squares, 0, (board.columns - 1, board.rows - 1)), axis=1
    )
    kept = np.zeros(0, int)
    if len(line) >= _FEWEST_LINE_POINTS:
        # Further off, the line may fall on the table.
        near = np.flatnonzero(outside <= np.sort(outside)[_FEWEST_LINE_POINTS - 1] + _REACH_SQUARES)
        straight = near[on_one_line(rays[near, :2] * lens.fx, _STRAIGHT_PX)]
        if len(straight) >= max(_FEWEST_LINE_POINTS, len(near) / 2):
            kept = straight
    return PlacedView(view, axes[:, 2], error_px, line[kept], points[kept])


def _fit_plane(lines: Sequence[np.ndarray], boards: int) -> Plane:
    if len(lines) < FEWEST_VIEWS:
        raise InputError(
            f"a straight laser line is on or beside {len(lines)} of the {boards} boards: give "
            f"{FEWEST_VIEWS} or more frames with the laser on, and the board dimmer than its line"
        )
    plane = Plane.through(lines)
    along, between, off = plane.spreads_mm.tolist()
    if between < max(_LEAST_SPREAD * off, _LEAST_SPREAD_SHARE * along):
        raise InputError(
            f"these poses cannot fix the laser's plane, as the lines lie only {between:.2f} mm "
            f"apart and {off:.2f} mm off it: hold the board at several heights, with the camera "
            "and the laser fixed to each other"
        )
    range_mm = float(np.linalg.norm(np.concatenate(lines).mean(axis=0)))
    angle = math.degrees(math.asin(min(plane.distance_mm / range_mm, 1)))
    if angle < _LEAST_VIEW_ANGLE_DEG or abs(plane.normal[2]) > 0.99:
        raise InputError(
            f"the camera sees the laser's plane at {angle:.0f}°, which shows no height: "
            "mount them 20° to 60° apart"
        )
    return plane
