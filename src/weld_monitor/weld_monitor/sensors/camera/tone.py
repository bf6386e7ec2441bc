"""Maps frames of more than 8 bits to 8, the same way from one frame to the next."""

from collections import deque
from functools import lru_cache

import cv2
import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import grid

_INTEGER_WHITES = tuple(2**bits - 1 for bits in range(10, 34, 2))
_FLOAT_WHITES = (1, 255, *_INTEGER_WHITES)
_FLOAT_OVERSHOOT = 1.5  # filtered float frames ring a little above their white
_HOT_PIXELS = 3
_SETTLING_FRAMES = 5


class ToneMap:
    """White is the top of the sensor's range, not of the frame's.

    Stretching each frame would hide a dimming arc and turn a capped lens into bright noise. The
    range that is learnt only grows, and keeps a step only once several frames in a row need it.
    """

    def __init__(self, bit_depth: int = 0, gamma: float = 1.0) -> None:
        self._fixed_white = 2.0**bit_depth - 1
        self._gamma = gamma
        self._settled_white = 0.0
        self._recent_whites: deque[float] = deque(maxlen=_SETTLING_FRAMES)
        self.white = 255.0

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if pixels.dtype == np.uint8:
            return pixels
        if pixels.dtype != np.uint16:
            pixels = pixels.astype(np.float32)
            if not np.isfinite(pixels).all():
                raise InputError("the frame has NaN or infinite pixels: check the camera's driver")
            np.maximum(pixels, 0, out=pixels)
        self.white = self._fixed_white or self._learn_white(pixels)
        if self._gamma == 1:
            return cv2.convertScaleAbs(pixels, alpha=255 / self.white)
        if pixels.dtype == np.uint16:
            return _curve(self.white, self._gamma).take(pixels)
        return _bend(pixels, self.white, self._gamma)

    def _learn_white(self, pixels: np.ndarray) -> float:
        view, whites = grid(pixels, 96), _INTEGER_WHITES
        if pixels.dtype != np.uint16:
            view, whites = view / _FLOAT_OVERSHOOT, _FLOAT_WHITES
        fitting = (white for white in whites if np.count_nonzero(view > white) <= _HOT_PIXELS)
        needed = next(fitting, whites[-1])
        self._recent_whites.append(needed)
        if len(self._recent_whites) == _SETTLING_FRAMES:
            self._settled_white = max(self._settled_white, min(self._recent_whites))
        return max(self._settled_white, *self._recent_whites)


def _bend(levels: np.ndarray, white: float, gamma: float) -> np.ndarray:
    return cv2.convertScaleAbs(cv2.pow(levels / np.float32(white), 1 / gamma), alpha=255)


@lru_cache(maxsize=8)
def _curve(white: float, gamma: float) -> np.ndarray:
    return _bend(np.arange(2**16, dtype=np.float32), white, gamma).ravel()
