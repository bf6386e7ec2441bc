"""What `weld engine build`, `check` and `bench` share."""

import argparse
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from weld_monitor.app.models import models_of
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import EngineError, InputError
from weld_monitor.core.inference_settings import Backend, InferenceSettings
from weld_monitor.core.progress import progress
from weld_monitor.inference.engine import Checked, find_gpu, open_variant
from weld_monitor.inference.model import Model, load_model, shipped_models
from weld_monitor.inference.reference import Reference
from weld_monitor.inference.tensorrt_builder import MAX_BATCH
from weld_monitor.inference.timing import Timing, time_engines
from weld_monitor.inference.variants import Variant, usable_variants
from weld_monitor.training.vision.options import within

Row = dict[str, Any]
_MOST_RUNS = 100_000


def add_model_arguments(parser: argparse.ArgumentParser, runs: int) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="shipped name or folder (default: all shipped)"
    )
    parser.add_argument("--recipe", help="take the models and inference settings of this recipe")
    parser.add_argument(
        "--batch", type=within(1, MAX_BATCH), default=1, help="samples in each call (default: 1)"
    )
    parser.add_argument(
        "--runs",
        type=within(1, _MOST_RUNS),
        default=runs,
        help=f"calls to time (default: {runs})",
    )


def add_backend_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--backend", choices=get_args(Backend), help="default: the recipe's, or auto"
    )


def chosen_models(args: argparse.Namespace) -> list[tuple[Model, InferenceSettings]]:
    book = RecipeBook.load(args.recipe or "")
    if args.recipe and not args.models:
        named = models_of(book)
        if not named:
            raise InputError(f"'{args.recipe}' uses no model: name one, or leave --recipe out")
    else:
        named = [(name, book.base.inference) for name in args.models or shipped_models()]
    return [(load_model(name), settings) for name, settings in named]


def _row(model: Model, engine: str, deviation: float, timing: Timing, baseline: Timing) -> Row:
    return {
        "model": model.card.name,
        "engine": engine,
        "passed": True,
        "deviation": deviation,
        **asdict(timing),
        "onnxruntime_ms": baseline.latency_ms,
        "speedup": baseline.latency_ms / timing.latency_ms,
        "error": None,
    }


def timed_row(model: Model, checked: Checked, threads: int, args: argparse.Namespace) -> Row:
    """The engine beside the FP32 model in ONNX Runtime."""
    original = Variant(model.folder)
    samples = Reference.read(original.reference).input
    batch = samples[np.arange(args.batch) % len(samples)]
    baseline = open_variant(original, None, args.batch, threads).engine
    timings = time_engines([checked.engine, baseline], batch, args.runs)
    return _row(model, checked.engine.name, checked.deviation, *timings)


def variant_rows(args: argparse.Namespace) -> Iterator[Row]:
    """Checks and times each variant of each chosen model, and never steps down."""
    for model, settings in progress(chosen_models(args), "Running models"):
        gpu = find_gpu(args.backend or settings.backend)
        for variant in reversed(usable_variants(model.folder)):
            try:
                checked = open_variant(variant, gpu, args.batch, settings.threads)
                yield timed_row(model, checked, settings.threads, args)
            except EngineError as error:
                name = f"{'tensorrt' if gpu else 'onnxruntime'} {variant.precision}"
                untimed = Timing(math.nan, math.nan, math.nan)
                yield _row(model, name, math.nan, untimed, untimed) | {
                    "passed": False,
                    "error": str(error),
                }


def report(rows: Iterable[Row], as_json: bool, columns: list[str]) -> int:
    """Prints the rows. The exit status is 1 if an engine failed."""
    listed = list(rows)
    failed = not all(row["passed"] for row in listed)
    error = ["error"] if failed else []
    print_rows(listed, as_json, ["model", "engine", *columns, *error])
    return 1 if failed else 0
