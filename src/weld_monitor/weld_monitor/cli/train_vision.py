"""weld train vision: labelled frames in, a model folder out."""

import argparse
from dataclasses import asdict

import numpy as np

from weld_monitor.cli.model_options import add_model_options, card_from, check_model_folder
from weld_monitor.cli.output import print_rows
from weld_monitor.core.plain import plain
from weld_monitor.inference.image_model import TASK
from weld_monitor.senses.vision.settings import WHOLE_TABLE
from weld_monitor.senses.vision.trained_regions import state_region
from weld_monitor.training.evaluation.scores import Predictions, score
from weld_monitor.training.vision import options
from weld_monitor.training.vision.plan import HYBRID

_FIGURES = ("samples", "runs", "accuracy", "balanced_accuracy", "auc", "defects_called_good")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_options(parser)
    parser.add_argument("--architecture", default=HYBRID, help=options.ARCHITECTURE_HELP)
    options.add_options(parser)


def run(args: argparse.Namespace) -> None:
    check_model_folder(args)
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
    card = card_from(
        args,
        TASK,
        amount,
        classes=examples.classes,
        preprocessing=examples.preprocessing.model_dump(),
        thresholds=trained.thresholds.model_dump(),
        scores=plain({"likeliest_class_on_validation_runs": figures, "training": asdict(plan)}),
    )
    sample = trainer.pixels(everything[[0, -1]]).numpy()
    good_look = trainer.good_look(trained.network.backbone, everything)
    write_model(args.output, trained, good_look, card, sample)
    regions = WHOLE_TABLE | options.recipe_from(args).vision.regions
    state_region(args.output, args.region, regions[args.region])
    print_rows([{"model": args.output, "classes": examples.classes, **figures}], args.json)
