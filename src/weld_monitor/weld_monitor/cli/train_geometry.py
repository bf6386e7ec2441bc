"""weld train geometry: fits a model of the weld's hidden section to a table of cut welds."""

import argparse
import logging
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from weld_monitor.cli.model_options import add_model_options, card_from, check_model_folder
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import save_figure
from weld_monitor.core.errors import InputError
from weld_monitor.inference.store import save_model
from weld_monitor.senses.bead.hidden import TASK

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", type=Path, help="a CSV file with a row for each cut section")
    add_model_options(parser)
    parser.add_argument("--inputs", nargs="+", metavar="NAME", help="by default, all in the table")


def run(args: argparse.Namespace) -> None:
    if not find_spec("sklearn"):
        raise InputError("this needs scikit-learn: pip install 'weld-monitor[fit]'")
    from weld_monitor.training import geometry, geometry_plots

    check_model_folder(args)
    sections = geometry.read_sections(args.table, args.inputs)
    errors = {method: geometry.held_out_errors(method, sections) for method in geometry.METHODS}
    scores, margins = [], {}
    for index, area in enumerate(sections.area_names):
        means = {method: float(error[:, index].mean()) for method, error in errors.items()}
        best = min(("ridge", "funnel"), key=means.__getitem__)
        if means[best] >= means["mean"]:
            _log.warning("%s is no better estimated than by its mean: cut more welds", area)
        margins[area] = geometry.margin(errors[best][:, index])
        by_method = {f"{method}_error": round(error, 4) for method, error in means.items()}
        scores.append(
            {"area": area, **by_method, "chosen": best, "interval": round(margins[area], 4)}
        )
    fitted = geometry.fitted_range(sections)
    card = card_from(
        args,
        TASK,
        f"{len(sections.welds)} sections of {sections.welds.max() + 1} welds",
        classes=sections.area_names,
        preprocessing=fitted.model_dump(),
        thresholds=margins,
        scores={"held_out": scores},
    )
    graph = geometry.to_onnx(geometry.fit_chosen(sections, [str(row["chosen"]) for row in scores]))
    save_model(args.output, graph, card, np.linspace(fitted.low, fitted.high, 4, dtype=np.float32))
    save_figure(args.output / "correlations.png", geometry_plots.plot_correlations(sections), 80)
    if surfaces := geometry_plots.plot_response_surfaces(sections):
        save_figure(args.output / "response_surfaces.png", surfaces, 80)
    print_rows(scores, args.json)
