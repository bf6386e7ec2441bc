"""Brings pixels to a model's input size, alike in training and in use."""

import cv2
import numpy as np
from pydantic import BaseModel, Field

from weld_monitor.core.errors import InputError

MIN_SIDE_PX = 32
MAX_SIDE_PX = 2048


class Preprocessing(BaseModel, frozen=True):
    """The card's `preprocessing`. Brightness and contrast are normalised inside the graph."""

    width: int = Field(ge=MIN_SIDE_PX, le=MAX_SIDE_PX)
    height: int = Field(ge=MIN_SIDE_PX, le=MAX_SIDE_PX)
    colour: bool = False

    def prepare(self, pixels: np.ndarray) -> np.ndarray:
        """Grey or BGR uint8 pixels of any size, as (height, width, 1 or 3)."""
        if pixels.dtype != np.uint8 or not pixels.size or pixels.shape[2:] not in ((), (1,), (3,)):
            raise InputError(f"cannot judge {pixels.dtype} {pixels.shape}: give 8-bit grey or BGR")
        small = shrink(pixels, self.width, self.height)
        if self.colour != (small.ndim == 3):
            small = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR if self.colour else cv2.COLOR_BGR2GRAY)
        return small.reshape(self.height, self.width, -1)


def shrink(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """Resizes without aliasing. OpenCV halves ten times as fast as it averages by other ratios."""
    while True:
        rows, columns = pixels.shape[:2]
        down = 2 if rows >= 2 * height else 1
        across = 2 if columns >= 2 * width else 1
        if down == across == 1:
            return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR)
        # Linear interpolation at exactly half the size is the mean of each pair.
        even = pixels[: rows - rows % down, : columns - columns % across]
        pixels = cv2.resize(even, (columns // across, rows // down), interpolation=cv2.INTER_LINEAR)
