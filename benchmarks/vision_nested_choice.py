"""Nested cross-validation: each fold is judged by the design that the other folds chose."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations_with_replacement

import numpy as np

from weld_monitor.inference.image_model import softmax

_TEMPERATURES = np.geomspace(0.05, 20, 40)


def left_out_logits(
    fit: Callable[[np.ndarray], np.ndarray], tests: Sequence[np.ndarray], classes: int
) -> np.ndarray:
    """(folds, samples, classes): each sample's logits, with both its fold and that one left out.

    `fit` learns the samples that it is given, and returns the logits of all. `tests` are the
    samples of each fold. Two folds serve as each other's inner fold, which halves the fits.
    """
    everything = np.sort(np.concatenate(tests))
    logits = np.empty((len(tests), len(everything), classes))
    for one, other in combinations_with_replacement(range(len(tests)), 2):
        found = fit(np.setdiff1d(everything, [*tests[one], *tests[other]]))
        logits[one, tests[other]] = found[tests[other]]
        logits[other, tests[one]] = found[tests[one]]
    return logits


def nested_choice(
    designs: Mapping[str, np.ndarray], labels: np.ndarray, tests: Sequence[np.ndarray]
) -> tuple[np.ndarray, list[str]]:
    """Each sample's probabilities, and the design that was chosen for each fold.

    `designs` holds the `left_out_logits` of each.
    """
    probabilities, chosen = np.empty(next(iter(designs.values())).shape[1:]), []
    for fold, test in enumerate(tests):
        inner = _learnable(labels, [*tests[:fold], *tests[fold + 1 :]])
        logits = {name: values[fold, inner] for name, values in designs.items()}
        name, temperature = best_design(logits, labels[inner])
        probabilities[test] = softmax(designs[name][fold, test] / temperature)
        chosen.append(name)
    return probabilities, chosen


def best_design(logits: Mapping[str, np.ndarray], labels: np.ndarray) -> tuple[str, float]:
    """The name and temperature with the least Brier score: a count of errors ties too often."""
    stacked = np.stack(list(logits.values()))
    truth = np.eye(stacked.shape[-1])[labels]
    errors = [((softmax(stacked / t) - truth) ** 2).sum(axis=(1, 2)) for t in _TEMPERATURES]
    temperature, design = np.unravel_index(np.argmin(errors), np.shape(errors))
    return list(logits)[design], float(_TEMPERATURES[temperature])


def _learnable(labels: np.ndarray, tests: Sequence[np.ndarray]) -> np.ndarray:
    """The samples whose class is also in another fold. No design could name the rest."""
    everything = np.concatenate(tests)
    return np.concatenate(
        [test[np.isin(labels[test], labels[np.setdiff1d(everything, test)])] for test in tests]
    )
