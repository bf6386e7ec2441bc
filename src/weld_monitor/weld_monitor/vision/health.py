"""Tells a camera that cannot see from a weld that looks wrong."""

import cv2
import numpy as np

from weld_monitor.evidence import Status
from weld_monitor.vision.pixels import grey, grid

_GRID = 64
_BLACK_BELOW = 40
_SATURATED_LEVEL = 250
_SATURATED_SHARE = 0.5
_FOG_CONTRAST = 0.45
_FROZEN_REPEATS = 5


class ViewCheck:
    """Give it the frames of one camera, in order."""

    def __init__(self) -> None:
        self._previous = b""
        self._repeats = 0

    def check(self, pixels: np.ndarray) -> tuple[Status, str]:
        view = grey(grid(pixels, _GRID))
        content = view.tobytes()
        self._repeats = self._repeats + 1 if content == self._previous else 0
        self._previous = content
        darkest, brightest, _, _ = cv2.minMaxLoc(cv2.medianBlur(view, 3))
        if brightest < _BLACK_BELOW:
            return Status.BLINDED, "the image is black"
        if np.count_nonzero(view >= _SATURATED_LEVEL) > _SATURATED_SHARE * view.size:
            return Status.BLINDED, "the image is saturated"
        if self._repeats >= _FROZEN_REPEATS:
            return Status.BROKEN, "the image is frozen"
        if brightest - darkest < _FOG_CONTRAST * brightest:
            return Status.BLINDED, "the image is fogged"
        return Status.OK, ""
