"""Proposes regions from frames of good welds."""

from collections.abc import Iterable

import cv2
import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import grey, grid
from weld_monitor.samples import Frame
from weld_monitor.senses.vision.regions import find_arc
from weld_monitor.senses.vision.settings import RegionSettings
from weld_monitor.sensors.camera.health import View, ViewCheck

_SIDE = 128
_MOVING_ARC = 0.1  # of the frame
# Of the way from the background to the arc's peak.
_CORE_LEVEL, _EDGE_LEVEL, _ARC_LEVEL, _POOL_LEVEL = 0.7, 0.55, 0.4, 0.12
# A glowing electrode ends this near below its core, with a gap under it. An arc fades away.
_HARD_EDGE, _LEAST_GAP = 0.03, 0.04
_MARGIN = 0.05
_SMALLEST = 0.12


def propose_regions(frames: Iterable[Frame]) -> dict[str, RegionSettings]:
    """Metal transfer, arc, and pool with bead, from 8-bit frames with the torch at the top.

    The regions follow the arc only if it moves about in these frames.
    """
    views = [
        grey(grid(frame.pixels, _SIDE))
        for frame in frames
        if ViewCheck().check(frame.pixels) is View.CLEAR
    ]
    if not views:
        raise InputError("no frame shows an arc: give a weld, and check the camera's exposure")
    arcs = np.array([find_arc(view) for view in views])
    usual_arc = np.median(arcs, axis=0)
    follow = bool(np.ptp(np.percentile(arcs, (10, 90), axis=0), axis=0).max() > _MOVING_ARC)
    if follow:
        views = [_shifted(view, usual_arc - arc) for view, arc in zip(views, arcs, strict=True)]
    usual = cv2.blur(np.median(views, axis=0).astype(np.float32), (3, 3))
    core, glow, pool = (_lit_box(usual, level) for level in (_CORE_LEVEL, _ARC_LEVEL, _POOL_LEVEL))
    (left, top), (right, bottom) = core
    # An arc is brightest at the electrode, and reaches down to the work.
    arc = np.array([(left, top), (right, glow[1, 1])])
    # Metal leaves the wire at the top of the arc.
    tip, reach = top, (bottom - top) / 2
    if work := _work_below_electrode(usual, core):
        tip, arc = bottom, np.array([(left, bottom), (right, work)])
    transfer = np.array([(left, tip - reach), (right, tip + reach)])
    margin = np.array([[-_MARGIN], [_MARGIN]])
    # A pool's tail is often darker than its surroundings, so it gets room to spare.
    boxes = {"metal_transfer": transfer, "arc": arc + margin, "pool_and_bead": pool + 3 * margin}
    return {name: _region(box, usual_arc, follow) for name, box in boxes.items()}


def _shifted(view: np.ndarray, shift: np.ndarray) -> np.ndarray:
    move = np.column_stack([np.eye(2), shift * _SIDE])
    return cv2.warpAffine(view, move, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)


def _lit(view: np.ndarray, level: float) -> np.ndarray:
    background = np.median(view)
    return view >= background + level * (view.max() - background)


def _work_below_electrode(view: np.ndarray, core: np.ndarray) -> float | None:
    """If the brightest patch is a glowing electrode, how far down the lit work below it reaches."""
    (left, _), (right, bottom) = (core * _SIDE).round().astype(int)
    below = bottom + round(_HARD_EDGE * _SIDE)
    lit_rows = np.flatnonzero(_lit(view, _EDGE_LEVEL)[below:, left:right].any(axis=1))
    if not lit_rows.size or lit_rows[0] < _LEAST_GAP * _SIDE:
        return None
    return float(below + lit_rows.mean()) / _SIDE


def _lit_box(view: np.ndarray, level: float) -> np.ndarray:
    """Opposite corners of the patch around the peak that is above `level`."""
    x, y = cv2.minMaxLoc(view)[3]
    _, patches, boxes, _ = cv2.connectedComponentsWithStats(_lit(view, level).astype(np.uint8))
    left, top, width, height, _ = boxes[patches[y, x]]
    return np.array([(left, top), (left + width, top + height)]) / _SIDE


def _region(box: np.ndarray, arc: np.ndarray, follow: bool) -> RegionSettings:
    box = box.clip(0, 1)
    size = np.maximum(box[1] - box[0], _SMALLEST).round(2)
    corner = (box.mean(axis=0) - size / 2).clip(0, 1 - size)
    if follow:
        corner -= arc
    (x, y), (width, height) = corner.round(2).tolist(), size.tolist()
    return RegionSettings(x=x, y=y, width=width, height=height, follow_arc=follow)
