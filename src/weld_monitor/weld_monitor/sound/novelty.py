"""How far a description lies from those that were learnt, by Gaussians."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

# Full whitening would hide a change that moves many related features together.
_SHRINKAGE = 0.3
_QUANTILE = 0.99


@dataclass(frozen=True)
class Clouds:
    """`whitening` maps each cloud to a unit ball at `centres`; `grouping` averages its columns."""

    whitening: np.ndarray
    centres: np.ndarray
    grouping: np.ndarray

    @classmethod
    def fit(
        cls, clouds: Iterable[tuple[np.ndarray, np.ndarray]], least_spread: np.ndarray
    ) -> "Clouds":
        """Each cloud is its descriptions, and the indices of the features that it looks at."""
        whitenings, centres = [], []
        for descriptions, features in clouds:
            covariance = (1 - _SHRINKAGE) * np.cov(descriptions[:, features].T, ddof=0)
            variances = _SHRINKAGE * descriptions.var(axis=0) + least_spread**2
            covariance += np.diag(variances[features])
            whitening = np.zeros((len(least_spread), len(features)))
            whitening[features] = np.linalg.inv(np.linalg.cholesky(covariance)).T
            whitenings.append(whitening)
            centres.append(descriptions.mean(axis=0) @ whitening)
        sizes = np.array([len(centre) for centre in centres])
        grouping = np.eye(len(sizes)).repeat(sizes, axis=0) / sizes
        return cls(np.hstack(whitenings), np.concatenate(centres), grouping)

    def distances(self, descriptions: np.ndarray) -> np.ndarray:
        """(descriptions, clouds), as root mean squares of standard deviations."""
        return np.sqrt((descriptions @ self.whitening - self.centres) ** 2 @ self.grouping)


def usual_reach(left_out: np.ndarray, features: np.ndarray | int) -> np.ndarray:
    """The distance that sound left out of learning rarely passes.

    A few short welds can look tamer than chance, so it is at least what a Gaussian would give.
    """
    by_chance = np.sqrt(1 + 3.3 / np.sqrt(features) + 3 / features)
    return np.maximum(np.quantile(left_out, _QUANTILE, axis=0), by_chance)
