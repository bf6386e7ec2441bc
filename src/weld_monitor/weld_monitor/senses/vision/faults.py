"""Paints graded faults into good frames, to find the smallest that a look stops."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from weld_monitor.core.teaching import Sensitivity
from weld_monitor.inference.image_model import FeatureModel
from weld_monitor.senses.vision.look import STEADY_FRAMES, TaughtLook
from weld_monitor.senses.vision.look_fitting import Burst, lasting_departures

_TRIALS = 10
_MISSES_ALLOWED = 1
_POOL_SHARE = 0.03  # the brightest part of a region, where faults are put
_HOLE_GAIN = 0.1
_Place = tuple[int, int]


def _disc(pixels: np.ndarray, place: _Place, share: float) -> np.ndarray:
    radius = round(math.sqrt(share * pixels.size / math.pi))
    return cv2.circle(np.zeros_like(pixels), place, radius, (1,), cv2.FILLED).astype(bool)


def _hole(pixels: np.ndarray, place: _Place, share: float) -> np.ndarray:
    return np.where(_disc(pixels, place, share), (_HOLE_GAIN * pixels).astype(np.uint8), pixels)


def _crust(pixels: np.ndarray, place: _Place, share: float) -> np.ndarray:
    rows, columns = pixels.shape
    grain = np.random.default_rng(0).uniform(0.2, 1.2, (rows // 4, columns // 4))
    rough = (pixels * cv2.resize(grain, (columns, rows))).clip(0, 255).astype(np.uint8)
    return np.where(_disc(pixels, place, share), rough, pixels)


def _narrowed(pixels: np.ndarray, place: _Place, share: float) -> np.ndarray:
    squeeze = np.array([[1, 0, 0], [0, 1 - share, share * place[1]]])
    return cv2.warpAffine(pixels, squeeze, pixels.shape[::-1], borderMode=cv2.BORDER_REPLICATE)


class _Fault(NamedTuple):
    name: str
    paint: Callable[[np.ndarray, _Place, float], np.ndarray]
    grades: tuple[float, ...]  # largest first
    words: str  # what follows the grade, with a place for the region


_FAULTS = (
    _Fault("a dark hole", _hole, (0.04, 0.015, 0.008, 0.004), "of the {}"),
    _Fault("a rough crust", _crust, (0.08, 0.04, 0.015, 0.008), "of the {}"),
    _Fault("a flatter arc and pool", _narrowed, (0.6, 0.45, 0.3, 0.15), "flatter in the {}"),
)


def sensitivities(
    region: str, welds: Sequence[Sequence[Burst]], looks: Sequence[TaughtLook], model: FeatureModel
) -> Iterator[Sensitivity]:
    """Each weld is judged by the look that left it out. A grade must stop nine trials of ten."""
    rng, trials = np.random.default_rng(0), []
    for weld in np.resize(rng.permutation(len(welds)), _TRIALS).tolist():
        burst = welds[weld][int(rng.integers(len(welds[weld])))][:STEADY_FRAMES]
        usual = cv2.blur(np.median(burst, axis=0), (9, 9))
        row, column = rng.choice(np.argwhere(usual >= np.quantile(usual, 1 - _POOL_SHARE)))
        trials.append((looks[weld], burst, (int(column), int(row))))

    def is_caught(fault: _Fault, grade: float) -> bool:
        misses = 0
        for look, burst, place in trials:
            painted = [fault.paint(pixels, place, grade) for pixels in burst]
            if (lasting_departures(look, model, painted) <= look.limits).all():
                misses += 1
            if misses > _MISSES_ALLOWED:
                return False
        return True

    where = region if region == "frame" else f"region '{region}'"
    for fault in _FAULTS:
        sizes = [f"{100 * grade:g}% {fault.words.format(where)}" for grade in fault.grades]
        smallest = None
        for grade, size in zip(fault.grades, sizes, strict=True):
            if not is_caught(fault, grade):
                break
            smallest = size
        yield Sensitivity(fault.name, smallest, sizes[0])
