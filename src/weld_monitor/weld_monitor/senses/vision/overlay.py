"""Lays a model's coarse maps over the pixels that they describe."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from weld_monitor.core.evidence import GOOD
from weld_monitor.core.pixels import bgr_copy, grey
from weld_monitor.inference.image_model import Judgement
from weld_monitor.samples import Region, Regions
from weld_monitor.senses.vision.drawing import draw_regions
from weld_monitor.senses.vision.look import UNUSUAL_FROM

_OPACITY = 0.55
_PICTURE_WIDTH = 640
_OUTLINED_FROM = 0.5  # of the way from the usual heat to the peak
# The report's legend has the same colours.
_HOTTEST, _HEAT_SHARE, _FRAME_SHARE = 230, 0.6, 0.65
_SMOOTH = cv2.INTER_CUBIC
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


def _blank(sample: Regions) -> np.ndarray:
    height = round(sample.frame_height * _PICTURE_WIDTH / sample.frame_width)
    return np.zeros((max(height, 1), _PICTURE_WIDTH, 3), np.uint8)


def _fitted(region: Region, sample: Regions, canvas: np.ndarray) -> Region:
    """At the canvas's scale, and within it."""
    scale = _PICTURE_WIDTH / sample.frame_width
    x, y = int(region.x * scale), int(region.y * scale)
    height, width = (max(int(side * scale), 1) for side in region.pixels.shape[:2])
    pixels = cv2.resize(region.pixels, (width, height))[: len(canvas) - y, : _PICTURE_WIDTH - x]
    return replace(region, x=x, y=y, pixels=pixels)


def _place(region: Region) -> tuple[slice, slice]:
    height, width = region.pixels.shape[:2]
    return slice(region.y, region.y + height), slice(region.x, region.x + width)


def draw_judged(
    sample: Regions, judged: Sequence[tuple[Region, Judgement]], problem: str = ""
) -> np.ndarray:
    """The regions in their places on a black frame, each with its label and outline."""
    canvas = _blank(sample)
    shown, captions = [], dict.fromkeys((region.name for region in sample.regions), problem)
    pairs: Sequence[tuple[Region, Judgement | None]] = judged or [(r, None) for r in sample.regions]
    # Of regions that overlap, the smaller stays in view; of squares, the worst gives the caption.
    for region, judgement in sorted(pairs, key=lambda p: (-p[0].pixels.size, _suspicion(p[1]))):
        fitted = _fitted(region, sample, canvas)
        if judgement:
            captions[region.name] = f"{region.name}: {judgement.label}"
            fitted = replace(fitted, pixels=outlined(fitted.pixels, judgement))
        shown.append(fitted)
    return draw_regions(canvas, shown, captions)


def _support(judgement: Judgement) -> np.ndarray | None:
    """What speaks for the finding, from 0 to 1 at its strongest."""
    if judgement.heat is not None and judgement.anomaly > UNUSUAL_FROM:
        excess = (judgement.heat - np.median(judgement.heat)).clip(0)
        return (excess / max(float(excess.max()), 1e-9)) ** 2  # squared, it keeps to the peak
    # Only a class is left to explain, and its map is four times coarser.
    if judgement.label in judgement.probabilities and judgement.label != GOOD:
        return grad_cam(judgement, judgement.label) ** 2
    return None


def explained(
    sample: Regions, suspected: Sequence[tuple[Region, Judgement]]
) -> tuple[np.ndarray, ...]:
    """The regions with nothing drawn on them and then, if there is one, under their heat map."""
    clean = _blank(sample)
    for region in sorted(sample.regions, key=lambda each: -each.pixels.size):
        fitted = _fitted(region, sample, clean)
        clean[_place(fitted)] = bgr_copy(fitted.pixels)
    strength = np.zeros(clean.shape[:2], np.float32)
    for region, judgement in suspected:
        if (support := _support(judgement)) is not None:
            place = strength[_place(_fitted(region, sample, clean))]
            smooth = cv2.resize(support.astype(np.float32), place.shape[::-1], None, 0, 0, _SMOOTH)
            np.fmax(place, smooth, out=place)
    if not strength.any():
        return (clean,)
    # The colours leave room for the frame's own light and dark, so the defect shows through.
    colours = cv2.applyColorMap(
        cv2.convertScaleAbs(strength.clip(0, 1), alpha=_HOTTEST), cv2.COLORMAP_INFERNO
    )
    return clean, cv2.addWeighted(colours, _HEAT_SHARE, bgr_copy(grey(clean)), _FRAME_SHARE, 0)


def _suspicion(judgement: Judgement | None) -> bool:
    return judgement is not None and judgement.label != GOOD
