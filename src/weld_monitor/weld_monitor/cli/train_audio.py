"""weld train audio: recordings in, a model folder out."""

import argparse
import importlib.util
import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from weld_monitor.cli.model_options import add_model_options, card_from, check_model_folder
from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.progress import progress
from weld_monitor.core.text import printable
from weld_monitor.inference.model import Card
from weld_monitor.senses.sound.model import TASK
from weld_monitor.senses.sound.recording import load_recording
from weld_monitor.senses.sound.teacher import Lesson, learn, save_taught_model
from weld_monitor.training.audio.examples import Example, recording_examples, window_examples
from weld_monitor.training.audio.spans import Labelled, find_spans

Welds = dict[Path, Labelled]
_TRIALS = {"window": 4, "paper": 30}
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", nargs="+", type=Path, help="a folder of class folders, bags, or good recordings")
    add_model_options(parser)
    add(
        "--method",
        choices=("window", "anomaly", "paper"),
        help="window: names defects live (the default with labels); anomaly: learns good welds "
        "alone (the default without); paper: judges whole recordings",
    )
    add("--classifier", nargs="+", default=["svc"], help="for paper: svc, rf and so on, or all")
    add("--trials", type=int, help="of each Optuna search; default: 4 for window, 30 for paper")
    add("--folds", type=int, default=5, help="outer folds; default: %(default)s")
    add("--independent", action="store_true", help="each recording is a weld run of its own")
    add("--good", default=GOOD, metavar="CLASS", help="the class of good welds")
    add("--all-arc", action="store_true", help="take the arc as burning, even if it is not heard")
    add("--topic", help="the audio topic of bags")
    add("--channel", type=int, choices=range(64), metavar="N", help="default: their mean")


def run(args: argparse.Namespace) -> None:
    check_model_folder(args)
    if not (3 <= args.folds <= 1000 and 0 <= (args.trials or 0) <= 10_000):
        raise InputError("--folds or --trials is out of range: give 3 to 1000, and 0 to 10000")
    welds = find_spans(args.data, args.good, args.independent)
    labels = {span.label for weld in welds.values() for span in weld.spans}
    args.method = args.method or ("anomaly" if labels == {GOOD} else "window")
    card = card_from(args, TASK)
    fit = _teach if args.method == "anomaly" else _train
    print_rows([{"model": args.output, **row} for row in fit(args, welds, card)], args.json)


def _examples(args: argparse.Namespace, welds: Welds) -> Iterator[tuple[Path, list[Example]]]:
    arc_on = args.all_arc or None
    for seed, (path, weld) in progress(enumerate(welds.items()), "listening", len(welds)):
        recording, spans = load_recording(path, args.topic, args.channel), weld.spans
        if args.method == "paper":
            found = list(recording_examples(recording, spans, arc_on))
        else:
            found = list(window_examples(recording, spans, seed, arc_on))
        for label in sorted({span.label for span in spans} - {e.label for e in found}):
            _log.warning("%s", printable(f"{path}: no steady arc is heard in its '{label}' part"))
        yield path, [replace(example, run=weld.run) for example in found]


def _teach(args: argparse.Namespace, welds: Welds, card: Card) -> list[dict[str, Any]]:
    good = {
        path: replace(weld, spans=[s for s in weld.spans if s.label == GOOD])
        for path, weld in welds.items()
    }
    lessons = {
        path: Lesson(
            [e.clean for e in found],
            [e.noisy for e in found if e.noisy is not None],
            [e.texture for e in found if e.texture],
        )
        for path, found in _examples(args, {path: own for path, own in good.items() if own.spans})
    }
    learnt = learn(list(lessons.values()))
    save_taught_model(learnt, args.output, card)
    return [
        {"weld": path, "windows": len(lesson.clean), "oddness": odd, "used": odd <= 1}
        for (path, lesson), odd in zip(lessons.items(), learnt.oddness, strict=True)
    ]


def _train(args: argparse.Namespace, welds: Welds, card: Card) -> list[dict[str, Any]]:
    if not all(map(importlib.util.find_spec, ("sklearn", "optuna", "skl2onnx"))):
        raise InputError("training needs more packages: pip install 'weld-monitor[fit]'")
    from weld_monitor.training.audio.classifiers import NETWORK, PAPER_CLASSIFIERS
    from weld_monitor.training.audio.train import train

    names = list(PAPER_CLASSIFIERS if "all" in args.classifier else dict.fromkeys(args.classifier))
    if not set(names) <= set(PAPER_CLASSIFIERS):
        raise InputError(f"unknown --classifier: choose from {', '.join(PAPER_CLASSIFIERS)}, all")
    examples = (example for _, found in _examples(args, welds) for example in found)
    trials = _TRIALS[args.method] if args.trials is None else args.trials
    names = names if args.method == "paper" else [NETWORK]
    return train(examples, names, args.output, card, trials, args.folds)
