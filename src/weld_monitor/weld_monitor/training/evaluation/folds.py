"""Cross-validation folds that never split a weld run."""

from collections.abc import Sequence

import numpy as np

from weld_monitor.core.errors import InputError


def folds_by_run(
    labels: Sequence | np.ndarray, runs: Sequence | np.ndarray, k: int = 5, seed: int = 0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """`(train, test)` indices of each fold, with each class's runs spread over the folds.

    With `k` at or above the number of runs, one run is left out at a time.
    """
    names, label = np.unique(labels, return_inverse=True)
    run_names, run = np.unique(runs, return_inverse=True)
    if k < 2 or len(run_names) < 2:
        raise InputError(
            f"cannot make {k} folds of {len(run_names)} weld runs: give at least two of each"
        )
    k = min(k, len(run_names))
    holds = np.zeros((len(run_names), len(names)))
    holds[run, label] = 1
    runs_of_class = holds.sum(axis=0)
    if runs_of_class.min() < 2:
        raise InputError(
            f"the class '{names[runs_of_class.argmin()]}' has a single weld run, so it cannot "
            "be both learnt and tested: add another run of it, or leave it out"
        )
    # Rare classes choose first, and weigh most.
    shares = holds / runs_of_class
    order = np.random.default_rng(seed).permutation(len(run_names))
    order = order[np.argsort(-shares[order].max(axis=1), kind="stable")]
    filled, sizes = np.zeros((k, len(names))), np.zeros(k)
    fold_of_run = np.empty(len(run_names), int)
    for index in order:
        fold = np.lexsort((sizes, (filled @ shares[index]).round(12)))[0]
        fold_of_run[index] = fold
        filled[fold] += shares[index]
        sizes[fold] += 1
    folds = fold_of_run[run]
    return [(np.flatnonzero(folds != f), np.flatnonzero(folds == f)) for f in np.unique(folds)]
