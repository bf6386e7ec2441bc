import numpy as np
import pytest

from weld_monitor.inference.nearest import Memory


def clouds(count, seed):
    centres = np.random.default_rng(0).normal(0, 1, (40, 16))
    rng = np.random.default_rng(seed)
    return rng.normal(rng.choice(centres, count), 0.3).astype(np.float32)


def squared_distances(points, remembered):
    return ((points[:, None] - remembered) ** 2).sum(axis=2).min(axis=1)


def test_the_full_search_finds_the_nearest():
    points, remembered = clouds(50, 1), clouds(300, 2)
    found = Memory(remembered).search_all(points)
    assert found == pytest.approx(squared_distances(points, remembered), abs=1e-3)


def test_the_search_by_clusters_is_never_too_short_and_exact_for_the_farthest():
    points, remembered = clouds(400, 1), clouds(1500, 2)
    points[:8] = np.random.default_rng(3).normal(0, 2, (8, 16))
    found, true = Memory(remembered).search_clusters(points), squared_distances(points, remembered)
    assert (found > true - 1e-3).all()
    assert found[:8] == pytest.approx(true[:8], abs=1e-3)
    assert found[8:].mean() < 1.05 * true[8:].mean()


def test_a_memory_of_equal_points_and_a_point_that_is_not_finite_are_searched():
    points = np.ones((400, 16), np.float32)
    points[0] = np.nan
    found = Memory(np.zeros((1500, 16), np.float32)).search_clusters(points)
    assert np.isnan(found[0])
    assert found[1:] == pytest.approx(16)
