"""How far a description lies from those that were learnt: a Gaussian for each class and aspect."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# Full whitening would hide a change that moves many related features together.
_SHRINKAGE = 0.3
_QUANTILE = 0.99


@dataclass(frozen=True)
class Aspects:
    """Sets of features that are judged apart, so that a change in one is not averaged away.

    Each has a margin beyond its usual reach. `least_spread` is a floor under each feature's.
    """

    features: Sequence[np.ndarray]
    margins: Sequence[float]
    least_spread: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.array([len(features) for features in self.features])

    def limits(self, left_out: np.ndarray) -> np.ndarray:
        """From (descriptions, aspects): distances to their own class, which did not learn them."""
        # A few short welds can look tamer than chance: this is about a Gaussian's 99th percentile.
        by_chance = np.sqrt(1 + 3.3 / np.sqrt(self.sizes) + 3 / self.sizes)
        return np.maximum(np.quantile(left_out, _QUANTILE, axis=0), by_chance) * self.margins


class Gaussians:
    """`whitening` maps each to a unit ball at `centres`, and `grouping` averages its columns."""

    def __init__(self, classes: Sequence[np.ndarray], aspects: Aspects) -> None:
        whitenings, centres = [], []
        for descriptions in classes:
            covariance = np.cov(descriptions.T, ddof=0)
            variances = _SHRINKAGE * covariance.diagonal() + aspects.least_spread**2
            covariance = (1 - _SHRINKAGE) * covariance + np.diag(variances)
            for features in aspects.features:
                root = np.linalg.cholesky(covariance[np.ix_(features, features)])
                whitenings.append(np.eye(len(covariance))[:, features] @ np.linalg.inv(root).T)
                centres.append(descriptions.mean(axis=0) @ whitenings[-1])
        sizes = np.tile(aspects.sizes, len(classes))
        self.whitening, self.centres = np.hstack(whitenings), np.concatenate(centres)
        self.grouping = np.eye(len(sizes)).repeat(sizes, axis=0) / sizes
        self.shape = (len(classes), len(aspects.features))

    def distances(self, descriptions: np.ndarray) -> np.ndarray:
        """(descriptions, classes, aspects), as root mean squares of standard deviations."""
        squares = (descriptions @ self.whitening - self.centres) ** 2
        return np.sqrt(squares @ self.grouping).reshape(-1, *self.shape)

    def scores(self, descriptions: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """At most 1 where some class has every aspect within its limit."""
        return (self.distances(descriptions) / limits).max(axis=2).min(axis=1)
