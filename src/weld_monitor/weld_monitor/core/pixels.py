"""Small operations on frames, and the limit on their size."""

import math

import cv2
import numpy as np

from weld_monitor.core.errors import InputError

MAX_PIXELS = 64_000_000
_JPEG_SIDE_PX = 800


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


def jpeg(pixels: np.ndarray) -> np.ndarray:
    """The bytes of a JPEG file, shrunk to what a report can show."""
    height, width = pixels.shape[:2]
    # A whole factor is several times quicker to shrink by.
    factor = math.ceil(max(height, width) / _JPEG_SIDE_PX)
    size = max(width // factor, 1), max(height // factor, 1)
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].ravel()
