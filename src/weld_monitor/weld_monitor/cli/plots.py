"""The --plot option, and the writing of figures."""

import argparse
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from weld_monitor.cli.destinations import add_force_option, check_file
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.core.text import printable

MOST_PANELS = 24
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def add_plot_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw a PNG, SVG or PDF")
    add_force_option(parser, "a plot")


def check_plot_options(plot: Path | None, force: bool, inputs: Sequence[str | Path]) -> None:
    """For a plot with one panel for each input."""
    check_file(plot, force, inputs, PLOT_SUFFIXES)
    if plot and len(inputs) > MOST_PANELS:
        raise InputError(f"one plot holds {MOST_PANELS} inputs: give fewer at a time")


def write_plot(
    path: Path, panels: Sequence[tuple[str, Any]], draw: Callable[[Any, Any], None], height: float
) -> None:
    """Calls `draw(figure, content)` for each (title, content), in panels `height` inches high."""
    from matplotlib.figure import Figure

    figure = Figure((12, height * len(panels)), layout="constrained")
    parts = figure.subfigures(len(panels), squeeze=False).flat
    for part, (title, content) in zip(parts, panels, strict=True):
        part.suptitle(printable(title), parse_math=False)
        draw(part, content)
    save_figure(path, figure)


def save_figure(path: Path, figure: Any, dpi: float = 100) -> None:
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=dpi)
    write_atomically(path, picture.getvalue())
