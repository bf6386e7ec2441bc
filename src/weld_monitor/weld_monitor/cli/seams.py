"""weld seams"""

import argparse
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import MOST_PANELS, add_plot_options, check_plot_options, write_plot
from weld_monitor.core.errors import InputError
from weld_monitor.core.seams import entry_labels

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

_COLUMNS = ("seam", "welds", "length_mm", "tack_s", "gaps_mm", "along")
_ACROSS, _ROW_INCHES = 4, 2.3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recipe", metavar="NAME_OR_FILE")
    parser.add_argument("--only", default="", metavar="TEXT", help="the seams whose label holds it")
    add_plot_options(parser)


def run(args: argparse.Namespace) -> None:
    check_plot_options(args.plot, args.force, [args.recipe])
    every = list(_seams(RecipeBook.load(args.recipe)))
    seams = [seam for seam in every if args.only.casefold() in seam[0].casefold()]
    if not seams:
        raise InputError(f"no seam's label holds '{args.only}': leave --only out to list them")
    print_rows((_row(*seam) for seam in seams), args.json, _COLUMNS)
    if args.plot:
        _plot(args, [(label, recipe) for label, _, recipe in seams if recipe.along])


def _seams(book: RecipeBook) -> Iterator[tuple[str, int, Recipe]]:
    """Each with its label, its number of welds and its own recipe."""
    for job, recipe in (book.by_job or {0: book.base}).items():
        if not recipe.seams:
            yield f"job {job}" if book.by_job else "any seam", 1, recipe
        for entry, label in enumerate(entry_labels(recipe.seams), 1):
            seam = recipe.seams[entry - 1]
            if not book.by_job or seam.job in (None, job):
                yield label, seam.welds, book.of(job, entry)


def _row(label: str, welds: int, recipe: Recipe) -> dict[str, Any]:
    procedure = recipe.procedure
    return {
        "seam": label,
        "welds": welds,
        "length_mm": procedure.seam_length_mm,
        "tack_s": procedure.tack_s,
        "gaps_mm": [f"{start:g}-{end:g}" for start, end in procedure.gaps_mm],
        "along": [f"{sense}.{name}" for sense, tables in recipe.along.items() for name in tables],
    }


def _plot(args: argparse.Namespace, panels: list[tuple[str, Recipe]]) -> None:
    if not panels:
        raise InputError("the recipe has no limits along a seam: teach it, or give it `along`")
    if len(panels) > MOST_PANELS:
        raise InputError(f"one plot holds {MOST_PANELS} seams: choose some with --only")
    most = max(sum(map(len, recipe.along.values())) for _, recipe in panels)
    write_plot(args.plot, panels, _draw, _ROW_INCHES * math.ceil(most / _ACROSS))


def _draw(figure: "FigureBase", recipe: Recipe) -> None:
    tables = [(s, name, rows) for s, own in recipe.along.items() for name, rows in own.items()]
    across = min(len(tables), _ACROSS)
    for index, (sense, name, rows) in enumerate(tables, 1):
        axes = figure.add_subplot(math.ceil(len(tables) / across), across, index)
        places, *curves = np.array(rows).T
        # The first and the last row hold beyond their places.
        ends = min(places[0], 0), max(places[-1], recipe.procedure.seam_length_mm or 1)
        places = np.r_[ends[0], places, ends[1]]
        low, nominal, high = (np.pad(curve, 1, mode="edge") for curve in curves)
        axes.fill_between(places, low, high, color="tab:green", alpha=0.25, label="limits")
        axes.plot(places, nominal, color="tab:green", label="nominal")
        for gap in recipe.procedure.gaps_mm:
            axes.axvspan(*gap, color="white", alpha=0.8, zorder=3)
        axes.set(xlabel="mm along the seam", ylabel=f"{sense}.{name}")
        axes.margins(x=0, y=0.25)
        if index == 1:
            axes.legend(fontsize=8, ncols=2, loc="upper left")
