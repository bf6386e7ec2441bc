"""Tells a camera that cannot see from a weld that looks wrong."""

from enum import Enum

import cv2
import numpy as np

from weld_monitor.core.evidence import Status
from weld_monitor.core.frozen import RepeatWatch
from weld_monitor.core.pixels import grey, grid
from weld_monitor.samples import Header

_GRID = 64
_BLACK_BELOW = 40
_SATURATED_LEVEL = 250
_SATURATED_SHARE = 0.5
# Real welds show a contrast of 0.95 or more and a sharpness of 0.57 or more.
_FOG_CONTRAST = 0.6
_FOG_SHARPNESS = 0.35
_FROZEN_REPEATS = 5
_ARC_LEVEL = 128


class View(Enum):
    """What a frame shows of the camera's state: the status of its evidence, and why."""

    CLEAR = Status.OK, ""
    BLACK = Status.BLINDED, "the image is black"
    SATURATED = Status.BLINDED, "the image is saturated"
    FOGGED = Status.BLINDED, "the image is fogged"
    # A video encoder repeats a dim, still scene exactly, but an arc never stands still.
    STILL = Status.BLINDED, "the image is frozen"
    FROZEN = Status.BROKEN, "the image is frozen"

    def __init__(self, status: Status, fault: str) -> None:
        self.status, self.fault = status, fault


class ViewCheck:
    """Give it the 8-bit frames of one camera, in order."""

    def __init__(self) -> None:
        self._repeats = RepeatWatch(_FROZEN_REPEATS)

    def check(self, pixels: np.ndarray, header: Header = Header()) -> View:
        view = grey(grid(pixels, _GRID))
        is_frozen = self._repeats.is_frozen(view.tobytes(), header)
        # The median drops hot pixels, sparks and a burnt-in clock.
        scene = cv2.medianBlur(view, 3)
        darkest, brightest, _, _ = cv2.minMaxLoc(scene)
        if brightest < _BLACK_BELOW:
            return View.BLACK
        if np.count_nonzero(view >= _SATURATED_LEVEL) > _SATURATED_SHARE * view.size:
            return View.SATURATED
        if is_frozen:
            return View.FROZEN if brightest >= _ARC_LEVEL else View.STILL
        span = brightest - darkest
        sharpest = cv2.norm(cv2.Laplacian(scene, cv2.CV_16S, ksize=3), cv2.NORM_INF)
        if span < _FOG_CONTRAST * brightest or sharpest < _FOG_SHARPNESS * span:
            return View.FOGGED
        return View.CLEAR
