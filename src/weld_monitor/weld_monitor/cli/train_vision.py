"""weld train vision: labelled frames in, a model folder out."""

import argparse
from dataclasses import asdict
from pathlib import Path

import numpy as np

from weld_monitor.cli.output import plain, print_rows
from weld_monitor.errors import InputError
from weld_monitor.evaluation.scores import Predictions, score
from weld_monitor.inference.model import CARD_FILE, GRAPH_FILE, Card
from weld_monitor.training.vision import options
from weld_monitor.training.vision.plan import HYBRID
from weld_monitor.vision.image_model import TASK

_FIGURES = ("samples", "runs", "accuracy", "balanced_accuracy", "auc", "defects_called_good")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, help="the model's folder")
    add("--force", action="store_true", help="replace a model that is there")
    add("--architecture", default=HYBRID, help=options.ARCHITECTURE_HELP)
    options.add_options(parser)
    add = parser.add_argument_group("card").add_argument
    add("--simulated", action="store_true", help="the frames are simulated")
    add("--about", default="", help="what the data is")
    add("--credit", default="", help="who recorded and labelled it")
    add("--licence", default="", help="the model's licence")


def run(args: argparse.Namespace) -> None:
    folder: Path = args.output
    if folder.is_file():
        raise InputError(f"'{folder}' is a file: give a folder for the model")
    if any((folder / name).exists() for name in (CARD_FILE, GRAPH_FILE)) and not args.force:
        raise InputError(f"'{folder}' holds a model: give another folder, or --force")
    plan = options.plan_from(args, args.architecture)
    examples = options.examples_from(args, plan)
    options.check_trainable(plan)
    from weld_monitor.training.vision.export import write_model
    from weld_monitor.training.vision.trainer import Trainer

    trainer, everything = Trainer(examples, plan), np.arange(len(examples.labels))
    trained = trainer.fit(everything)
    held = trained.validated
    truth, runs = examples.labels[held], examples.runs[held]
    scores = score(Predictions(examples.classes, truth, trained.probabilities, runs))
    figures = {name: scores[name] for name in _FIGURES}
    amount = f"{len(everything)} images of {len(set(examples.runs))} runs; region: {args.region}"
    card = Card(
        name=folder.resolve().name,
        task=TASK,
        classes=examples.classes,
        preprocessing=examples.preprocessing.model_dump(),
        thresholds=trained.thresholds.model_dump(),
        simulated=args.simulated,
        data=f"{args.about} ({amount})" if args.about else amount,
        credit=args.credit,
        licence=args.licence,
        scores=plain({"likeliest_class_on_validation_runs": figures, "training": asdict(plan)}),
    )
    sample = trainer.pixels(everything[[0, -1]]).numpy()
    good_look = trainer.good_look(trained.network.backbone, everything)
    write_model(folder, trained, good_look, card, sample)
    print_rows([{"model": folder, "classes": examples.classes, **figures}], args.json)
