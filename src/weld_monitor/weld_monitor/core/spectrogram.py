"""A spectrogram as an image, for the live view and for reports."""

from collections.abc import Sequence

import cv2
import numpy as np

RANGE_DB = 50.0


def spectrogram_image(mel_db: Sequence[np.ndarray] | np.ndarray, width: int = 600) -> np.ndarray:
    """BGR pixels from windows of mel bands: a row for each band, treble at the top.

    It has a column for each window, or `width` columns if there are more. Lost sound is black.
    """
    levels = np.asarray(mel_db, np.float32)
    heard = np.isfinite(levels)
    top_db = np.percentile(levels[heard], 99.5) if heard.any() else 0.0
    shades = np.where(heard, np.clip(1 + (levels - top_db) / RANGE_DB, 0, 1), 0).T[::-1]
    pixels = np.ascontiguousarray(shades * 255, np.uint8)
    if pixels.shape[1] > width:
        pixels = cv2.resize(pixels, (width, len(pixels)), interpolation=cv2.INTER_AREA)
    return cv2.applyColorMap(pixels, cv2.COLORMAP_INFERNO)
