"""What some frames look like, as a memory of their features, and how far others are from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from weld_monitor.inference.array_files import load_arrays, save_arrays
from weld_monitor.inference.nearest import Memory, squared_lengths

FORMAT_VERSION = 1
_WORST_SHARE = 0.05
_MEMORY_SIZE = 1024
_MAX_CANDIDATES = 4096
_MAX_AXES = 128
_MAX_FOLDS = 10
_SHRINKAGE = 0.1
# A place where good frames vary by a tenth more counts half as much.
_STEADINESS_POWER = 7
_USUAL_FRAMES = 128


@dataclass(frozen=True)
class AppearanceModel:
    """Features are shaped (frames, rows, columns, depth). A score of 1 is the limit.

    A frame's score is the mean of its hottest `share` of patches or, if the look knows the `usual`
    distance at each place, a mean that favours the steady places. `model` is the hash of the model
    whose features these are, where the look is kept apart from it.
    """

    centre: np.ndarray
    whitening: np.ndarray
    memory: np.ndarray
    limit: float = 1.0
    share: float = _WORST_SHARE
    model: str = ""
    usual: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def learn(cls, features: np.ndarray, share: float = _WORST_SHARE) -> "AppearanceModel":
        points = features.reshape(-1, features.shape[-1])
        points = points[np.random.default_rng(0).permutation(len(points))[:_MAX_CANDIDATES]]
        centre = points.mean(axis=0, dtype=np.float32)
        points = points.astype(np.float32) - centre
        variances, axes = _principal_axes(points)
        floor = _SHRINKAGE * variances.sum() / len(centre) + 1e-9
        whitening = (axes / np.sqrt(variances + floor))[:, -_MAX_AXES:].astype(np.float32)
        return cls(centre, whitening, points[:_MEMORY_SIZE] @ whitening, share=share)

    @classmethod
    def learn_by_place(cls, features: np.ndarray, views: int = 1) -> "AppearanceModel":
        """Good pools resemble each other, while the plate around them differs by the weld.

        `features` has `views` blocks of the same frames. Only the first is in the true pose.
        """
        look, posed = cls.learn(features), features[: len(features) // views]
        some = thinned(posed, _USUAL_FRAMES)
        usual = np.mean([look.heat(frame) for frame in some], axis=0)
        usual += 1e-3 * usual.mean() + 1e-9
        return replace(look, usual=usual / np.average(usual, weights=_steadiness(usual) / usual))

    def with_limit(self, limit: float) -> "AppearanceModel":
        return replace(self, limit=max(self.limit * limit, 1e-6))

    @cached_property
    def _gains(self) -> np.ndarray:
        """The square of what the whitening stretches each axis by."""
        return (self.whitening**2).sum(axis=0)

    @cached_property
    def _remembered(self) -> Memory:
        return Memory(self.memory)

    @cached_property
    def _place_weights(self) -> np.ndarray:
        weights = _steadiness(self.usual)
        return weights / weights.sum()

    def heat(self, features: np.ndarray) -> np.ndarray:
        """Each patch's distance from the nearest one remembered, over the limit."""
        centred = features.reshape(-1, len(self.centre)) - self.centre
        whitened = centred @ self.whitening
        # What lies off the kept axes counts as much as it would along the weakest of them.
        gains = self._gains
        off_axes = gains.max() * (squared_lengths(centred) - whitened**2 @ (1 / gains))
        distances = np.sqrt(np.maximum(self._remembered.search_all(whitened) + off_axes, 0))
        scale = self.limit * self.usual if self.usual.size else self.limit
        return distances.reshape(features.shape[:-1]) / scale

    def frame_score(self, heat: np.ndarray) -> float:
        if self.usual.size:
            return float(np.vdot(heat, self._place_weights))
        return float(score(heat[None], self.share)[0])

    def scores(self, features: np.ndarray) -> np.ndarray:
        return np.array([self.frame_score(self.heat(frame)) for frame in features])

    def save(self, path: Path) -> None:
        save_arrays(self, path, FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path | str) -> "AppearanceModel":
        return load_arrays(cls, path, FORMAT_VERSION)


def thinned(items: np.ndarray, most: int) -> np.ndarray:
    """Drawn at random, as a fixed stride can hit the same square of every frame."""
    return items[np.sort(np.random.default_rng(0).permutation(len(items))[:most])]


def _steadiness(usual: np.ndarray) -> np.ndarray:
    return (usual.min() / usual) ** _STEADINESS_POWER


def _principal_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Variances, weakest first, and their axes as columns."""
    if len(points) < points.shape[1] / 2:
        _, lengths, axes = np.linalg.svd(points, full_matrices=False)
        return lengths[::-1] ** 2 / len(points), axes[::-1].T
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    return variances.clip(0), axes


def held_out_scores(
    features: np.ndarray,
    runs: np.ndarray,
    learn: Callable[[np.ndarray], AppearanceModel] = AppearanceModel.learn,
) -> np.ndarray:
    """Each frame's score by a look that was learnt without the frame's run."""
    folds = np.unique(runs, return_inverse=True)[1] % _MAX_FOLDS
    scores = np.empty(len(features))
    for fold in np.unique(folds):
        look = learn(features[folds != fold])
        scores[folds == fold] = look.scores(features[folds == fold])
    return scores


def score(heat: np.ndarray, share: float = _WORST_SHARE) -> np.ndarray:
    """Each frame's mean over its hottest patches."""
    flat = heat.reshape(len(heat), -1)
    worst = max(1, round(share * flat.shape[1]))
    return np.partition(flat, -worst, axis=1)[:, -worst:].mean(axis=1)
