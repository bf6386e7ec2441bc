"""Cross-validation: every example is judged by a model that never saw its fold."""

from collections.abc import Sequence

import numpy as np

from weld_monitor.core.progress import progress
from weld_monitor.training.evaluation.folds import folds_by_run
from weld_monitor.training.evaluation.scores import Predictions
from weld_monitor.training.vision.trainer import Trainer


def by_run(trainer: Trainer, k: int) -> Predictions:
    examples = trainer.examples
    return _crossed(trainer, folds_by_run(examples.labels, examples.runs, k, trainer.plan.seed))


def by_frame(trainer: Trainer) -> Predictions:
    """The split that flatters, for comparison only."""
    labels = trainer.examples.labels
    return _crossed(trainer, folds_by_run(labels, np.arange(len(labels)), 5, trainer.plan.seed))


def _crossed(trainer: Trainer, folds: Sequence[tuple[np.ndarray, np.ndarray]]) -> Predictions:
    examples = trainer.examples
    probabilities = np.empty((len(examples.labels), len(examples.classes)))
    unknown = np.empty(len(examples.labels), bool)
    for train, test in progress(folds, f"Folds of {trainer.plan.architecture}"):
        probabilities[test], unknown[test] = trainer.predict(trainer.fit(train), test)
    return Predictions(examples.classes, examples.labels, probabilities, examples.runs, unknown)
