"""Spectrogram images, from the mel bands that each window carries."""

from collections.abc import Sequence

import cv2
import numpy as np

from weld_monitor.core.evidence import GOOD, UNKNOWN, UNUSUAL
from weld_monitor.core.spectrogram import spectrogram_image
from weld_monitor.senses.sound.results import ArcSound

_CELL = 5  # pixels to a window and to a band
_STRIP = 28
_GREEN, _AMBER, _RED, _GREY = (90, 160, 40), (20, 150, 200), (50, 50, 220), (60, 60, 60)


def rolling_picture(windows: Sequence[ArcSound], length: int) -> np.ndarray:
    """The newest windows on the right, under a strip that shows their labels."""
    bands = spectrogram_image([window.mel_db for window in windows], length)
    strip = np.array([[_colour(window) for window in windows]], np.uint8)
    cells = np.vstack((strip.repeat(_STRIP // _CELL + 1, axis=0), bands))
    cells = np.pad(cells, ((0, 0), (length - len(windows), 0), (0, 0)))
    picture = cv2.resize(cells, None, fx=_CELL, fy=_CELL, interpolation=cv2.INTER_NEAREST)
    caption = f"{windows[-1].label}  {windows[-1].level_db:.0f} dBFS"
    cv2.putText(picture, caption, (6, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255,) * 3, 1)
    return picture


def _colour(window: ArcSound) -> tuple[int, int, int]:
    if not window.arc_on:
        return _GREY
    return {GOOD: _GREEN, UNKNOWN: _AMBER, UNUSUAL: _AMBER}.get(window.label, _RED)
