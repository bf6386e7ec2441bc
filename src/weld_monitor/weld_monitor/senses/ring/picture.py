"""Draws an inspection on its image."""

import math

import cv2
import numpy as np

from weld_monitor.core.pixels import bgr_copy
from weld_monitor.senses.ring.circles import ANGLES, Circle, directions
from weld_monitor.senses.ring.geometry import Seam
from weld_monitor.senses.ring.results import RingInspection

_WIDTH_PX, _MAX_HEIGHT_PX = 900, 1800
_BLUE, _GREEN, _RED, _AMBER = (233, 180, 86), (115, 200, 0), (40, 60, 240), (0, 180, 240)
_COLOURS = {"ok": _GREEN, "not_ok": _RED, "not_decidable": _AMBER}
_SHIFT = 4  # bits of a pixel, for OpenCV's drawing


def annotate(
    pixels: np.ndarray,
    part: Circle | None,
    seam: Seam | None,
    strip: np.ndarray | None,
    inspection: RingInspection,
    blemished: bool,
) -> np.ndarray:
    """The image with the rim, the seam's edges and its gaps, over the strip and the verdict."""
    zoom = min(_WIDTH_PX / pixels.shape[1], _MAX_HEIGHT_PX / pixels.shape[0])
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    picture = bgr_copy(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method))
    rays = np.column_stack(directions(ANGLES))

    def trace(centre: Circle, radii: np.ndarray, colour: tuple[int, ...], line: int = 1) -> None:
        points = ((centre.x, centre.y) + rays * radii[:, None] + 0.5) * zoom - 0.5
        pieces = np.stack([points, np.roll(points, -1, axis=0)], axis=1) * 2**_SHIFT
        pieces = pieces[np.isfinite(pieces).all(axis=(1, 2))].round().astype(np.int32)
        cv2.polylines(picture, list(pieces), False, colour, line, cv2.LINE_AA, _SHIFT)

    def mark(x: float, y: float, colour: tuple[int, ...], shape: int, size: int) -> None:
        cv2.drawMarker(picture, (int(x * zoom), int(y * zoom)), colour, shape, size, 1, cv2.LINE_AA)

    if part:
        trace(part, np.full(ANGLES, part.radius), _BLUE)
        mark(part.x, part.y, _BLUE, cv2.MARKER_CROSS, 22)
    if seam:
        middle = seam.middle
        trace(seam.origin, seam.inner, _GREEN)
        trace(seam.origin, seam.outer, _GREEN)
        trace(middle, np.where(np.isnan(seam.widths), middle.radius, math.nan), _RED, 3)
        trace(middle, np.where(seam.hidden, middle.radius, math.nan), _AMBER, 3)
        mark(middle.x, middle.y, _GREEN, cv2.MARKER_TILTED_CROSS, 14)
        if blemished:
            x, y = (middle.x, middle.y) + middle.radius * rays[int(inspection.worst_deg)]
            mark(x, y, _RED, cv2.MARKER_SQUARE, round(4 * seam.width * zoom))

    rows = [picture]
    if strip is not None:
        width = picture.shape[1]
        height = max(1, round(len(strip) * width / strip.shape[1]))
        rows.append(bgr_copy(cv2.resize(strip, (width, height), interpolation=cv2.INTER_AREA)))
    return np.vstack([*rows, _caption(inspection, picture.shape[1])])


def _caption(inspection: RingInspection, width: int) -> np.ndarray:
    verdict = inspection.result.replace("_", " ").upper()
    lines = [(f"{verdict}  {inspection.reason}", _COLOURS[inspection.result])]
    if inspection.found:
        figures = (
            f"{inspection.part_type}  offset {inspection.offset_px:.2f} px   "
            f"width {inspection.width_px:.2f} px ({inspection.min_width_px:.1f} to "
            f"{inspection.max_width_px:.1f})   continuity {inspection.continuity:.1%}"
        )
        lines.append((figures.strip(), (235, 235, 235)))
    caption = np.full((62, width, 3), 24, np.uint8)
    for number, (text, colour) in enumerate(lines):
        place = (10, 24 + 26 * number)
        cv2.putText(caption, text, place, cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1, cv2.LINE_AA)
    return caption
