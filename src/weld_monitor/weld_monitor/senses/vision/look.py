"""The taught look of one region, and how far a frame departs from it."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from weld_monitor.core.evidence import ANOMALY, GOOD, UNKNOWN, UNUSUAL
from weld_monitor.core.pixels import grey
from weld_monitor.inference.array_files import load_arrays, save_arrays
from weld_monitor.inference.image_model import FeatureModel, Judgement
from weld_monitor.inference.nearest import Memory
from weld_monitor.inference.preprocessing import shrink
from weld_monitor.senses.vision import hollows

_FORMAT_VERSION = 2
UNUSUAL_FROM = 0.85  # of the limit for an anomaly
# A spark or a flash lasts a frame or two.
STEADY_FRAMES = 3
# What enters a region's rim when the camera shifts was never taught, so the rim is not judged.
RIM = 0.04
_SPOT_PATCHES = 8
_GLARING = 1.3  # times as bright as the taught welds
# In full, the weights would draw every heat map to the arc.
_SHOWN_WEIGHT = 0.4
# Smoke glows, so it takes the contrast below this share of the taught one, and paints spots on
# what is dark. Those are then looked for only in this brightest share: arc, pool and bead.
_SMOKY_CONTRAST, _SEEN_THROUGH_SMOKE = 0.85, 0.25


class Departures(NamedTuple):
    """The three ways in which a frame can differ from the good ones."""

    scene: float  # all patches' distance from good ones; places that vary little count most
    spot: float  # that of the few most distant patches
    hollow: float  # the log of how many times darker than its sides the deepest new hollow is


class _Maps(NamedTuple):
    """Where in the frame each of the `Departures` lies."""

    scene: np.ndarray
    spot: np.ndarray
    hollow: np.ndarray


@dataclass(frozen=True)
class TaughtLook:
    """`typical` and `limits` hold `Departures`: those of a usual good frame, and an anomaly's."""

    model: str  # the hash of the feature model
    memory: np.ndarray  # (patches, depth), of unit length
    weights: np.ndarray  # of each place in the scene's departure
    lit: np.ndarray
    usual_hollows: np.ndarray
    typical: np.ndarray
    limits: np.ndarray

    @cached_property
    def remembered(self) -> Memory:
        return Memory(self.memory)

    def save(self, path: Path) -> None:
        save_arrays(self, path, _FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path | str) -> "TaughtLook":
        return load_arrays(cls, path, _FORMAT_VERSION)


def reduced(pixels: np.ndarray, model: FeatureModel) -> np.ndarray:
    """A grey copy of the region, of the size whose `inner` part the model takes."""
    sides = model.preprocessing.width, model.preprocessing.height
    return grey(shrink(pixels, *(side + 2 * round(side * RIM / (1 - 2 * RIM)) for side in sides)))


def inner(pixels: np.ndarray) -> np.ndarray:
    rows, columns = (round(side * RIM) for side in pixels.shape)
    return pixels[rows:-rows, columns:-columns]


def distances(patches: np.ndarray, memory: Memory) -> np.ndarray:
    """Each patch's cosine distance from the nearest one remembered. All have unit length."""
    squares = memory.search_clusters(patches.reshape(-1, patches.shape[-1]))
    return squares.reshape(patches.shape[:-1]) / 2


