"""weld classify: a label for each frame, or for each region of each frame."""

import argparse
from typing import Any

from weld_monitor.cli.footage import JudgedRegion, add_footage_arguments, judge_footage
from weld_monitor.cli.output import print_rows

add_arguments = add_footage_arguments


def run(args: argparse.Namespace) -> None:
    region = ["region"] if args.recipe else []
    columns = ["file", "frame", *region, "label", "probability", "anomaly", "detail"]
    print_rows(map(_row, judge_footage(args)), args.json, columns)


def _row(verdict: JudgedRegion) -> dict[str, Any]:
    judgement = verdict.judgement
    return {
        "source": verdict.source,
        "file": verdict.file,
        "frame": verdict.frame,
        "region": verdict.region.name,
        "label": verdict.label,
        "probability": judgement.probabilities.get(verdict.label),
        "probabilities": judgement.probabilities,
        "anomaly": judgement.anomaly,
        "novelty": judgement.novelty,
        "detail": verdict.fault or judgement.doubt,
    }
