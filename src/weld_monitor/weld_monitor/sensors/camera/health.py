"""Tells a camera that cannot see from a weld that looks wrong."""

import cv2
import numpy as np

from weld_monitor.core.evidence import BLACK, Status
from weld_monitor.core.pixels import grey, grid

_GRID = 64
_BLACK_BELOW = 40
_SATURATED_LEVEL = 250
_SATURATED_SHARE = 0.5
# Real welds show a contrast of 0.95 or more and a sharpness of 0.57 or more.
_FOG_CONTRAST = 0.6
_FOG_SHARPNESS = 0.35
_FROZEN_REPEATS = 5
_ARC_LEVEL = 128


class ViewCheck:
    """Give it the 8-bit frames of one camera, in order."""

    def __init__(self) -> None:
        self._previous = b""
        self._repeats = 0

    def check(self, pixels: np.ndarray) -> tuple[Status, str]:
        view = grey(grid(pixels, _GRID))
        content = view.tobytes()
        self._repeats = self._repeats + 1 if content == self._previous else 0
        self._previous = content
        # The median drops hot pixels, sparks and a burnt-in clock.
        scene = cv2.medianBlur(view, 3)
        darkest, brightest, _, _ = cv2.minMaxLoc(scene)
        if brightest < _BLACK_BELOW:
            return Status.BLINDED, BLACK
        if np.count_nonzero(view >= _SATURATED_LEVEL) > _SATURATED_SHARE * view.size:
            return Status.BLINDED, "the image is saturated"
        if self._repeats >= _FROZEN_REPEATS:
            # A video encoder repeats a dim, still scene exactly, but an arc never stands still.
            status = Status.BROKEN if brightest >= _ARC_LEVEL else Status.BLINDED
            return status, "the image is frozen"
        span = brightest - darkest
        sharpest = cv2.norm(cv2.Laplacian(scene, cv2.CV_16S, ksize=3), cv2.NORM_INF)
        if span < _FOG_CONTRAST * brightest or sharpest < _FOG_SHARPNESS * span:
            return Status.BLINDED, "the image is fogged"
        return Status.OK, ""