class LookJudge:
    """Give it the reduced frames of one crop, in order."""

    def __init__(self, look: TaughtLook, model: FeatureModel) -> None:
        self._look, self._model = look, model
        self._distances: deque[np.ndarray] = deque(maxlen=STEADY_FRAMES)
        self._brightness: deque[np.ndarray] = deque(maxlen=STEADY_FRAMES)
        self._hollows: deque[np.ndarray] = deque(maxlen=STEADY_FRAMES)
        self._smoky_contrast = _SMOKY_CONTRAST * _contrast(look.lit)

    def _maps(self, pixels: np.ndarray) -> _Maps:
        look, view = self._look, inner(pixels)
        self._distances.append(distances(self._model.patches([view])[0], look.remembered))
        self._brightness.append(hollows.brightness(view))
        deep = hollows.new_hollows(_median(self._brightness), look.lit, look.usual_hollows)
        return _Maps(self._distances[-1], reduce(np.minimum, self._distances), deep)

    def _departures(self, maps: _Maps) -> Departures:
        scene = float(np.vdot(maps.scene, self._look.weights))
        return Departures(scene, _spot(maps.spot), float(maps.hollow.max()))

    def measure(self, pixels: np.ndarray) -> Departures:
        return self._departures(self._maps(pixels))

    def judge(self, pixels: np.ndarray) -> Judgement:
        """`novelty` is the scene's share of its limit: up to 1, this is the taught process."""
        scene, spot, hollow = self._maps(pixels)
        # A hole at the pool's edge loses its lit side while a short circuit puts the arc out.
        self._hollows.append(hollow)
        maps = _Maps(scene, self._clear_of_smoke(spot), reduce(np.maximum, self._hollows))
        found = self._departures(maps)
        shares = (found / self._look.limits).tolist()
        if not all(map(math.isfinite, shares)):
            return Judgement(UNKNOWN, {}, math.nan, math.nan, None)
        score = max(shares)
        worst = shares.index(score)
        reason = self._words(found, worst, 1.0 if score > 1 else UNUSUAL_FROM)
        if score <= UNUSUAL_FROM:
            return Judgement(GOOD, {}, score, shares[0], None, reason=reason)
        shown = maps._replace(scene=scene * self._look.weights**_SHOWN_WEIGHT)
        label = ANOMALY if score > 1 else UNUSUAL
        return Judgement(
            *(label, {}, score, shares[0], _with_rim(shown[worst])),
            reason=reason,
            shows_hole=Departures(*shares).hollow > 1,
            is_glaring=self._is_glaring(),
        )

    def _is_glaring(self) -> bool:
        excess = hollows.surroundings(self._brightness[-1]) - self._look.lit
        return float(excess.mean()) > math.log(_GLARING)

    def _clear_of_smoke(self, far: np.ndarray) -> np.ndarray:
        if _contrast(hollows.surroundings(self._brightness[-1])) >= self._smoky_contrast:
            return far
        lit = shrink(self._look.lit, *far.shape[::-1])
        return np.where(lit >= np.quantile(lit, 1 - _SEEN_THROUGH_SMOKE), far, 0)

    def _words(self, found: Departures, worst: int, share: float) -> str:
        value, limit = found[worst], share * self._look.limits[worst]
        if Departures._fields[worst] == "hollow":
            return (
                f"a patch is {math.exp(value):.1f} times darker than its sides, "
                f"above its limit of {math.exp(limit):.1f}"
            )
        typical, what = self._look.typical[worst], ("the picture", "one spot")[worst]
        return (
            f"{what} differs from the taught welds {value / typical:.1f} times as much as a good "
            f"weld does, above its limit of {limit / typical:.1f}"
        )


def _median(frames: Sequence[np.ndarray]) -> np.ndarray:
    """At each place, of three frames; of fewer, the highest. Sorting takes ten times as long."""
    if len(frames) < STEADY_FRAMES:
        return reduce(np.maximum, frames)
    first, second, third = frames
    low, high = np.minimum(first, second), np.maximum(first, second)
    return np.maximum(low, np.minimum(high, third))


def _spot(far: np.ndarray) -> float:
    return float(np.sort(far, axis=None)[-_SPOT_PATCHES:].mean())


def _contrast(levels: np.ndarray) -> float:
    """Between the darkest tenth and the brightest. In log brightness, it ignores the exposure."""
    ordered, tenth = np.sort(levels, axis=None), levels.size // 10
    return float(ordered[-tenth] - ordered[tenth])


def _with_rim(heat: np.ndarray) -> np.ndarray:
    fine = cv2.resize(heat, (92, 46))
    rows, columns = (round(side * RIM / (1 - 2 * RIM)) for side in fine.shape)
    return cv2.copyMakeBorder(fine, rows, rows, columns, columns, cv2.BORDER_CONSTANT)
