"""ROC and calibration curves, and the threshold for full recall."""

import math

import numpy as np

CALIBRATION_BINS = 10


def roc_curve(positive: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates as the threshold falls. Both kinds must be present."""
    _, level = np.unique(-scores, return_inverse=True)
    hits = np.bincount(level, positive).cumsum()
    false_alarms = np.bincount(level, ~positive).cumsum()
    return np.r_[0, false_alarms / false_alarms[-1]], np.r_[0, hits / hits[-1]]


def weighted_aucs(
    positive: np.ndarray, scores: np.ndarray, run: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The AUC for each row of `weights`, which says how often each run counts."""
    scores = np.asarray(scores)
    order = np.argsort(scores[~positive])
    negatives, negative_run = scores[~positive][order], run[~positive][order]
    positive_run = run[positive]
    below = np.searchsorted(negatives, scores[positive], "left")
    up_to = np.searchsorted(negatives, scores[positive], "right")
    areas = np.full(len(weights), math.nan)
    beaten = np.zeros(len(negatives) + 1)
    for draw, weight in enumerate(weights.astype(float)):
        np.cumsum(weight[negative_run], out=beaten[1:])
        own = weight[positive_run]
        if pairs := own.sum() * beaten[-1]:
            areas[draw] = own @ (beaten[below] + beaten[up_to]) / (2 * pairs)
    return areas


def confidence_bins(confidence: np.ndarray) -> np.ndarray:
    return np.clip((confidence * CALIBRATION_BINS).astype(int), 0, CALIBRATION_BINS - 1)


def full_recall_threshold(defective: np.ndarray, scores: np.ndarray) -> float:
    """The highest threshold that every defect reaches: reject at `score >= threshold`."""
    found = np.asarray(scores)[np.asarray(defective, bool)]
    return float(found.min()) if len(found) else math.nan
