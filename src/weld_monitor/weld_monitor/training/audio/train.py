"""From labelled recordings to a model folder with its evaluation page."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.inference.model import Card
from weld_monitor.inference.store import save_model
from weld_monitor.senses.sound import descriptor, paper
from weld_monitor.senses.sound.model import WINDOW_PREPROCESSING
from weld_monitor.training.audio.classifiers import NETWORK
from weld_monitor.training.audio.examples import Example, Examples
from weld_monitor.training.audio.export import to_graph
from weld_monitor.training.audio.search import Search, best
from weld_monitor.training.audio.statistics import pitch_tables
from weld_monitor.training.evaluation.page import write_page
from weld_monitor.training.evaluation.scores import score

PAGE_FILE = "evaluation.html"
_FIGURES = ("samples", "runs", "accuracy", "balanced_accuracy", "auc", "unknown_rate")


def train(
    found: Iterable[Example],
    names: Sequence[str],
    folder: Path,
    card: Card,
    trials: int,
    folds: int,
) -> list[dict[str, Any]]:
    """Returns each classifier's cross-validated figures; the first row is the saved model's."""
    examples, windows = Examples.gather(found), NETWORK in names
    search = Search(examples, descriptor.ASPECTS if windows else paper.ASPECTS, trials)
    predictions = search.cross_validate(list(names), folds)
    scores = {name: score(own) for name, own in predictions.items()}
    rows = [{"classifier": name} | {key: s[key] for key in _FIGURES} for name, s in scores.items()]
    fitted = best([search.fit(name, np.arange(len(examples.labels))) for name in names])

    unit = "half-second windows" if windows else "whole recordings"
    amount = f"{len(examples.labels)} {unit} of {rows[0]['runs']} welds"
    learnt = {
        "classes": examples.classes,
        "preprocessing": WINDOW_PREPROCESSING if windows else paper.PREPROCESSING,
        "thresholds": {"distances": fitted.limits.tolist()},
        "data": f"{card.data} ({amount})".strip(),
        "scores": {
            "nested_cross_validation_by_weld": {key: rows[0][key] for key in _FIGURES},
            "training": {"classifier": fitted.name, "trials": trials, **fitted.settings},
        },
    }
    graph = to_graph(fitted)
    save_model(folder, graph.to_bytes(), card.model_copy(update=learnt), graph.reference_input())
    notes = [
        f"{'Simulated' if card.simulated else 'Recorded'} sound: {amount}.",
        f"Nested cross-validation by weld: {folds} outer folds, and in each an Optuna search of "
        f"{trials} trials on its training welds alone.",
        f"The saved classifier is '{fitted.name}', chosen the same way on all the welds.",
    ]
    title = f"Arc sound: {card.name}"
    write_page(folder / PAGE_FILE, title, predictions, notes, pitch_tables(examples))
    return rows
