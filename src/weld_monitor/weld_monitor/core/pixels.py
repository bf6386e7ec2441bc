"""Small operations on frames, and the limit on their size."""

import math

import cv2
import numpy as np

from weld_monitor.core.errors import InputError

MAX_PIXELS = 64_000_000
_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_CHUNK_FRAME = 12  # its length, type and checksum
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


def has_overlong_png_chunk(data: bytes) -> bool:
    """OpenCV takes as much memory as a chunk claims, before it finds the data too short."""
    at = len(_PNG_START) if data.startswith(_PNG_START) else len(data)
    while at + 8 <= len(data) and data[at + 4 : at + 8] != b"IEND":
        at += _PNG_CHUNK_FRAME + int.from_bytes(data[at : at + 4], "big")
    return at > len(data)
