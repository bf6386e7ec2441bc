"""The nested estimate in the card of tig-ss304 rests on this choice of a design."""

import runpy
from pathlib import Path

import numpy as np

from weld_monitor.training.evaluation.folds import folds_by_run

CHOICE = runpy.run_path(str(Path(__file__).parents[5] / "benchmarks" / "vision_nested_choice.py"))
left_out_logits, nested_choice = CHOICE["left_out_logits"], CHOICE["nested_choice"]
RUNS = np.arange(60) // 2
LABELS = RUNS % 2
TESTS = [test for _, test in folds_by_run(LABELS, RUNS, 5)]


def guesses(count):
    rng = np.random.default_rng(0)
    return {
        f"guess {number}": left_out_logits(lambda _, own=own: own, TESTS, 2)
        for number, own in enumerate(rng.normal(size=(count, 60, 2)))
    }


def test_a_logit_comes_from_a_fit_without_its_own_fold_or_the_outer_one():
    # Each sample's logits tell which samples the fit saw.
    seen = left_out_logits(lambda train: np.tile(np.isin(range(60), train), (60, 1)), TESTS, 60)
    for fold, outer in enumerate(TESTS):
        for inner in TESTS:
            assert (seen[fold, inner] == ~np.isin(range(60), [*outer, *inner])).all()


def test_the_design_that_knows_is_chosen():
    knowing = left_out_logits(lambda _: np.eye(2)[LABELS], TESTS, 2)
    probabilities, chosen = nested_choice(guesses(20) | {"knowing": knowing}, LABELS, TESTS)
    assert chosen == ["knowing"] * 5
    assert probabilities[range(60), LABELS].min() > 0.99


def test_a_folds_own_labels_have_no_say_in_how_it_is_judged():
    designs, swapped = guesses(200), LABELS.copy()
    swapped[TESTS[0]] = 1 - LABELS[TESTS[0]]
    first, first_chosen = nested_choice(designs, LABELS, TESTS)
    second, second_chosen = nested_choice(designs, swapped, TESTS)
    assert np.array_equal(first[TESTS[0]], second[TESTS[0]])
    assert first_chosen[1:] != second_chosen[1:]
