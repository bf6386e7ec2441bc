"""weld explain: each frame with its Grad-CAM overlay, beside its anomaly heat map."""

import argparse
import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from weld_monitor.cli.destinations import check_empty_folder
from weld_monitor.cli.footage import JudgedRegion, add_footage_arguments, judge_footage
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.pictures import write_picture
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.labels import snake_case
from weld_monitor.senses.vision.overlay import captioned, grad_cam, outlined, overlay
from weld_monitor.training.vision.options import within

_PANEL_WIDTH = 640
_MAX_STEM = 80


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_footage_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, help="a new or empty folder for the pictures")
    add("--class", dest="label", type=snake_case, help="explain this class, not the likeliest")
    add("--limit", type=within(1, 1e6), default=100, help="the most pictures (default 100)")


def run(args: argparse.Namespace) -> None:
    check_empty_folder(args.output)
    print_rows(_rows(args), args.json)


def _rows(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    for number, verdict in enumerate(judge_footage(args), 1):
        if number > args.limit:
            logging.getLogger(__name__).warning("stopped at %d pictures: raise --limit", args.limit)
            return
        probabilities = verdict.judgement.probabilities
        label = args.label or max(probabilities, key=probabilities.__getitem__, default=None)
        if probabilities and label not in probabilities:
            raise InputError(f"the model has no class '{label}': give {', '.join(probabilities)}")
        stem = Path(verdict.file).stem[:_MAX_STEM]
        path = args.output / f"{number:04}-{stem}-{verdict.region.name}.png"
        write_picture(path, _picture(verdict, label))
        yield {
            "file": verdict.file,
            "frame": verdict.frame,
            "label": verdict.label,
            "explained": label if probabilities else None,
            "picture": path,
        }


def _picture(verdict: JudgedRegion, label: str | None) -> np.ndarray:
    judgement, pixels = verdict.judgement, verdict.region.pixels
    scale = _PANEL_WIDTH / max(pixels.shape[:2])
    pixels = cv2.resize(pixels, [max(round(side * scale), 1) for side in pixels.shape[1::-1]])
    panels = [captioned(pixels, f"{verdict.label} {verdict.fault or judgement.doubt}")]
    if label in judgement.probabilities:
        caption = f"Grad-CAM: {label} {judgement.probabilities[label]:.0%}"
        panels.append(captioned(overlay(pixels, grad_cam(judgement, label)), caption))
    if math.isfinite(judgement.anomaly):
        caption = f"anomaly {judgement.anomaly:.2f} (limit 1)"
        panels.append(captioned(outlined(pixels, judgement), caption))
    return np.hstack(panels)
