"""weld engine build: builds now what the monitor would otherwise build at its first start."""

import argparse
from collections.abc import Iterator

from weld_monitor.cli import engine_options
from weld_monitor.core.inference_settings import PRECISIONS
from weld_monitor.inference.engine import open_checked


def add_arguments(parser: argparse.ArgumentParser) -> None:
    engine_options.add_model_arguments(parser, runs=20)
    parser.add_argument("--precision", choices=PRECISIONS, help="default: the recipe's, or fp16")
    parser.add_argument("--force", action="store_true", help="build again what is in the cache")


def _rows(args: argparse.Namespace) -> Iterator[engine_options.Row]:
    for model, settings in engine_options.chosen_models(args):
        changes = {"backend": "tensorrt", "precision": args.precision or settings.precision}
        checked = open_checked(model, settings.model_copy(update=changes), args.batch, args.force)
        yield engine_options.timed_row(model, checked, settings.threads, args)


def run(args: argparse.Namespace) -> int:
    columns = ["deviation", "latency_ms", "onnxruntime_ms"]
    return engine_options.report(_rows(args), args.json, columns)
