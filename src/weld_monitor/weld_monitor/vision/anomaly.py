"""What some frames look like, as a memory of their features, and how far others are from it."""

import io
import zipfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from weld_monitor.errors import InputError
from weld_monitor.paths import write_atomically

FORMAT_VERSION = 1
_MEMORY_SIZE = 1024
_MAX_CANDIDATES = 8192
_MAX_FOLDS = 10
_SHRINKAGE = 0.1
_WORST_SHARE = 0.05


@dataclass(frozen=True)
class Look:
    """Features are shaped (frames, rows, columns, depth). A score of 1 is the limit."""

    centre: np.ndarray
    whitening: np.ndarray
    memory: np.ndarray
    limit: float = 1.0

    @classmethod
    def learn(cls, features: np.ndarray) -> "Look":
        points = features.reshape(-1, features.shape[-1])
        points = points[np.random.default_rng(0).permutation(len(points))[:_MAX_CANDIDATES]]
        points = points.astype(np.float32)
        centre = points.mean(axis=0)
        points = points - centre
        variances, axes = np.linalg.eigh(points.T @ points / len(points))
        floor = _SHRINKAGE * variances.mean() + 1e-9
        whitening = (axes / np.sqrt(variances + floor)).astype(np.float32)
        return cls(centre, whitening, (points @ whitening)[:_MEMORY_SIZE])

    def with_limit(self, limit: float) -> "Look":
        return replace(self, limit=max(self.limit * limit, 1e-6))

    def heat(self, features: np.ndarray) -> np.ndarray:
        """Each patch's distance from the nearest one remembered, over the limit."""
        points = (features.reshape(-1, len(self.centre)) - self.centre) @ self.whitening
        nearest = (points @ self.memory.T - 0.5 * (self.memory**2).sum(axis=1)).max(axis=1)
        squares = np.maximum((points**2).sum(axis=1) - 2 * nearest, 0)
        return np.sqrt(squares).reshape(features.shape[:-1]) / self.limit

    def scores(self, features: np.ndarray) -> np.ndarray:
        return np.concatenate([score(self.heat(frame[None])) for frame in features])

    def save(self, path: Path) -> None:
        content = io.BytesIO()
        np.savez_compressed(content, format_version=FORMAT_VERSION, **asdict(self))
        write_atomically(path, content.getvalue())

    @classmethod
    def load(cls, path: Path | str) -> "Look":
        try:
            with np.load(path, allow_pickle=False) as file:
                if file["format_version"] != FORMAT_VERSION:
                    raise ValueError("another format version")
                return cls(file["centre"], file["whitening"], file["memory"], float(file["limit"]))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot read {path} ({error}): teach or train again") from None


def held_out_scores(features: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Each frame's score by a look that was learnt without the frame's run."""
    folds = np.unique(runs, return_inverse=True)[1] % _MAX_FOLDS
    scores = np.empty(len(features))
    for fold in np.unique(folds):
        scores[folds == fold] = Look.learn(features[folds != fold]).scores(features[folds == fold])
    return scores


def score(heat: np.ndarray) -> np.ndarray:
    """Each frame's mean over its hottest patches."""
    flat = heat.reshape(len(heat), -1)
    worst = max(1, round(_WORST_SHARE * flat.shape[1]))
    return np.partition(flat, -worst, axis=1)[:, -worst:].mean(axis=1)
