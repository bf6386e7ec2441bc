"""The classifiers on offer, each with the space that Optuna searches."""

from typing import Any

import numpy as np
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

NETWORK = "network"


def _log(low: float, high: float) -> FloatDistribution:
    return FloatDistribution(low, high, log=True)


_TREE = {
    "max_depth": IntDistribution(2, 50, log=True),
    "min_samples_split": IntDistribution(2, 20, log=True),
    "min_samples_leaf": IntDistribution(1, 12, log=True),
}
_FOREST = {"n_estimators": IntDistribution(50, 450, log=True), **_TREE}
_NEIGHBOURS = {
    "n_neighbors": IntDistribution(1, 25),
    "weights": CategoricalDistribution(("uniform", "distance")),
    "metric": CategoricalDistribution(("euclidean", "manhattan")),
}
# Name: the class, its fixed settings, and the space of the others.
_KINDS: dict[str, tuple[Any, dict[str, Any], dict[str, Any]]] = {
    NETWORK: (
        MLPClassifier,
        {"hidden_layer_sizes": (48,), "learning_rate_init": 0.004, "alpha": 0.03, "max_iter": 30},
        {"alpha": _log(0.003, 1)},
    ),
    "svc": (SVC, {}, {"C": _log(0.1, 1e4), "gamma": _log(1e-5, 0.03)}),
    "lr": (LogisticRegression, {"max_iter": 500}, {"C": _log(1e-3, 100)}),
    "linear-svc": (LinearSVC, {"dual": False}, {"C": _log(1e-4, 10)}),
    "sgd": (
        SGDClassifier,
        {"penalty": "elasticnet"},
        {"alpha": _log(1e-5, 0.3), "l1_ratio": FloatDistribution(0, 1)},
    ),
    "knn": (KNeighborsClassifier, {}, _NEIGHBOURS),
    "dt": (DecisionTreeClassifier, {}, _TREE),
    "rf": (RandomForestClassifier, {}, _FOREST),
    "et": (ExtraTreesClassifier, {}, _FOREST),
    "gb": (GradientBoostingClassifier, {}, {**_FOREST, "learning_rate": _log(1e-4, 0.3)}),
    "nb": (GaussianNB, {}, {}),
}
PAPER_CLASSIFIERS = tuple(name for name in _KINDS if name != NETWORK)
_NEED_CALIBRATION = (SVC, LinearSVC, SGDClassifier)


def search_space(name: str) -> dict[str, Any]:
    return _KINDS[name][2]


def fit(
    name: str, settings: dict[str, Any], x: np.ndarray, y: np.ndarray, calibrated: bool = True
) -> Pipeline:
    """Scaling is part of the pipeline, so it sees only the training fold."""
    kind, fixed, _ = _KINDS[name]
    classifier = kind(**fixed | settings)
    if kind is KNeighborsClassifier:
        classifier.n_neighbors = min(classifier.n_neighbors, len(y))
    elif kind is not GaussianNB:
        classifier.random_state = 0
    if kind is MLPClassifier:
        # Small sets need more passes for the same number of steps.
        classifier.max_iter = max(classifier.max_iter, 300_000 // max(len(y), 200))
    if calibrated and kind in _NEED_CALIBRATION:
        folds = min(3, np.bincount(y).min())
        classifier = CalibratedClassifierCV(classifier, cv=folds, ensemble=False)
    return make_pipeline(StandardScaler(), classifier).fit(x, y)
