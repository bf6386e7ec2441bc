"""weld engine check: the self-check of every variant, by hand."""

import argparse

from weld_monitor.cli import engine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    engine_options.add_model_arguments(parser, runs=20)
    engine_options.add_backend_argument(parser)


def run(args: argparse.Namespace) -> int:
    columns = ["passed", "deviation", "latency_ms", "onnxruntime_ms"]
    return engine_options.report(engine_options.variant_rows(args), args.json, columns)
