"""Small operations on frames, and the limit on their size."""

import cv2
import numpy as np

from weld_monitor.core.errors import InputError

MAX_PIXELS = 64_000_000


def check_size(width: int, height: int, name: str) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"{name} is {width}x{height}: give frames of 1 to {MAX_PIXELS:,} pixels")


def bgr_copy(pixels: np.ndarray) -> np.ndarray:
    return pixels.copy() if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)


def grey(pixels: np.ndarray) -> np.ndarray:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def grid(pixels: np.ndarray, side: int) -> np.ndarray:
    """A copy of `side` by `side` evenly spread pixels. Nothing is averaged, so noise survives."""
    return cv2.resize(pixels, (side, side), interpolation=cv2.INTER_NEAREST)
