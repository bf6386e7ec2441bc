import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weld_monitor.core.errors import InputError
from weld_monitor.core.intervals import binomial_interval
from weld_monitor.training.evaluation.folds import folds_by_run
from weld_monitor.training.evaluation.page import write_page
from weld_monitor.training.evaluation.scores import Predictions, score, screening_scores


def noisy(classes=("good", "gap", "pore")):
    rng = np.random.default_rng(0)
    runs = np.repeat(np.arange(12), 10)
    truth = np.array([0, 0, 1, 2])[runs % 4]
    odds = np.exp(rng.integers(0, 3, (120, 3)) + 1.5 * np.eye(3)[truth])
    return Predictions(classes, truth, odds / odds.sum(axis=1, keepdims=True), runs)


def test_scores_agree_with_scikit_learn():
    metrics = pytest.importorskip("sklearn.metrics")
    p = noisy()
    scores = score(p)
    expected = {
        "accuracy": metrics.accuracy_score(p.truth, p.called),
        "balanced_accuracy": metrics.balanced_accuracy_score(p.truth, p.called),
        "f1": metrics.f1_score(p.truth, p.called, average="macro"),
        "auc": metrics.roc_auc_score(p.truth, p.probabilities, multi_class="ovr"),
    }
    for name, value in expected.items():
        assert scores[name] == pytest.approx(value)
        assert scores["intervals"][name][0] < value < scores["intervals"][name][1]
    assert scores["screening"]["at_full_recall"]["recall"] == 1


def test_unknown_is_an_error_but_no_pass():
    probabilities = np.array([[0.9, 0.1], [0.9, 0.1], [0.8, 0.2], [np.nan, np.nan]])
    unknown = np.array([False, True, False, False])
    truth = np.array([0, 1, 1, 1])
    scores = score(Predictions(["good", "gap"], truth, probabilities, list("abcd"), unknown))
    assert (scores["accuracy"], scores["unknown_rate"]) == (0.25, 0.5)
    assert (scores["accuracy_when_known"], scores["defects_called_good"]) == (0.5, 1)
    assert scores["confusion"] == [[1, 0, 0], [1, 0, 2]]


def test_copies_of_a_frame_do_not_narrow_the_interval():
    p = noisy()
    copied = Predictions(p.classes, *(v.repeat(5, 0) for v in (p.truth, p.probabilities, p.runs)))
    assert score(copied)["intervals"]["accuracy"] == pytest.approx(
        score(p)["intervals"]["accuracy"]
    )


def test_a_flawless_result_keeps_its_doubt_and_an_absent_class_has_no_score():
    truth = np.arange(6) % 2
    scores = score(Predictions(["a", "b", "c"], truth, np.eye(3)[truth], np.arange(6)))
    assert scores["intervals"]["accuracy"] == pytest.approx((0.025 ** (1 / 6), 1))
    assert scores["calibration_error"] == 0
    assert math.isnan(scores["per_class"]["c"]["sensitivity"])


def test_balanced_scores_are_those_of_equal_classes():
    defective, rejected = np.array([1, 1, 0, 0], bool), np.array([1, 1, 1, 0], bool)
    counts = [1, 1, 20, 20]
    even = screening_scores(defective, rejected)
    skewed = screening_scores(defective.repeat(counts), rejected.repeat(counts))
    for name in ("accuracy", "precision", "f1"):
        assert skewed[f"balanced_{name}"] == pytest.approx(even[name])
        assert skewed[name] < even[name]


def test_binomial_interval_matches_the_tables():
    assert binomial_interval(5, 10) == pytest.approx((0.1871, 0.8129), abs=1e-4)
    assert binomial_interval(0, 100) == pytest.approx((0, 0.0362), abs=1e-4)


@given(st.lists(st.integers(2, 6), min_size=2, max_size=4), st.integers(2, 30), st.integers(0, 9))
def test_folds_keep_runs_whole_and_every_class_in_training(runs_of_class, k, seed):
    labels = np.repeat(np.arange(len(runs_of_class)), runs_of_class).repeat(2)
    runs = np.arange(len(labels)) // 2
    folds = folds_by_run(labels, runs, k, seed)
    assert len(folds) == min(k, sum(runs_of_class))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(labels)))
    for train, test in folds:
        assert not set(runs[train]) & set(runs[test])
        assert set(labels[train]) == set(labels)


def test_a_class_with_one_run_is_named():
    with pytest.raises(InputError, match="'gap'"):
        folds_by_run(["good", "good", "gap"], [1, 2, 3])


def test_the_page_keeps_names_as_text(tmp_path):
    predictions = {"<i>m": noisy(("good", "<script>", "$\\x$"))}
    write_page(tmp_path / "p.html", "<b>", predictions, ["<u>"], {"T": [{"<s>": None}]})
    page = (tmp_path / "p.html").read_text()
    assert "&lt;script&gt;" in page
    assert not any(tag in page for tag in ("<script>", "<i>", "<b>", "<u>", "<s>", "//www"))


def test_a_few_flawless_runs_claim_no_certainty(tmp_path):
    truth = np.arange(6) % 2
    flawless = Predictions(["good", "crack"], truth, np.eye(2)[truth], np.arange(6))
    scores = score(flawless)
    assert scores["intervals"]["accuracy_when_known"] == pytest.approx((0.025 ** (1 / 6), 1))
    assert scores["intervals"]["unknown_rate"] == pytest.approx((0, 1 - 0.025 ** (1 / 6)))
    assert scores["per_class"]["crack"]["intervals"]["precision"][0] < 0.3
    assert np.isnan(scores["intervals"]["auc"]).all()
    write_page(tmp_path / "page.html", "Few runs", {"model": flawless})
    page = (tmp_path / "page.html").read_text()
    assert "54% to 100%" in page
    assert "100% to 100%" not in page
    assert "<small></small>" in page
