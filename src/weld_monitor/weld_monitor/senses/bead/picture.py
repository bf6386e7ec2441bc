"""A quick live view of a section and its dimensions."""

import cv2
import numpy as np

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.geometry import POINT_FIELDS, BeadGeometry

_WIDTH, _HEIGHT, _MARGIN = 480, 270, 30
_LASER, _DIMENSION, _TEXT = (90, 90, 255), (120, 220, 120), (235, 235, 235)


def draw_section(profile: Profile, bead: BeadGeometry, z_down: bool) -> np.ndarray:
    """BGR, to scale, with the sensor above."""
    image = np.full((_HEIGHT, _WIDTH, 3), 28, np.uint8)
    caption = bead.reason
    if len(profile.x):
        points = np.column_stack((profile.x, profile.z))
        low, high = points.min(axis=0), points.max(axis=0)
        size = np.array([_WIDTH, _HEIGHT])
        scale = ((size - 2 * _MARGIN) / np.maximum(high - low, 1)).min()

        def pixels(millimetres: np.ndarray) -> np.ndarray:
            centred = (millimetres - (low + high) / 2) * (scale, scale if z_down else -scale)
            return (centred + size / 2).astype(int)

        columns, rows = pixels(points).T
        image[rows, columns] = image[rows + 1, columns] = _LASER
        if bead.valid:
            marks = np.array([[getattr(bead, name) for name in point] for point in POINT_FIELDS])
            left, right, crown, root = map(tuple, pixels(marks).tolist())
            cv2.line(image, left, right, _DIMENSION, 1, cv2.LINE_AA)
            cv2.line(image, root, crown, _DIMENSION, 1, cv2.LINE_AA)
            for mark in (left, right, crown):
                cv2.circle(image, mark, 3, _DIMENSION, -1, cv2.LINE_AA)
            caption = (
                f"width {bead.width_mm:.2f} mm   height {bead.height_mm:.2f} mm   "
                f"area {bead.area_mm2:.1f} mm2"
            )
    cv2.putText(image, caption, (8, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _TEXT, 1, cv2.LINE_AA)
    return image
