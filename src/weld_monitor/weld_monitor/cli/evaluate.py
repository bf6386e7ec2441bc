"""weld evaluate: cross-validates architectures by weld run, and writes one HTML page."""

import argparse
from pathlib import Path
from typing import Any

from weld_monitor.cli.destinations import add_force_option, check_file
from weld_monitor.cli.output import print_rows
from weld_monitor.training.evaluation.page import write_page
from weld_monitor.training.evaluation.scores import Predictions, score
from weld_monitor.training.vision import options
from weld_monitor.training.vision.plan import HYBRID

_COLUMNS = {
    "model": "Model",
    "forced_accuracy": "Likeliest class right",
    "accuracy": "Right, unknown as wrong",
    "accuracy_when_known": "Right when known",
    "unknown_rate": "Unknown",
    "defects_called_good": "Defects called good",
    "random_split_accuracy": "Frames split at random (inflated)",
}
_NOTES = [
    "Whole weld runs are left out. Early stopping, calibration and the limits behind unknown are "
    "set inside each fold, without its test runs."
]
_RANDOM_NOTE = (
    "Frames of a run are near copies, so a split at random tests on what was learnt. That figure "
    "is the likeliest class in five folds, and says nothing of the next weld."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, help="the HTML page to write")
    add_force_option(parser, "a page")
    add("--architecture", action="append", help=f"{options.ARCHITECTURE_HELP}; repeat to compare")
    add("--folds", type=options.within(2, 1e4), default=5, help="at most one a run (default 5)")
    add("--random-split", action="store_true", help="also show how a split by frame misleads")
    add("--simulated", action="store_true", help="say on the page that the frames are simulated")
    options.add_options(parser)


def run(args: argparse.Namespace) -> None:
    check_file(args.output, args.force)
    plans = [options.plan_from(args, name) for name in dict.fromkeys(args.architecture or [HYBRID])]
    examples = options.examples_from(args, plans[0])
    options.check_trainable(*plans)
    from weld_monitor.training.vision.crossing import by_frame, by_run
    from weld_monitor.training.vision.trainer import Trainer

    results, rows = {}, []
    for plan in plans:
        trainer = Trainer(examples if plan is plans[0] else options.examples_from(args, plan), plan)
        name = f"{plan.architecture} ({plan.weights})"
        results[name] = by_run(trainer, args.folds)
        rows.append({"model": name, "forced_accuracy": _likeliest_right(results[name])})
        rows[-1] |= score(results[name])
        if args.random_split:
            rows[-1]["random_split_accuracy"] = _likeliest_right(by_frame(trainer))
    columns = [key for key in _COLUMNS if key in rows[0]]
    print_rows(rows, args.json, columns)
    if args.output:
        table: list[dict[str, Any]] = [{_COLUMNS[key]: row[key] for key in columns} for row in rows]
        title = f"Classifiers of {'simulated weld' if args.simulated else 'weld'} frames"
        notes = [*_NOTES, _RANDOM_NOTE] if args.random_split else _NOTES
        write_page(args.output, title, results, notes, {"With and without unknown": table})


def _likeliest_right(predictions: Predictions) -> float:
    return float((predictions.probabilities.argmax(axis=1) == predictions.truth).mean())
