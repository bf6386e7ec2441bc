"""How far a description lies from those that were learnt: a Gaussian for each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# The limit leaves this much room above nearly all the distances of welds that were left out.
_QUANTILE, _MARGIN = 0.99, 1.25


@dataclass(frozen=True)
class Clouds:
    """`whitening` is (size, classes × size): it maps each class to a unit ball at `centres`."""

    whitening: np.ndarray
    centres: np.ndarray

    @classmethod
    def fit(cls, classes: Sequence[np.ndarray], least_spread: np.ndarray) -> "Clouds":
        whitenings, centres = [], []
        for descriptions in classes:
            covariance = np.cov(descriptions.T, ddof=0) + np.diag(least_spread**2)
            whitenings.append(np.linalg.inv(np.linalg.cholesky(covariance)).T)
            centres.append(descriptions.mean(axis=0) @ whitenings[-1])
        return cls(np.hstack(whitenings), np.concatenate(centres))

    @property
    def grouping(self) -> np.ndarray:
        """Averages each class's columns."""
        size, columns = self.whitening.shape
        return np.eye(columns // size).repeat(size, axis=0) / size

    def distances(self, descriptions: np.ndarray) -> np.ndarray:
        squares = (descriptions @ self.whitening - self.centres) ** 2
        return np.sqrt((squares @ self.grouping).min(axis=1))


def distance_limit(left_out: np.ndarray) -> float:
    return _MARGIN * float(np.quantile(left_out, _QUANTILE))
