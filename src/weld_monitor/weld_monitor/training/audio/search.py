"""Nested cross-validation by weld: Optuna chooses settings without ever seeing the test fold."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score

from weld_monitor.core.progress import progress
from weld_monitor.senses.sound.novelty import Aspects, Gaussians
from weld_monitor.training.audio import classifiers
from weld_monitor.training.audio.examples import LEAST_WELDS, Examples
from weld_monitor.training.evaluation.folds import folds_by_run
from weld_monitor.training.evaluation.scores import Predictions

_INNER_FOLDS = 3


@dataclass(frozen=True)
class Fitted:
    name: str
    settings: dict[str, Any]
    pipeline: Any
    inner_score: float
    gaussians: Gaussians
    limits: np.ndarray

    def unknown(self, descriptions: np.ndarray) -> np.ndarray:
        return self.gaussians.scores(descriptions, self.limits) > 1


@dataclass(frozen=True)
class Search:
    """`trials` of 0 keeps the defaults."""

    examples: Examples
    aspects: Aspects
    trials: int
    seed: int = 0

    def fit(self, name: str, rows: np.ndarray) -> Fitted:
        labels, runs = self.examples.labels[rows], self.examples.runs[rows]
        folds = [(rows[a], rows[b]) for a, b in folds_by_run(labels, runs, _INNER_FOLDS, self.seed)]
        scarcest = min(len(set(runs[labels == label])) for label in set(labels))
        trials = self.trials if scarcest >= LEAST_WELDS else 0  # too few welds to tune on
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # passes are limited on purpose
            settings, score = self._tune(name, folds, trials)
            pipeline = classifiers.fit(name, settings, *self.examples.to_learn(rows))
        limits = self.aspects.limits(np.vstack([self._left_out(*fold) for fold in folds]))
        return Fitted(name, settings, pipeline, score, self._gaussians(rows), limits)

    def cross_validate(self, names: list[str], folds: int) -> dict[str, Predictions]:
        """Each classifier's, and under `chosen` those of the best by each fold's inner score."""
        examples, count = self.examples, len(self.examples.labels)
        shown = ["chosen", *names] if len(names) > 1 else names
        probabilities = {name: np.zeros((count, len(examples.classes))) for name in shown}
        unknown = np.zeros(count, bool)
        splits = folds_by_run(examples.labels, examples.runs, folds, self.seed)
        for train, test in progress(splits, "cross-validating"):
            fitted = {name: self.fit(name, train) for name in names}
            fitted["chosen"] = best(list(fitted.values()))
            unknown[test] = fitted["chosen"].unknown(examples.clean[test])
            for name in shown:
                probabilities[name][test] = fitted[name].pipeline.predict_proba(
                    examples.clean[test]
                )
        return {
            name: Predictions(examples.classes, examples.labels, own, examples.runs, unknown)
            for name, own in probabilities.items()
        }

    def _tune(
        self, name: str, folds: list[tuple[np.ndarray, np.ndarray]], trials: int
    ) -> tuple[dict[str, Any], float]:
        def score(settings: dict[str, Any]) -> float:
            called = [
                classifiers.fit(
                    name, settings, *self.examples.to_learn(train), calibrated=False
                ).predict(self.examples.clean[test])
                for train, test in folds
            ]
            truth = np.concatenate([self.examples.labels[test] for _, test in folds])
            return balanced_accuracy_score(truth, np.concatenate(called))

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(seed=self.seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        space = classifiers.search_space(name)
        tried: list[tuple[dict[str, Any], float]] = [({}, score({}))]
        for _ in range(trials if space else 0):
            trial = study.ask(space)
            tried.append((trial.params, score(trial.params)))
            study.tell(trial, tried[-1][1])
        return max(tried, key=lambda pair: pair[1])

    def _gaussians(self, rows: np.ndarray) -> Gaussians:
        descriptions, labels = self.examples.to_learn(rows)
        classes = range(len(self.examples.classes))
        return Gaussians([descriptions[labels == label] for label in classes], self.aspects)

    def _left_out(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        descriptions, labels = self.examples.to_learn(test)
        return self._gaussians(train).distances(descriptions)[np.arange(len(labels)), labels]


def best(candidates: list[Fitted]) -> Fitted:
    return max(candidates, key=lambda fitted: fitted.inner_score)
