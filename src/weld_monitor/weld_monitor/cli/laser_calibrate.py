"""weld laser calibrate: a camera and its laser's plane, from frames of a chessboard."""

import argparse
import logging
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.cli.destinations import add_force_option, check_file
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import PLOT_SUFFIXES, save_figure
from weld_monitor.cli.profile_options import positive
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.recordings.reading import footage
from weld_monitor.samples import Frame, Moment
from weld_monitor.sensors.camera.settings import CameraSettings
from weld_monitor.sensors.camera.stage import Camera
from weld_monitor.sensors.laser_line.boards import Board, View, find_view
from weld_monitor.sensors.laser_line.calibrate import Fit, calibrate
from weld_monitor.sensors.laser_line.camera_info import read_camera_info
from weld_monitor.sensors.laser_line.rig import MAX_LEAN_DEG

_log = logging.getLogger(__name__)
_MOST_FRAMES = 60
_COLUMNS = ("frame", "board", "corner_error_px", "line_points", "residual_mm", "left_out_mm")


def _corner_counts(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d\d?)\s*[x×X]\s*(\d\d?)", text.strip())
    if not match or min(map(int, match.groups())) < 3:
        raise argparse.ArgumentTypeError(f"{text} is not two counts from 3 to 99, such as 7x6")
    return int(match[1]), int(match[2])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("images", nargs="+", type=Path, metavar="IMAGE", help="with both the board and the line")
    add("--board", type=_corner_counts, required=True, metavar="7x6", help="its inner corners")
    add("--square", type=positive, required=True, metavar="MM", help="the side of one square")
    add("--camera-info", type=Path, metavar="FILE", help="take the camera from this YAML file")
    add("--lean", type=float, default=0.0, metavar="DEG", help="of the laser, along the seam")
    add("-o", "--output", type=Path, required=True, help="store the calibration in this JSON file")
    add("--plot", type=Path, metavar="FILE", help="draw the residuals (default: beside the output)")
    add_force_option(parser, "an output file")


def _frames(paths: Sequence[Path]) -> Iterator[tuple[str, Frame]]:
    files = {file: frames for path in paths for file, frames in footage(path).items()}
    for file, frames in files.items():
        for index, frame in enumerate(frames):
            yield f"{file} #{index}" if index else str(file), frame


def _views(paths: Sequence[Path], board: Board) -> list[View]:
    if next(islice(_frames(paths), _MOST_FRAMES, None), None):
        raise InputError(f"there are over {_MOST_FRAMES} frames: give one for each pose")
    camera = Camera(CameraSettings())
    return [
        find_view(name, camera.process(frame, Moment(0.0))[0].pixels, board)
        for name, frame in _frames(paths)
    ]


def _rms(values: Sequence[Any]) -> float | None:
    return float(np.sqrt(np.mean(np.hstack(values) ** 2))) if values else None


def _row(name: str, fit: Fit, of_views: Sequence[str]) -> dict[str, Any]:
    boards = [each for each in fit.views if each.view.name in of_views]
    lines = {each.view.name: each.line_mm for each in boards if len(each.line)}
    return {
        "frame": name,
        "board": len(boards) == len(of_views),
        "corner_error_px": _rms([each.corner_error_px for each in boards]),
        "line_points": sum(map(len, lines.values())),
        "residual_mm": _rms([fit.plane.misses_mm(line) for line in lines.values()]),
        "left_out_mm": _rms([fit.left_out[view].misses_mm(line) for view, line in lines.items()]),
    }


def run(args: argparse.Namespace) -> None:
    from weld_monitor.sensors.laser_line.plot import plot_fit

    if not 0 <= abs(args.lean) <= MAX_LEAN_DEG:
        raise InputError(f"--lean is {args.lean:g}: give up to {MAX_LEAN_DEG:g} degrees")
    plot = args.plot or args.output.parent / f"{args.output.stem}-residuals.png"
    inputs = [*args.images, *filter(None, [args.camera_info])]
    check_file(args.output, args.force, inputs)
    check_file(plot, args.force, [*inputs, args.output], PLOT_SUFFIXES)
    lens = read_camera_info(args.camera_info) if args.camera_info else None
    board = Board(args.board[0], args.board[1], args.square)
    views = _views(args.images, board)
    fit = calibrate(views, board, lens, abs(args.lean))
    write_atomically(args.output, f"{fit.rig.model_dump_json(indent=2)}\n".encode())
    save_figure(plot, plot_fit(fit))
    names = [view.name for view in views]
    rows = [*(_row(name, fit, [name]) for name in names), _row("all", fit, names)]
    print_rows(rows, args.json, _COLUMNS)
    if unused := len(views) - len(fit.left_out):
        _log.warning("%d of the %d frames lack the board or the line", unused, len(views))
