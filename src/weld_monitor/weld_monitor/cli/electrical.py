"""weld electrical"""

import argparse
import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import add_plot_options, check_plot_options, write_plot
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Status
from weld_monitor.core.text import printable
from weld_monitor.recordings.logs import ASSUMED_RATE_HZ, Log, read_log
from weld_monitor.senses.electrical.meter import HEAT_INPUT, INSTABILITY
from weld_monitor.senses.electrical.phases import Phase, find_phases
from weld_monitor.senses.electrical.settings import RANGES
from weld_monitor.senses.electrical.teacher import ElectricalTeacher

# Logs seldom name the feed's unit, so its key claims none.
_KEYS = {name: name for name in (*RANGES, HEAT_INPUT, INSTABILITY)} | {
    "wire_feed_m_min": "wire_feed"
}
_COLUMNS = (
    "source",
    "first_row",
    "last_row",
    "start_s",
    "end_s",
    *_KEYS.values(),
    "result",
    "findings",
)
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "logs", nargs="+", type=Path, metavar="CSV", help="with current or voltage; or .xlsx, .tdms"
    )
    add("--recipe", default="", metavar="NAME_OR_FILE", help="whose limits and procedure apply")
    add("--good", nargs="+", type=Path, default=[], metavar="CSV", help="learn limits from these")
    add("--rate", type=float, metavar="HZ", help="rows a second, for logs without times")
    add("--speed", type=float, metavar="MM_S", help="travel speed, for logs without one")
    for name, example in (("time", "ms"), ("current", "kA"), ("voltage", "dV")):
        add(f"--{name}-unit", default="", metavar="UNIT", help=f"of the logs, such as {example}")
    add_plot_options(parser)


def run(args: argparse.Namespace) -> None:
    check_plot_options(args.plot, args.force, args.logs)
    for option, value, most in (("rate", args.rate, 1e6), ("speed", args.speed, 1e3)):
        if value is not None and not 0.01 <= value <= most:
            raise InputError(f"--{option} is {value:g}: give 0.01 to {most:g}")
    recipe = _recipe(args)
    panels, rows, untimed = [], [], False
    for path in args.logs:
        log = _read(path, args)
        phases = find_phases(log, recipe.electrical, recipe.context)
        rows += [{"source": path, **row} for row in _rows(log, phases)]
        untimed |= not log.timed
        if args.plot:
            panels.append((str(path), (log, phases)))
    if untimed:
        _log.warning("no time column: taking %g rows a second; set it with --rate", ASSUMED_RATE_HZ)
    print_rows(rows, args.json, _COLUMNS)
    if args.plot:
        from weld_monitor.senses.electrical.plot import HEIGHT_INCHES, draw

        write_plot(args.plot, panels, draw, HEIGHT_INCHES)


def _read(path: Path, args: argparse.Namespace) -> Log:
    units = {
        "time_s": args.time_unit,
        "current_a": args.current_unit,
        "voltage_v": args.voltage_unit,
    }
    return read_log(path, args.rate, units=units)


def _recipe(args: argparse.Namespace) -> Recipe:
    recipe = load_recipe(args.recipe)
    if args.speed:
        procedure = recipe.procedure.model_copy(update={"travel_speed_mm_s": args.speed})
        recipe = recipe.model_copy(update={"procedure": procedure})
    return _taught(recipe, args) if args.good else recipe


def _taught(recipe: Recipe, args: argparse.Namespace) -> Recipe:
    teacher = ElectricalTeacher(recipe.electrical, recipe.context)
    sources: list[Path] = []
    for path in args.good:
        log = _read(path, args)
        for phase in find_phases(log, recipe.electrical, recipe.context):
            for cell, moment in log.samples(phase.main_rows):
                teacher.study(len(sources), cell, moment)
            sources.append(path)
    taught = teacher.conclude(Path())
    if "enabled" in taught.settings:
        raise InputError("the --good logs hold fewer than two arcs: give two, or better five")
    for path, oddness in zip(sources, taught.oddness, strict=False):
        if oddness > 1:
            _log.warning("%s", printable(f"{path}: unlike the other good welds, so left out"))
    return recipe.model_copy(
        update={"electrical": recipe.electrical.model_copy(update=taught.settings)}
    )


def _rows(log: Log, phases: list[Phase]) -> Iterator[dict[str, Any]]:
    if not phases:
        yield dict.fromkeys(_COLUMNS[1:]) | {"result": "no_arc", "findings": []}
    for phase in phases:
        measures = phase.measures()
        defects = sorted({defect for defect, *_ in phase.findings()})
        judged = sum(e.status == Status.OK and bool(e.defects) for _, e in phase.evidence)
        decided = judged > 0.9 * len(phase.evidence)
        yield {
            "first_row": phase.first + 1,
            "last_row": phase.last + 1,
            "start_s": log.times_s[phase.first] if log.timed else math.nan,
            "end_s": log.times_s[phase.last] if log.timed else math.nan,
            **{key: measures.get(name) for name, key in _KEYS.items()},
            "result": "not_ok" if defects else "ok" if decided else "not_decidable",
            "findings": defects,
        }
