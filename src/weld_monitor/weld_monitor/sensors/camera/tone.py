"""Maps frames of more than 8 bits to 8, the same way from one frame to the next."""

import math
from collections import deque
from functools import lru_cache

import cv2
import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import grid

_INTEGER_WHITES = tuple(2**bits - 1 for bits in range(10, 34, 2))
_FLOAT_WHITES = (1, 255, *_INTEGER_WHITES)
_FLOAT_OVERSHOOT = 1.5  # filtered float frames ring a little above their white
_GRID, _HOT_PIXELS = 96, 3
# Of the range. A lower black does no harm, and a higher one is a saturated frame.
_RAISED_BLACK = (0.125, 0.8)
_SETTLING_FRAMES = 5


class _Extreme:
    """The highest value so far. It keeps a step only once several frames in a row reach it."""

    def __init__(self) -> None:
        self._settled = -math.inf
        self._recent: deque[float] = deque(maxlen=_SETTLING_FRAMES)

    def take(self, value: float) -> float:
        self._recent.append(value)
        if len(self._recent) == _SETTLING_FRAMES:
            self._settled = max(self._settled, min(self._recent))
        return max(self._settled, *self._recent)


class ToneMap:
    """White is the top of the sensor's range, not of the frame's, and black is its bottom.

    Stretching each frame would hide a dimming arc or a fogging lens, and turn a capped lens into
    bright noise. So the range that is learnt only grows.
    """

    def __init__(self, bit_depth: int = 0, gamma: float = 1.0, black_level: float = -1) -> None:
        self._fixed_white, self._fixed_black = 2.0**bit_depth - 1, black_level
        self._gamma = gamma
        self._brightest, self._negated_darkest = _Extreme(), _Extreme()
        self.black, self.white = 0.0, 255.0

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if pixels.dtype == np.uint8:
            return pixels
        if pixels.dtype != np.uint16:
            pixels = pixels.astype(np.float32)
            if not np.isfinite(pixels).all():
                raise InputError("the frame has NaN or infinite pixels: check the camera's driver")
            np.maximum(pixels, 0, out=pixels)
        self._learn_range(pixels)
        span = max(self.white - self.black, 1e-9)
        if self.black:
            pixels = cv2.subtract(pixels, (self.black,) * 4)
            np.maximum(pixels, 0, out=pixels)
        if self._gamma == 1:
            return cv2.convertScaleAbs(pixels, alpha=255 / span)
        if pixels.dtype == np.uint16:
            return _curve(span, self._gamma).take(pixels)
        return _bend(pixels, span, self._gamma)

    def _learn_range(self, pixels: np.ndarray) -> None:
        levels = np.sort(grid(pixels, _GRID), axis=None)
        darkest = -self._negated_darkest.take(-float(levels[_HOT_PIXELS]))
        brightest = self._brightest.take(float(levels[-1 - _HOT_PIXELS]))
        is_float = pixels.dtype != np.uint16
        self.black = self._fixed_black
        if self.black < 0:
            # A 14-bit picture on a pedestal needs 16 bits, but its own range is still 14.
            own = self._fixed_white or _range_for(brightest - darkest, is_float)
            whole = self._fixed_white or _range_for(brightest, is_float)
            is_raised = _RAISED_BLACK[0] * own < darkest < _RAISED_BLACK[1] * whole
            self.black = darkest if is_raised else 0.0
        self.white = self._fixed_white or self.black + _range_for(brightest - self.black, is_float)


def _range_for(level: float, is_float: bool) -> float:
    whites = _FLOAT_WHITES if is_float else _INTEGER_WHITES
    needed = level / _FLOAT_OVERSHOOT if is_float else level
    return next((white for white in whites if needed <= white), whites[-1])


def _bend(levels: np.ndarray, white: float, gamma: float) -> np.ndarray:
    return cv2.convertScaleAbs(cv2.pow(levels / np.float32(white), 1 / gamma), alpha=255)


@lru_cache(maxsize=8)
def _curve(white: float, gamma: float) -> np.ndarray:
    return _bend(np.arange(2**16, dtype=np.float32), white, gamma).ravel()
