"""Judges the unwrapped seam, with a classifier, with what good seams look like, or with both."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import ANOMALY, GOOD, exceedance
from weld_monitor.core.specs import Context
from weld_monitor.inference.appearance import AppearanceModel, score
from weld_monitor.senses.ring.settings import RingSettings
from weld_monitor.senses.ring.tiles import cut_tiles, tile_angles

if TYPE_CHECKING:
    from weld_monitor.inference.image_model import ImageModel

# With no classifier of the user's own, teach-in borrows this one's features, never its verdicts.
FEATURE_MODEL = "sim-ring"
_BATCH = 64


@dataclass(frozen=True, slots=True)
class Surface:
    """`suspicion` is the classifier's probability of a defect in the worst tile."""

    defects: dict[str, float]
    suspicion: float
    anomaly: float
    worst_deg: float
    doubt: str


def open_model(settings: RingSettings, context: Context) -> "ImageModel":
    # Geometry alone needs no inference library, which is slow to load.
    from weld_monitor.inference.image_model import ImageModel

    return ImageModel(settings.model or FEATURE_MODEL, context.inference, _BATCH)


def tile_features(model: "ImageModel", strip: np.ndarray) -> np.ndarray:
    return np.concatenate([model.patches(batch) for batch in _batches(strip)])


def _batches(strip: np.ndarray) -> list[list[np.ndarray]]:
    tiles = cut_tiles(strip, tile_angles(strip))
    return [list(tiles[first : first + _BATCH]) for first in range(0, len(tiles), _BATCH)]


class SurfaceJudge:
    def __init__(self, settings: RingSettings, context: Context) -> None:
        self._settings = settings
        self._look = AppearanceModel.load(Path(settings.good_look)) if settings.good_look else None
        self.model = open_model(settings, context)
        if self._look and not self.model.model.has_features_of(settings.good_look_model):
            raise InputError("ring.good_look was taught with another model: teach again")
        if GOOD not in self.model.classes:
            raise InputError(f"ring.model has no class '{GOOD}': train it with good tiles too")

    def judge(self, strip: np.ndarray) -> Surface:
        angles = tile_angles(strip)
        defects: dict[str, float] = {}
        suspicion = anomaly = worst_deg = math.nan
        doubt = ""
        if self._look:
            scores = score(self._look.heat(tile_features(self.model, strip)))
            anomaly, worst_deg = float(scores.max()), float(angles[scores.argmax()])
            defects[ANOMALY] = exceedance(anomaly, 1.0, 0.2)
        if self._settings.model:
            tiles = [tile for batch in _batches(strip) for tile in self.model.judge(batch)]
            names = [name for name in self.model.classes if name != GOOD]
            shares = np.array([[tile.probabilities[name] for name in names] for tile in tiles])
            totals = shares.sum(axis=1)
            suspicion = float(min(totals.max(), 1))
            # A tile's whole suspicion goes to its likeliest defect, so a tie cannot pass it.
            shares[np.arange(len(tiles)), shares.argmax(axis=1)] = totals
            # The tiles beside the worst see a part of the same defect, and may misname it.
            shares[totals < np.maximum(np.roll(totals, 1), np.roll(totals, -1))] = 0
            named = _recentred(shares.max(axis=0).clip(0, 1), self._settings.reject_probability)
            if named.max() >= min(0.5, defects.get(ANOMALY, 0)):
                worst_deg = float(angles[totals.argmax()])
            defects |= zip(names, named.tolist(), strict=True)
            if not all(tile.novelty <= 1 for tile in tiles):
                doubt = "the seam is unlike those that ring.model was trained on"
        if not all(map(math.isfinite, defects.values())):
            return Surface({}, math.nan, math.nan, math.nan, "the model's output is not finite")
        return Surface(defects, suspicion, anomaly, worst_deg, doubt)


def _recentred(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Scales the odds so that the threshold comes out as one half."""
    scaled = probabilities * (1 - threshold)
    return scaled / (scaled + (1 - probabilities) * threshold)
