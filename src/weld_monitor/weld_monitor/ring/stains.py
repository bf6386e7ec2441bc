"""Gold and violet stains: where they are, and what to put in their place."""

import cv2
import numpy as np

from weld_monitor.ring.settings import Fill
from weld_monitor.vision.pixels import grey

# Hues from violet, through the red of one stain over another, to gold.
_VIOLET_DEG, _GOLD_DEG = 250, 70
_MIN_SATURATION = 0.1
# In grey levels. Less colour than this is sensor noise.
_MIN_CHROMA = 8.0
_PATCH = 4


def find_stains(strip: np.ndarray) -> np.ndarray:
    """The stained pixels of an unwrapped float strip, shaped (angles, radii) or with BGR last."""
    if strip.ndim == 2:
        return np.zeros(strip.shape, bool)
    hue, saturation, value = cv2.split(cv2.cvtColor(cv2.blur(strip, (3, 3)), cv2.COLOR_BGR2HSV))
    tinted = (hue >= _VIOLET_DEG) | (hue <= _GOLD_DEG)
    return tinted & (saturation > _MIN_SATURATION) & (saturation * value > _MIN_CHROMA)


def without_cast(strip: np.ndarray) -> np.ndarray:
    """The strip with the usual colour of each radius made grey, at the same brightness.

    A warm lamp, a brass part or an evenly tinted seam is then no stain.
    """
    if strip.ndim == 2:
        return strip
    few = strip[:: max(1, len(strip) // 90)] + 1
    return strip / np.median(few / grey(few)[..., None], axis=0)


def fill_stains(strip: np.ndarray, stains: np.ndarray, fill: Fill) -> np.ndarray:
    """The strip in grey, with its stains filled.

    A stain is a thin film that passes its own colour, so `brightness` takes the brightest
    channel and still sees the metal. The other fills paint over whatever lies beneath.
    """
    plain = grey(strip)
    if fill == "none" or not stains.any():
        return plain
    if fill == "brightness":
        blue, green, red = cv2.split(strip)
        share = cv2.blur(cv2.dilate(stains.astype(np.float32), np.ones((3, 3), np.uint8)), (3, 3))
        return plain + share * (cv2.max(cv2.max(blue, green), red) - plain)
    if fill == "constant":
        return np.where(stains, np.median(plain[:, [0, -1]]), plain)
    filling = np.median(plain, axis=0)
    if fill == "patch":
        grain = np.median(np.abs(plain - filling))
        patch = np.random.default_rng(0).normal(0, grain, (_PATCH, _PATCH)).astype(np.float32)
        rows, columns = np.indices(plain.shape, sparse=True)
        filling = filling + patch[rows % _PATCH, columns % _PATCH]
    return np.where(stains, filling, plain)
