"""A camera and a laser's plane, which turn the line's pixels into a profile."""

from pathlib import Path
from typing import Literal

import cv2
import numpy as np
from pydantic import Field, ValidationError, model_validator

from weld_monitor.core.errors import InputError
from weld_monitor.core.settings import Section
from weld_monitor.samples import Frame, Profile
from weld_monitor.sensors.laser_line.stripe import find_line

MAX_FILE_BYTES = 100_000
MAX_LEAN_DEG = 60.0
_FARTHEST_MM = 5000.0


class Lens(Section):
    """A pinhole camera in pixels, with OpenCV's coefficients of distortion."""

    width: int = Field(gt=0)
    height: int = Field(gt=0)
    fx: float = Field(gt=0)
    fy: float = Field(gt=0)
    cx: float
    cy: float
    distortion: tuple[float, ...] = (0.0,) * 5

    @model_validator(mode="after")
    def _is_known_model(self) -> "Lens":
        if len(self.distortion) not in (4, 5, 8):
            raise ValueError("the distortion must have 4, 5 or 8 coefficients")
        return self

    @property
    def matrix(self) -> np.ndarray:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(x, y, 1) for each (column, row)."""
        rays = np.ones((len(pixels), 3))
        if len(pixels):
            flat = cv2.undistortPoints(pixels[:, None], self.matrix, np.array(self.distortion))
            rays[:, :2] = flat[:, 0]
        return rays


class LaserRig(Section):
    """The laser lights the points p of the camera's frame with `normal` · p = `distance_mm`."""

    format_version: Literal[1] = 1
    camera: Lens
    normal: tuple[float, float, float]
    distance_mm: float = Field(gt=0)
    line_runs: Literal["across", "down"]
    """In the frame."""
    lean_deg: float = Field(default=0.0, ge=0, le=MAX_LEAN_DEG)
    """How far the plane leans along the seam, from square to the plate."""

    @model_validator(mode="after")
    def _has_axes(self) -> "LaserRig":
        if abs(np.linalg.norm(self.normal) - 1) > 1e-3 or abs(self.normal[2]) > 0.999:
            raise ValueError("the normal must have length 1, and not lie along the camera's axis")
        return self


def load_rig(path: str | Path) -> LaserRig:
    try:
        with Path(path).open("rb") as file:
            text = file.read(MAX_FILE_BYTES).decode("utf-8-sig", "replace")
        return LaserRig.model_validate_json(text)
    except (OSError, ValidationError):
        raise InputError(
            f"'{path}' is not a laser's calibration: write one with 'weld laser calibrate'"
        ) from None


class Triangulator:
    """z is distance: the camera's axis, as it lies in the laser's plane. x runs along the line."""

    def __init__(self, rig: LaserRig) -> None:
        self._rig, self._runs_down = rig, rig.line_runs == "down"
        normal = np.array(rig.normal)
        away = np.array([0, 0, 1]) - normal[2] * normal
        away /= np.linalg.norm(away)
        along = np.cross(away, normal)
        if along[1 if self._runs_down else 0] < 0:
            along = -along
        self._axes = np.array([along, away * np.cos(np.radians(rig.lean_deg)), normal])

    def profile(self, frame: Frame) -> Profile:
        """Of an 8-bit frame."""
        camera, (height, width) = self._rig.camera, frame.pixels.shape[:2]
        if (width, height) != (camera.width, camera.height):
            raise InputError(
                f"a frame is {width}x{height}, and the laser was calibrated at "
                f"{camera.width}x{camera.height}: use that size, or calibrate again"
            )
        x, z, nearness = self._axes @ camera.rays(find_line(frame.pixels, self._runs_down)).T
        meets = nearness > self._rig.distance_mm / _FARTHEST_MM
        depth = self._rig.distance_mm / nearness[meets]
        return Profile(frame.header, x[meets] * depth, z[meets] * depth)
