"""The --plot option of commands that draw one panel for each input."""

import argparse
import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from weld_monitor.errors import InputError
from weld_monitor.paths import write_atomically
from weld_monitor.text import printable

MOST_PANELS = 24
_FORMATS = (".png", ".svg", ".pdf")


def add_plot_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw a PNG, SVG or PDF")
    parser.add_argument("--force", action="store_true", help="replace the plot if it exists")


def check_plot_options(args: argparse.Namespace, panels: int) -> None:
    if not args.plot:
        return
    if args.plot.suffix.lower() not in _FORMATS:
        raise InputError(f"cannot write '{args.plot}': end its name in {', '.join(_FORMATS)}")
    if args.plot.exists() and not args.force:
        raise InputError(f"'{args.plot}' exists: give another --plot, or --force to replace it")
    if panels > MOST_PANELS:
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
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower())
    write_atomically(path, picture.getvalue())
