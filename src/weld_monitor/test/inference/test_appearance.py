import numpy as np
import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.inference.appearance import AppearanceModel, held_out_scores


def features(frames, depth, seed):
    """They vary along eight directions, whatever their depth."""
    rng, axes = np.random.default_rng(seed), np.random.default_rng(9).normal(size=(8, depth))
    noise = 0.05 * rng.normal(size=(frames, 4, 5, depth))
    return (rng.normal(size=(frames, 4, 5, 8)) @ axes + noise).astype(np.float32)


@pytest.mark.parametrize(("frames", "depth"), [(40, 16), (40, 300), (3, 300)])
def test_heat_points_at_the_odd_patch(frames, depth):
    look, test = AppearanceModel.learn(features(frames, depth, 0)), features(2, depth, 1)
    test[1, 2, 3] += np.random.default_rng(2).normal(size=depth) * 2
    assert np.unravel_index(look.heat(test).argmax(), test.shape[:3]) == (1, 2, 3)
    usual, odd = look.scores(test)
    assert odd > 2 * usual


def test_a_run_is_not_judged_by_its_own_frames():
    data, runs = features(12, 16, 0), np.repeat(list("abcd"), 3)
    data[runs == "c"] += 5
    scores = held_out_scores(data, runs)
    assert scores[runs == "c"].min() > scores[runs != "c"].max()


def test_a_stored_look_scores_the_same(tmp_path):
    look, test = AppearanceModel.learn(features(9, 16, 0), 1.0).with_limit(3), features(2, 16, 1)
    look.save(tmp_path / "look.npz")
    assert AppearanceModel.load(tmp_path / "look.npz").scores(test) == pytest.approx(
        look.scores(test)
    )


@pytest.mark.parametrize("keep", [0, 10, 900])
def test_a_cut_file_is_named(tmp_path, keep):
    path = tmp_path / "look.npz"
    AppearanceModel.learn(features(9, 16, 0)).save(path)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"look\.npz"):
        AppearanceModel.load(path)


def test_a_change_counts_more_where_good_frames_are_steady():
    def frames(count, seed):
        data = features(count, 16, seed)
        data[:, :2] *= 0.1
        return data

    look, test = AppearanceModel.learn_by_place(frames(400, 0)), frames(1, 1).repeat(3, axis=0)
    test[1, 3] += 5
    test[2, 0] += 5
    plain, in_busy_place, in_steady_place = look.scores(test)
    assert in_busy_place < 1.1 * plain < in_steady_place / 2


def test_the_usual_distances_are_those_of_every_square():
    data = features(300, 16, 0)
    data[1::3, 2, 3] *= 6
    usual = AppearanceModel.learn_by_place(data).usual
    assert usual[2, 3] > 1.5 * np.median(usual)
