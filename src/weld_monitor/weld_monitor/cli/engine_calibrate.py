"""weld engine calibrate: makes an image model's FP16 and INT8 variants. Needs no GPU."""

import argparse
import functools
from pathlib import Path

import numpy as np

from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.core.progress import progress
from weld_monitor.inference.calibration import Recall, calibrate
from weld_monitor.inference.image_model import ImageModel
from weld_monitor.inference.protocol import Engine
from weld_monitor.senses.vision.settings import WHOLE_FRAME
from weld_monitor.training.vision.examples import Examples, load_examples
from weld_monitor.training.vision.layouts import find_recordings
from weld_monitor.training.vision.options import within
from weld_monitor.training.vision.plan import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, help="an image model's folder; its variants are replaced"
    )
    parser.add_argument(
        "data", nargs="+", type=Path, help="labelled frames of every class, as for training"
    )
    parser.add_argument("--recipe", default="", help="the recipe whose regions apply")
    parser.add_argument("--region", default=WHOLE_FRAME, help="the region that the model judges")
    parser.add_argument(
        "--frames-per-run", type=within(1, 1e6), default=100, help="of each class (default 100)"
    )


def _recall(model: ImageModel, examples: Examples, engine: Engine) -> Recall:
    """By the monitor's own labels, so that a frame which turns `unknown` counts as missed."""
    model.engine = engine
    truth = np.array(examples.classes)[examples.labels]
    judgements = (model.judge([image])[0] for image in progress(examples.images, engine.name))
    labels, scores = map(np.array, zip(*((j.label, j.anomaly) for j in judgements), strict=True))
    recall = {name: float(np.mean(labels[truth == name] == name)) for name in model.classes}
    if GOOD in model.classes:
        recall["good by anomaly score"] = float(np.mean(scores[truth == GOOD] <= 1))
        recall["defects by anomaly score"] = float(np.mean(scores[truth != GOOD] > 1))
    return recall


def run(args: argparse.Namespace) -> None:
    model = ImageModel(args.model, InferenceSettings(backend="onnxruntime"))
    plan = Plan(size=(model.preprocessing.width, model.preprocessing.height))
    examples = load_examples(
        find_recordings(args.data), plan, load_recipe(args.recipe), args.region, args.frames_per_run
    )
    if odd := sorted(set(examples.classes) ^ set(model.classes)):
        raise InputError(
            f"the frames and the model do not share {', '.join(odd)}: "
            f"give frames of exactly its classes, {', '.join(model.classes)}"
        )
    frames = np.stack([model.preprocessing.prepare(image) for image in examples.images])
    rows = (
        {
            "model": model.model.card.name,
            "precision": trial.precision,
            "kept": not trial.objection,
            "frames": len(frames),
            "mean_recall": np.mean([trial.recall.get(name, np.nan) for name in model.classes]),
            "deviation": trial.deviation,
            "objection": trial.objection or None,
            "recall": trial.recall,
        }
        for trial in calibrate(model.model, frames, functools.partial(_recall, model, examples))
    )
    columns = ["model", "precision", "kept", "frames", "mean_recall", "deviation", "objection"]
    print_rows(rows, args.json, columns)
