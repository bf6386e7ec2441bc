"""The options that `weld train vision` and `weld evaluate` share."""

import argparse
import importlib.util
import re
from collections.abc import Callable
from pathlib import Path

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.errors import InputError
from weld_monitor.inference.preprocessing import MAX_SIDE_PX, MIN_SIDE_PX
from weld_monitor.senses.vision.settings import WHOLE_FRAME
from weld_monitor.training.vision.examples import (
    Examples,
    load_examples,
    refuse_single_runs,
    without_runs,
)
from weld_monitor.training.vision.layouts import find_recordings
from weld_monitor.training.vision.plan import BASIC, CONTRASTS, HYBRID, IMBALANCES, WEIGHTS, Plan

ARCHITECTURE_HELP = (
    "hybrid (the default), basic, or a timm name such as resnet50, vgg16 or densenet121"
)


def within(low: float, high: float, kind: type = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"give {low:g} to {high:g}")
        return kind(text)

    return number


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d{1,5})(?:[xX×](\d{1,5}))?", text)
    sides = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not MIN_SIDE_PX <= min(sides) <= max(sides) <= MAX_SIDE_PX:
        raise argparse.ArgumentTypeError(f"give WIDTHxHEIGHT, each {MIN_SIDE_PX} to {MAX_SIDE_PX}")
    return sides


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("data").add_argument
    add("data", nargs="+", type=Path, help="class folders, a JSON index, or bags with labels.csv")
    add("--recipe", help="the recipe whose tone mapping and regions apply")
    add("--region", default=WHOLE_FRAME, help="the recipe's region to learn")
    add("--leave-out", action="append", default=[], metavar="RUN", help="a run's name or pattern")
    add("--independent", action="store_true", help="each loose image is of another part")
    add("--frames-per-run", type=within(1, 1e6), default=100, help="of each class (default 100)")
    add = parser.add_argument_group("training").add_argument
    add("--weights", choices=WEIGHTS, help="default: frozen, or scratch for basic")
    add("--contrast", choices=CONTRASTS, help="default: local for hybrid, else global")
    add("--size", type=_size, metavar="WxH", help="default: by architecture, in the frames' shape")
    add("--epochs", type=within(1, 1e4), help="at most; default: 10 if frozen, else 30")
    add("--patience", type=within(1, 1e4), help="idle epochs; default: 2 if frozen, else 10")
    add("--imbalance", choices=IMBALANCES, default=Plan.imbalance, help="default: %(default)s")
    add("--augment", type=within(0, 3, float), default=Plan.augment, help="strength; 0 is none")
    add("--no-flip", action="store_true", help="never mirror frames left to right")
    add("--views", type=within(0, 256), default=Plan.views, help="of a frame, for frozen weights")
    add("--seed", type=within(0, 2**32 - 1), default=Plan.seed)
    add = parser.add_argument_group("when a frame is unknown").add_argument
    share = within(0, 1, float)
    add("--min-probability", type=share, default=Plan.min_probability, help="of any class")
    add("--good-probability", type=share, default=Plan.good_probability, help="of the class good")


def plan_from(args: argparse.Namespace, architecture: str) -> Plan:
    if architecture == BASIC and args.weights not in (None, "scratch"):
        raise InputError("the basic CNN has no pretrained weights: leave --weights out")
    weights = args.weights or ("scratch" if architecture == BASIC else "frozen")
    epochs, patience = (Plan.epochs, Plan.patience) if weights == "frozen" else (30, 10)
    return Plan(
        architecture=architecture,
        weights=weights,
        contrast=args.contrast or ("local" if architecture == HYBRID else "global"),
        size=args.size,
        epochs=args.epochs or epochs,
        patience=args.patience or patience,
        imbalance=args.imbalance,
        augment=args.augment,
        flip=not args.no_flip,
        views=args.views,
        seed=args.seed,
        min_probability=args.min_probability,
        good_probability=args.good_probability,
    )


def recipe_from(args: argparse.Namespace) -> Recipe:
    return load_recipe(args.recipe) if args.recipe else Recipe()


def examples_from(args: argparse.Namespace, plan: Plan) -> Examples:
    recordings = find_recordings(args.data, args.independent)
    refuse_single_runs(recordings)
    recordings = without_runs(recordings, args.leave_out)
    return load_examples(recordings, plan, recipe_from(args), args.region, args.frames_per_run)


def check_trainable(*plans: Plan) -> None:
    needed = ["torch"] if all(plan.architecture == BASIC for plan in plans) else ["torch", "timm"]
    if not all(map(importlib.util.find_spec, needed)):
        raise InputError(f"this needs {' and '.join(needed)}: pip install 'weld-monitor[train]'")
    for name in (plan.architecture for plan in plans if plan.architecture not in (HYBRID, BASIC)):
        import timm

        if not timm.is_model(name):
            raise InputError(f"no architecture '{name}': give {ARCHITECTURE_HELP}")
