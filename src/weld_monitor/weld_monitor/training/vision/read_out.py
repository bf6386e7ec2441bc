"""The linear read-out of frozen features, and the calibration of any classifier."""

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from sklearn.linear_model import Ridge

from weld_monitor.inference.image_model import softmax
from weld_monitor.training.vision.descent import balancing
from weld_monitor.training.vision.networks import Head

# Frames of a run are near copies, so more of them must not loosen the fit: the penalty is on the
# mean loss. It is set for about a thousand features.
PENALTY = 2e-3
_LOGITS_PER_UNIT = 10.0
_TEMPERATURES = (0.7, 10.0)


def standardising(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What to subtract from each feature, and then to multiply it by."""
    spread = features.std(axis=0)
    return features.mean(axis=0), 1 / (spread + 0.1 * spread.mean() + 1e-6)


def ridge(
    features: np.ndarray,
    labels: np.ndarray,
    classes: int,
    weights: np.ndarray,
    penalty: float = PENALTY,
) -> Ridge:
    targets = _LOGITS_PER_UNIT * np.eye(classes, dtype=np.float32)[labels]
    return Ridge(penalty * features.size).fit(features, targets, weights)


def fit_read_out(head: Head, features: np.ndarray, labels: np.ndarray, balanced: bool) -> None:
    """Ridge regression on pooled features: with few runs it holds up better than descent."""
    weights = balancing(labels) if balanced else np.ones(len(labels))
    centre, scale = standardising(features)
    fitted = ridge((features - centre) * scale, labels, head.linear.out_features, weights)
    with torch.no_grad():
        head.centre[:], head.scale[:] = torch.from_numpy(centre), torch.from_numpy(scale)
        head.linear.weight[:] = torch.from_numpy(fitted.coef_)
        head.linear.bias[:] = torch.from_numpy(fitted.intercept_)


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """What to divide logits by, so that probabilities come true on runs that were left out."""
    weights, rows = balancing(labels), np.arange(len(labels))

    def loss(temperature: float) -> float:
        return -float(weights @ np.log(softmax(logits / temperature)[rows, labels] + 1e-9))

    return float(minimize_scalar(loss, bounds=_TEMPERATURES, method="bounded").x)
