"""weld listen"""

import argparse
import logging
import sys
from collections.abc import Iterator
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from weld_monitor.app.one_sense import supervise
from weld_monitor.app.recipe import Recipe
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import add_plot_options, check_plot_options, write_plot
from weld_monitor.cli.sense_option import add_sense_option, recipe_with_sense, stream_of_sense
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.senses.sound.findings import Stretch, alarms, arcs_and_faults, fault_of
from weld_monitor.senses.sound.listening import Heard, listen
from weld_monitor.senses.sound.sense import MEASURES
from weld_monitor.sensors.microphone.sources import is_microphone

_COLUMNS = ("t", "arc_on", "level_db", "f0_hz", "hnr_db", "short_circuit_hz", "label")
_log = logging.getLogger(__name__)
_Panel = tuple[str, tuple[list[Heard], list[Stretch]]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("audio", nargs="+", help="a sound file, a bag, or mic or mic:NAME to listen until Ctrl-C")
    add("--model", help="a shipped model or a folder; without one, an arc's label is unknown")
    add(
        "--recipe",
        default="",
        metavar="NAME_OR_FILE",
        help="take the model, the channel, the holds and the reactions from a recipe",
    )
    add_sense_option(parser, "sound")
    add("--channel", type=int, choices=range(64), metavar="N", help="default: their mean")
    add("--topic", help="the audio topic of a bag")
    add("--findings", action="store_true", help="print the arcs, alarms and faults, not windows")
    add_plot_options(parser)


def run(args: argparse.Namespace) -> None:
    check_plot_options(args.plot, args.force, args.audio)
    live = any(map(is_microphone, args.audio))
    if live and (args.plot or args.findings):
        raise InputError("--plot and --findings need sound that ends: give a file or a bag")
    if live:
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    recipe = _recipe(args)
    panels: list[_Panel] = []
    rows = (row for source in args.audio for row in _rows(source, recipe, args, panels))
    columns = ("source", *_COLUMNS) if len(args.audio) > 1 else _COLUMNS
    print_rows(rows, args.json, None if args.findings else columns)
    if args.plot:
        from weld_monitor.senses.sound.plot import HEIGHT_INCHES, draw

        write_plot(args.plot, panels, draw, HEIGHT_INCHES)


def _recipe(args: argparse.Namespace) -> Recipe:
    recipe = recipe_with_sense(args, "sound")
    given = {key: value for key in ("model", "channel") if (value := vars(args)[key]) is not None}
    # There is no cell here to tell of the arc.
    return recipe.changed("sound", arc_from_cell=False, **given)


def _rows(
    source: str, recipe: Recipe, args: argparse.Namespace, panels: list[_Panel]
) -> Iterator[dict[str, Any]]:
    kept: list[Heard] = []
    warned = False
    stream = args.topic or (None if is_microphone(source) else stream_of_sense(args, Path(source)))
    for evidence, heard in listen(source, recipe.sound, recipe.context, stream):
        fault = fault_of(evidence)
        if fault and not warned:
            _log.warning("%s", printable(f"{source}: at {heard.end_s:g} s, {fault}"))
            warned = True
        if args.plot or args.findings:
            kept.append((evidence, heard))
        if not args.findings:
            yield {
                "source": source,
                "t": heard.end_s,
                "arc_on": heard.arc_on,
                **{name: getattr(heard, name) for name in MEASURES},
                "label": heard.label,
                "probabilities": heard.probabilities,
                "fault": fault,
            }
    found = _stretches(kept, recipe) if kept else []
    if args.findings:
        yield from ({"source": source, **asdict(stretch)} for stretch in found)
    if args.plot:
        panels.append((source, (kept, found)))


def _stretches(windows: list[Heard], recipe: Recipe) -> list[Stretch]:
    welds = supervise(recipe, "sound", ((heard.end_s, evidence) for evidence, heard in windows))
    found = [*arcs_and_faults(windows), *alarms(welds, recipe.procedure.travel_speed_mm_s)]
    return sorted(found, key=attrgetter("start_s"))
