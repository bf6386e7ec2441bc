"""A classifier's scores, with intervals from resampling whole weld runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weld_monitor.core.evidence import GOOD
from weld_monitor.core.intervals import binomial_interval, percentile_interval, resampled_runs
from weld_monitor.training.evaluation import curves

_DRAWS = 1000
# An AUC costs a pass over the samples for each draw, so large sets get fewer draws.
_AUC_SAMPLE_DRAWS = 5_000_000
_MIN_AUC_DRAWS = 100


@dataclass(frozen=True)
class Predictions:
    """`truth` indexes `classes`; `probabilities` is (samples, classes); `runs` names each weld."""

    classes: Sequence[str]
    truth: np.ndarray
    probabilities: np.ndarray
    runs: Sequence[Any] | np.ndarray
    unknown: np.ndarray | None = None

    @property
    def called(self) -> np.ndarray:
        """The class given to each sample, or `len(classes)` for unknown."""
        unknown = ~np.isfinite(self.probabilities).all(axis=1)
        if self.unknown is not None:
            unknown |= np.asarray(self.unknown, bool)
        return np.where(unknown, len(self.classes), np.argmax(self.probabilities, axis=1))


def score(predictions: Predictions) -> dict[str, Any]:
    """Plain numbers by name, with NaN for what the samples do not define.

    `unknown` counts as an error. `intervals` holds each figure's 95% interval under its name, as
    it does in each entry of `per_class`. `confusion` has a row for each true class, and a last
    column for unknown. `screening` is good against any defect, where a class is named `good`.
    """
    classes, truth, called = list(predictions.classes), predictions.truth, predictions.called
    truth = np.asarray(truth)
    probabilities = np.nan_to_num(np.asarray(predictions.probabilities, float))
    run = np.unique(predictions.runs, return_inverse=True)[1]
    runs, size = int(run.max()) + 1, len(classes)
    draws = min(_DRAWS, max(_MIN_AUC_DRAWS, _AUC_SAMPLE_DRAWS // runs)) if runs > 1 else 0
    # Row 0 is the data as it stands, so one formula gives a figure and its bootstrap.
    weights = np.vstack([np.ones(runs), resampled_runs(runs, draws)])

    def totals(cell: np.ndarray, cells: int, values: np.ndarray | None = None) -> np.ndarray:
        by_run = np.bincount(run * cells + cell, values, runs * cells)
        return weights @ by_run.reshape(runs, cells)

    cells = totals(truth * (size + 1) + called, size * (size + 1))
    confusion = cells.reshape(-1, size, size + 1)
    samples, actual = confusion.sum(axis=(1, 2)), confusion.sum(axis=2)
    hits, claimed = np.einsum("dii->di", confusion[:, :, :size]), confusion.sum(axis=1)[:, :size]
    others = samples[:, None] - actual
    few = weights[: 1 + max(_MIN_AUC_DRAWS, _AUC_SAMPLE_DRAWS // (len(truth) * size))]
    by_class = {
        "sensitivity": _ratio(hits, actual),
        "specificity": _ratio(others - claimed + hits, others),
        "precision": _ratio(hits, claimed),
        "f1": _ratio(2 * hits, np.where(actual > 0, actual + claimed, 0)),
        "auc": np.column_stack(
            [curves.weighted_aucs(truth == c, probabilities[:, c], run, few) for c in range(size)]
        ),
    }
    confidence = probabilities.max(axis=1)
    excess = confidence - (probabilities.argmax(axis=1) == truth)
    gaps = totals(curves.confidence_bins(confidence), curves.CALIBRATION_BINS, excess)
    squared_error = ((probabilities - np.eye(size)[truth]) ** 2).sum(axis=1)
    unknown = confusion[:, :, size].sum(axis=1)
    figures = {
        "accuracy": hits.sum(axis=1) / samples,
        "balanced_accuracy": _mean(by_class["sensitivity"]),
        "f1": _mean(by_class["f1"]),
        "auc": _mean(by_class["auc"]),
        "calibration_error": np.abs(gaps).sum(axis=1) / samples,
        "brier": totals(np.zeros_like(run), 1, squared_error)[:, 0] / samples,
        "unknown_rate": unknown / samples,
        "accuracy_when_known": _ratio(hits.sum(axis=1), samples - unknown),
    }
    result = {"samples": len(truth), "runs": runs, **_summary(figures)}
    _widen_if_flawless(result, "accuracy", runs)
    _widen_if_flawless(result, "unknown_rate", runs)
    _widen_if_flawless(result, "accuracy_when_known", len(np.unique(run[called < size])))
    result["per_class"] = {}
    for c, name in enumerate(classes):
        own = _summary({figure: values[:, c] for figure, values in by_class.items()})
        own.update(samples=int(actual[0, c]), runs=len(np.unique(run[truth == c])))
        _widen_if_flawless(own, "sensitivity", own["runs"])
        _widen_if_flawless(own, "specificity", len(np.unique(run[truth != c])))
        _widen_if_flawless(own, "precision", len(np.unique(run[called == c])))
        result["per_class"][name] = own
    result["confusion"] = confusion[0].astype(int).tolist()
    result["defects_called_good"] = result["screening"] = None
    if GOOD in classes:
        good = classes.index(GOOD)
        defective = truth != good
        suspicion = np.where(called == size, 1.0, 1 - probabilities[:, good])
        threshold = curves.full_recall_threshold(defective, suspicion)
        result["defects_called_good"] = int((defective & (called == good)).sum())
        result["screening"] = {
            "as_called": screening_scores(defective, called != good),
            "full_recall_threshold": threshold,
            "at_full_recall": screening_scores(defective, suspicion >= threshold),
        }
    return result


def screening_scores(defective: np.ndarray, rejected: np.ndarray) -> dict[str, float]:
    """Accept against reject. The balanced scores are what equally many of each would give."""
    defective, rejected = np.asarray(defective, bool), np.asarray(rejected, bool)
    caught = (defective & rejected).sum()
    recall = _ratio(caught, defective.sum())
    false_alarms = _ratio((~defective & rejected).sum(), (~defective).sum())
    scores = {
        "accuracy": (defective == rejected).mean(),
        "recall": recall,
        "specificity": 1 - false_alarms,
        "precision": _ratio(caught, rejected.sum()),
        "f1": _ratio(2 * caught, defective.sum() + rejected.sum()),
        "balanced_accuracy": (recall + 1 - false_alarms) / 2,
        "balanced_precision": _ratio(recall, recall + false_alarms),
        "balanced_f1": _ratio(2 * recall, 1 + recall + false_alarms),
    }
    return {name: float(value) for name, value in scores.items()}


def _ratio(above: Any, below: Any) -> np.ndarray:
    return above / np.where(below > 0, below, math.nan)


def _mean(by_class: np.ndarray) -> np.ndarray:
    return _ratio(np.nansum(by_class, axis=1), np.isfinite(by_class).sum(axis=1))


def _summary(figures: dict[str, np.ndarray]) -> dict[str, Any]:
    return {
        **{name: float(values[0]) for name, values in figures.items()},
        "intervals": {name: percentile_interval(values[1:]) for name, values in figures.items()},
    }


def _widen_if_flawless(summary: dict[str, Any], figure: str, runs: int) -> None:
    """Resampling runs that are all right, or all wrong, would claim a certainty they lack."""
    if summary[figure] in (0, 1):
        summary["intervals"][figure] = binomial_interval(int(summary[figure]) * runs, runs)
