"""Finds dark hollows where good welds are lit, as a hole in the pool or bead is.

It works on log brightness, so a depth is a ratio, whatever the exposure.
"""

from functools import reduce

import cv2
import numpy as np

from weld_monitor.inference.preprocessing import shrink

COLUMNS, ROWS = 64, 40
_DARK_LEVEL = 8  # keeps the noise of dark places from looking deep
_WIDEST = 15
_SPANS = (
    np.ones((1, _WIDEST), np.uint8),
    np.ones((_WIDEST, 1), np.uint8),
    np.eye(11, dtype=np.uint8),
    np.fliplr(np.eye(11, dtype=np.uint8)).copy(),
)
_NARROWEST = np.ones((3, 3), np.uint8)
_POSE_SLACK = np.ones((5, 7), np.uint8)
_USUAL_SHARE = 0.75


def brightness(pixels: np.ndarray) -> np.ndarray:
    return np.log(shrink(pixels, COLUMNS, ROWS).astype(np.float32) + _DARK_LEVEL)


def surroundings(levels: np.ndarray) -> np.ndarray:
    """The brightest near each place."""
    return cv2.dilate(levels, _POSE_SLACK)


def _depths(levels: np.ndarray, lit: np.ndarray) -> np.ndarray:
    """How far each place lies below the light on two opposite sides, or below `lit` if less."""
    padded = cv2.copyMakeBorder(levels, *[_WIDEST] * 4, cv2.BORDER_REPLICATE)
    filled = reduce(np.maximum, (cv2.morphologyEx(padded, cv2.MORPH_CLOSE, s) for s in _SPANS))
    return np.minimum(filled[_WIDEST:-_WIDEST, _WIDEST:-_WIDEST], lit) - levels


def learn_hollows(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How bright each place's neighbourhood is in good frames, and how hollow."""
    lit = surroundings(np.median(frames, axis=0))
    usual = np.quantile([_depths(levels, lit) for levels in frames], _USUAL_SHARE, axis=0)
    return lit, cv2.dilate(usual.astype(np.float32), _POSE_SLACK).clip(0)


def new_hollows(levels: np.ndarray, lit: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The depth beyond the usual at each place. A wire or a crack of shadow is too narrow."""
    return cv2.morphologyEx(_depths(levels, lit) - usual, cv2.MORPH_OPEN, _NARROWEST).clip(0)
