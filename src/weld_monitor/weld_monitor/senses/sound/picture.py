"""Spectrogram images, from the mel bands that each window carries."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np

from weld_monitor.core.evidence import GOOD, UNKNOWN

if TYPE_CHECKING:
    from weld_monitor.senses.sound.sense import ArcSound

RANGE_DB = 50.0
_CELL = 5  # pixels to a window and to a band
_STRIP = 28
_GREEN, _AMBER, _RED, _GREY = (90, 160, 40), (20, 150, 200), (50, 50, 220), (60, 60, 60)


def spectrogram_image(mel_db: Sequence[np.ndarray] | np.ndarray, width: int = 600) -> np.ndarray:
    """BGR pixels from stacked `ArcSound.mel_db`: a row for each band, treble at the top.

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


def rolling_picture(windows: Sequence["ArcSound"], length: int) -> np.ndarray:
    """The newest windows on the right, under a strip that shows their labels."""
    bands = spectrogram_image([window.mel_db for window in windows], length)
    strip = np.array([[_colour(window) for window in windows]], np.uint8)
    cells = np.vstack((strip.repeat(_STRIP // _CELL + 1, axis=0), bands))
    cells = np.pad(cells, ((0, 0), (length - len(windows), 0), (0, 0)))
    picture = cv2.resize(cells, None, fx=_CELL, fy=_CELL, interpolation=cv2.INTER_NEAREST)
    caption = f"{windows[-1].label}  {windows[-1].level_db:.0f} dBFS"
    cv2.putText(picture, caption, (6, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255,) * 3, 1)
    return picture


def _colour(window: "ArcSound") -> tuple[int, int, int]:
    if not window.arc_on:
        return _GREY
    return {GOOD: _GREEN, UNKNOWN: _AMBER}.get(window.label, _RED)
