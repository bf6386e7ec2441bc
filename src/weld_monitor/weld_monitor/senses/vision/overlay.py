"""Lays a model's coarse maps over the pixels that they describe."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from weld_monitor.core.evidence import GOOD
from weld_monitor.core.pixels import bgr_copy
from weld_monitor.inference.image_model import Judgement
from weld_monitor.samples import Region, Regions
from weld_monitor.senses.vision.drawing import draw_regions
from weld_monitor.senses.vision.look import UNUSUAL_FROM

_OPACITY = 0.55
_PICTURE_WIDTH = 640
_OUTLINED_FROM = 0.5  # of the way from the usual heat to the peak
_RED, _AMBER = (40, 40, 255), (0, 190, 255)


def overlay(pixels: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """A BGR copy, untouched where `strength` is 0 or less, and yellow where it is 1 or more."""
    size = pixels.shape[1], pixels.shape[0]
    share = cv2.resize(np.nan_to_num(strength).astype(np.float32).clip(0, 1), size)
    colours = cv2.applyColorMap(
        cv2.convertScaleAbs(share, alpha=160, beta=80), cv2.COLORMAP_INFERNO
    )
    return cv2.blendLinear(colours, bgr_copy(pixels), _OPACITY * share, 1 - _OPACITY * share)


def captioned(pixels: np.ndarray, caption: str) -> np.ndarray:
    """A BGR copy under a bar of text."""
    picture = cv2.copyMakeBorder(bgr_copy(pixels), 28, 0, 0, 2, cv2.BORDER_CONSTANT)
    font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
    return cv2.putText(picture, caption, (4, 20), font, 0.6, white, 1, cv2.LINE_AA)


def outlined(pixels: np.ndarray, judgement: Judgement) -> np.ndarray:
    """A BGR copy with a line round the hottest part, if the score nears the limit of 1.

    The pixels within are left as they are, so that the defect can be seen.
    """
    picture = bgr_copy(pixels)
    if judgement.heat is None or not judgement.anomaly > UNUSUAL_FROM:
        return picture
    heat = cv2.resize(judgement.heat.astype(np.float32), pixels.shape[1::-1])
    usual = np.median(judgement.heat)
    hot = heat >= usual + _OUTLINED_FROM * (heat.max() - usual)
    width = max(max(hot.shape) // 320, 1)
    around = cv2.dilate(hot.astype(np.uint8), np.ones((3, 3)), iterations=2 * width)
    lines, _ = cv2.findContours(around, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    colour = _RED if judgement.anomaly > 1 else _AMBER
    return cv2.drawContours(picture, lines, -1, colour, width, cv2.LINE_AA)


def grad_cam(judgement: Judgement, label: str) -> np.ndarray:
    """Where the image speaks for this class above the others, from 0 to 1."""
    maps = judgement.class_maps
    support = maps[..., list(judgement.probabilities).index(label)] - maps.mean(axis=-1)
    return support.clip(0) / max(float(support.max()), 1e-9)


def draw_judged(
    sample: Regions, judged: Sequence[tuple[Region, Judgement]], problem: str = ""
) -> np.ndarray:
    """The regions in their places on a black frame, each with its label and heat map."""
    scale = _PICTURE_WIDTH / sample.frame_width
    canvas = np.zeros((max(round(sample.frame_height * scale), 1), _PICTURE_WIDTH, 3), np.uint8)
    shown, captions = [], dict.fromkeys((region.name for region in sample.regions), problem)
    pairs: Sequence[tuple[Region, Judgement | None]] = judged or [(r, None) for r in sample.regions]
    # Of regions that overlap, the smaller stays in view; of squares, the worst gives the caption.
    for region, judgement in sorted(pairs, key=lambda p: (-p[0].pixels.size, _suspicion(p[1]))):
        x, y = int(region.x * scale), int(region.y * scale)
        height, width = (max(int(side * scale), 1) for side in region.pixels.shape[:2])
        pixels = cv2.resize(region.pixels, (width, height))
        if judgement:
            captions[region.name] = f"{region.name}: {judgement.label}"
            pixels = outlined(pixels, judgement)
        inside = pixels[: len(canvas) - y, : _PICTURE_WIDTH - x]
        shown.append(replace(region, x=x, y=y, pixels=inside))
    return draw_regions(canvas, shown, captions)


def _suspicion(judgement: Judgement | None) -> bool:
    return judgement is not None and judgement.label != GOOD
