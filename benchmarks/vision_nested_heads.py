"""Read-outs of pooled features. Each learns `(features, labels)`, and gives the logits of `tried`.

The logits have a column for each class in `labels`. The features are standardised.
"""

from functools import partial

import numpy as np
from scipy.linalg import solve
from sklearn.linear_model import LogisticRegression

from weld_monitor.training.vision.descent import balancing
from weld_monitor.training.vision.read_out import PENALTY, ridge


def ridge_logits(features, labels, tried, penalty=PENALTY):
    return ridge(features, labels, labels.max() + 1, balancing(labels), penalty).predict(tried)


def _centres(features, labels):
    return np.stack([features[labels == label].mean(axis=0) for label in np.unique(labels)])


def shrinkage_lda(features, labels, tried, shrinkage=0.5):
    centres = _centres(features, labels)
    within = features - centres[labels]
    covariance = (1 - shrinkage) * (within.T @ within) / len(within)
    covariance[np.diag_indices_from(covariance)] += shrinkage * within.var()
    weights = solve(covariance, centres.T, assume_a="pos")
    return (tried @ weights - 0.5 * np.sum(centres.T * weights, axis=0)) / 10


def logistic(features, labels, tried):
    model = LogisticRegression(C=0.01, class_weight="balanced", tol=1e-3)
    return model.fit(features, labels).decision_function(tried)


def prototypes(features, labels, tried):
    """The cosine to each class's mean."""
    centres = _centres(features, labels)
    lengths = np.outer(np.linalg.norm(tried, axis=1), np.linalg.norm(centres, axis=1))
    return 10 * (tried @ centres.T) / lengths


HEADS = {
    "ridge": ridge_logits,
    "loose ridge": partial(ridge_logits, penalty=PENALTY / 10),
    "tight ridge": partial(ridge_logits, penalty=PENALTY * 5),
    "shrinkage LDA": shrinkage_lda,
    "logistic": logistic,
    "prototypes": prototypes,
}
