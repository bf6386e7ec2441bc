"""Finds how far points lie from the nearest of those remembered."""

from functools import cached_property

import numpy as np

_POINTS_A_CLUSTER = 100
_CLUSTERING_ROUNDS = 4
# A point near a border belongs to the clusters on both sides. This is the mean for all points.
_CLUSTERS_A_POINT = 1.3
_RECHECKED_SHARE = 0.03
# With fewer pairs than this, to try them all takes no longer than to choose among them.
_FEW_PAIRS = 100_000


class Memory:
    """Points are rows. Both searches give each point's squared distance from the nearest one."""

    def __init__(self, points: np.ndarray) -> None:
        self._points = points
        self._keys = _keys(points)

    def search_all(self, points: np.ndarray) -> np.ndarray:
        closeness = (_queries(points) @ self._keys.T).max(axis=1)
        return np.maximum(squared_lengths(points) - closeness, 0)

    def search_clusters(self, points: np.ndarray) -> np.ndarray:
        """Several times as fast, since each point meets only the cluster that it falls in.

        A distance can come out a little too long, but never too short. The longest are exact.
        """
        if len(points) * len(self._points) < _FEW_PAIRS:
            return self.search_all(points)
        centres, clusters = self._clusters
        queries = _queries(points)
        homes = (queries @ centres.T).argmax(axis=1)
        order, ends = homes.argsort(), np.bincount(homes).cumsum().tolist()
        grouped, closeness = queries[order], np.empty(len(points), np.float32)
        closeness[order] = np.concatenate(
            [
                (keys @ grouped[start:end].T).max(axis=0)
                for keys, start, end in zip(clusters, [0, *ends], ends, strict=False)
                if start < end
            ]
        )
        squares = np.maximum(squared_lengths(points) - closeness, 0)
        count = max(round(_RECHECKED_SHARE * len(points)), 1)
        farthest = squares.argpartition(-count)[-count:]
        squares[farthest] = self.search_all(points[farthest])
        return squares

    @cached_property
    def _clusters(self) -> tuple[np.ndarray, list[np.ndarray]]:
        """By k-means: the keys of the centres, and those of each cluster's points."""
        queries, centres = _queries(self._points), self._points[::_POINTS_A_CLUSTER]
        for _ in range(_CLUSTERING_ROUNDS):
            homes = (queries @ _keys(centres).T).argmax(axis=1)
            centres = np.array([self._points[homes == n].mean(axis=0) for n in np.unique(homes)])
        closeness = queries @ _keys(centres).T
        beyond_border = closeness.max(axis=1, keepdims=True) - closeness
        reach = np.quantile(beyond_border, min(_CLUSTERS_A_POINT / len(centres), 1))
        members = (beyond_border <= reach).T
        is_used = members.any(axis=1)
        return _keys(centres[is_used]), [self._keys[own] for own in members[is_used]]


def squared_lengths(points: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", points, points)


def _keys(points: np.ndarray) -> np.ndarray:
    """The query of p times the key of m is their closeness: |p|² less their squared distance."""
    return np.column_stack([2 * points, -squared_lengths(points)])


def _queries(points: np.ndarray) -> np.ndarray:
    queries = np.ones((len(points), points.shape[1] + 1), np.float32)
    queries[:, :-1] = points
    return queries
