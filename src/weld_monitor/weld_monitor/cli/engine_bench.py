"""weld engine bench: the latency and CPU time of every variant."""

import argparse

from weld_monitor.cli import engine_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    engine_options.add_model_arguments(parser, runs=200)
    engine_options.add_backend_argument(parser)


def run(args: argparse.Namespace) -> int:
    columns = ["latency_ms", "p99_ms", "cpu_ms", "onnxruntime_ms", "speedup"]
    return engine_options.report(engine_options.variant_rows(args), args.json, columns)
