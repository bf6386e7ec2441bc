"""Fits a look to good welds, and sets its limits on each weld while it is left out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from weld_monitor.inference.appearance import thinned
from weld_monitor.inference.image_model import FeatureModel
from weld_monitor.inference.nearest import Memory
from weld_monitor.inference.preprocessing import shrink
from weld_monitor.senses.vision import hollows
from weld_monitor.senses.vision.look import (
    STEADY_FRAMES,
    Departures,
    LookJudge,
    TaughtLook,
    distances,
    inner,
)

# A few reduced frames in a row, shaped (frames, rows, columns).
Burst = np.ndarray

_MEMORY_PATCHES = 2400
_MAX_FOLDS = 8
_VIEWS_A_FOLD = 32
_SHIFT, _ZOOM, _TURN_DEGREES, _GAIN, _NOISE = 0.04, 0.04, 2.0, 0.25, 1.0
# Shifts and a gain under which the good welds must pass too.
_UPSETS = ((0.03, 0.03, 1.2), (-0.03, -0.03, 0.8), (0.03, -0.03, 0.8), (-0.03, 0.03, 1.2))
# A place counts by how steady and how bright it is in good welds, as arc and pool are. One that
# never varies, such as a black corner, must not outweigh all the others.
_STEADIEST, _STEADINESS_POWER, _LIGHT_POWER = 0.1, 3, 2
# Welds differ from each other more than a handful shows, so a limit keeps clear of both the
# worst departure and the typical one. It is this many deviations over the typical, in logs,
# within bounds; with too few frames to show a deviation, it is the upper bound.
_DEVIATIONS, _FEWEST_BURSTS = 8, 20
_LEAST_OVER_TYPICAL = np.array(Departures(scene=1.6, spot=2.0, hollow=1.0))
_MOST_OVER_TYPICAL = np.array(Departures(scene=2.4, spot=3.5, hollow=2.5))
_OVER_WORST = 1.3
_LEAST_LIMITS = np.array(Departures(scene=1e-4, spot=1e-2, hollow=math.log(1.8)))


def moved(
    pixels: np.ndarray, right: float, down: float, gain: float, turn: float = 0, zoom: float = 1
) -> np.ndarray:
    rows, columns = pixels.shape
    pose = cv2.getRotationMatrix2D((columns / 2, rows / 2), turn, zoom)
    pose[:, 2] += right * columns, down * rows
    view = cv2.warpAffine(pixels, pose, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    return cv2.convertScaleAbs(view, alpha=gain)


def lasting_departures(
    look: TaughtLook, model: FeatureModel, burst: Sequence[np.ndarray] | Burst
) -> np.ndarray:
    """Those that last through most of a burst."""
    judge = LookJudge(look, model)
    found = np.array([judge.measure(pixels) for pixels in burst])
    settled = found[min(STEADY_FRAMES, len(found)) - 1 :]
    return np.array([np.median(found[:, 0]), *np.median(settled[:, 1:], axis=0)])


class LookFit:
    """`left_out` has a look for each weld that was learnt without it, with the final limits."""

    def __init__(self, welds: Sequence[Sequence[Burst]], model: FeatureModel) -> None:
        self._model, self._rng = model, np.random.default_rng(0)
        count = min(len(welds), _MAX_FOLDS)
        folds = [[burst for weld in welds[n::count] for burst in weld] for n in range(count)]
        self._memories = [self._remember(fold, _MEMORY_PATCHES // count) for fold in folds]
        self._brightness = [self._steady_brightness(fold) for fold in folds]
        self._weights = self._weigh_places(folds)
        looks = [self._look_without(fold) for fold in range(count)]
        left_out = [looks[number % count] for number in range(len(welds))]
        plain, upset = zip(*map(self._departures, left_out, welds), strict=True)
        self._levels = np.array([own.max(axis=0) for own in plain])
        typical = np.median([np.median(own, axis=0) for own in plain], axis=0).clip(1e-6)
        worst = np.concatenate([*plain, *upset]).max(axis=0)
        self._margins = _margins(np.concatenate(plain))
        limits = np.max([self._margins * typical, _OVER_WORST * worst, _LEAST_LIMITS], axis=0)
        self.left_out = [replace(look, typical=typical, limits=limits) for look in left_out]
        self.look = replace(self._look_without(None), typical=typical, limits=limits)

    def oddness(self) -> np.ndarray:
        """Above 1, a weld's worst stretch is far worse than that of the others."""
        middle = np.median(self._levels, axis=0)
        bounds = np.maximum(self._margins * middle, _OVER_WORST * _LEAST_LIMITS)
        return (self._levels / bounds).max(axis=1)

    def _remember(self, bursts: Sequence[Burst], most: int) -> np.ndarray:
        """Patches of the frames in random poses and exposures."""
        patches = []
        for index in np.resize(self._rng.permutation(len(bursts)), _VIEWS_A_FOLD).tolist():
            right, down, gain, turn, zoom, noise = self._rng.uniform(-1, 1, 6)
            pixels = self._rng.choice(bursts[index])
            pose = _SHIFT * right, _SHIFT * down, 1 + _GAIN * gain, _TURN_DEGREES * turn
            view = inner(moved(pixels, *pose, 1 + _ZOOM * zoom))
            grain = self._rng.normal(0, max(_NOISE * noise, 0), view.shape)
            noisy = (view + grain).round().clip(0, 255).astype(np.uint8)
            patches.append(self._model.patches([noisy])[0])
        return thinned(np.reshape(patches, (-1, patches[0].shape[-1])), most)

    @staticmethod
    def _steady_brightness(bursts: Sequence[Burst]) -> np.ndarray:
        """As many for each fold, so that a long weld counts no more than a short one."""
        levels = [
            np.median([hollows.brightness(inner(p)) for p in burst[:STEADY_FRAMES]], axis=0)
            for burst in bursts
        ]
        return np.array(levels)[np.linspace(0, len(levels), _VIEWS_A_FOLD, False, dtype=int)]

    def _weigh_places(self, folds: Sequence[Sequence[Burst]]) -> np.ndarray:
        means = []
        for number, bursts in enumerate(folds):
            memory = Memory(_joined_without(self._memories, number))
            frames = (inner(burst[-1]) for burst in bursts)
            far = [distances(self._model.patches([frame])[0], memory) for frame in frames]
            means.append(np.mean(far, axis=0))
        usual = cv2.blur(np.mean(means, axis=0), (5, 5), borderType=cv2.BORDER_REPLICATE)
        steadiness = 1 / np.maximum(usual / (usual.mean() + 1e-9), _STEADIEST)
        light = np.exp(np.concatenate(self._brightness).mean(axis=0))
        light = shrink(light, *usual.shape[::-1])
        weights = steadiness**_STEADINESS_POWER * light**_LIGHT_POWER
        return weights / weights.sum()

    def _look_without(self, fold: int | None) -> TaughtLook:
        lit, usual = hollows.learn_hollows(_joined_without(self._brightness, fold))
        memory, ones = _joined_without(self._memories, fold), np.ones(len(Departures._fields))
        return TaughtLook(self._model.model.sha256(), memory, self._weights, lit, usual, ones, ones)

    def _departures(
        self, look: TaughtLook, bursts: Sequence[Burst]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of each burst as it is, and of a few under the upsets."""
        chosen = np.linspace(0, len(bursts), len(_UPSETS), endpoint=False, dtype=int)
        upset = [
            lasting_departures(
                look, self._model, [moved(pixels, *upset) for pixels in bursts[index]]
            )
            for index, upset in zip(chosen, _UPSETS, strict=True)
        ]
        plain = [lasting_departures(look, self._model, burst) for burst in bursts]
        return np.array(plain), np.array(upset)


def _margins(departures: np.ndarray) -> np.ndarray:
    if len(departures) < _FEWEST_BURSTS:
        return _MOST_OVER_TYPICAL
    low, high = np.quantile(np.log(departures + 1e-9), (0.16, 0.84), axis=0)
    logs = np.log([_LEAST_OVER_TYPICAL, _MOST_OVER_TYPICAL])
    return np.exp(np.clip(_DEVIATIONS * (high - low) / 2, *logs))


def _joined_without(parts: Sequence[np.ndarray], left_out: int | None) -> np.ndarray:
    return np.concatenate([part for number, part in enumerate(parts) if number != left_out])
