"""weld electrical"""

import argparse
import logging
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.app.log_arcs import SENSE, LogArc, judge_log
from weld_monitor.app.mapped_recording import column_choices, with_signals
from weld_monitor.app.one_sense import alone
from weld_monitor.app.recipe import Recipe
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import add_plot_options, check_plot_options, write_plot
from weld_monitor.cli.sense_option import add_sense_option, recipe_with_sense
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.description import FileSettings
from weld_monitor.recordings.file_kinds import FileKind
from weld_monitor.recordings.logs import ASSUMED_RATE_HZ, Log
from weld_monitor.recordings.weld_files import FileRecording
from weld_monitor.senses.electrical.meter import HEAT_INPUT, INSTABILITY, POWER
from weld_monitor.senses.electrical.plot import HEIGHT_INCHES, Span, draw
from weld_monitor.senses.electrical.settings import RANGES
from weld_monitor.senses.electrical.transfer import SHORT_CIRCUITS

# Logs seldom name the feed's unit, so its key claims none.
_KEYS = {name: name for name in (*RANGES, HEAT_INPUT, INSTABILITY, POWER, SHORT_CIRCUITS)}
_KEYS["wire_feed_m_min"] = "wire_feed"
# These are left out of the table, which would be too wide.
_JSON_KEYS = (
    *("short_circuit_ms", "short_circuit_regularity", "outage_percent"),
    *("pulse_hz", "peak_current_a", "base_current_a"),
)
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
    add_sense_option(parser, SENSE)
    add_plot_options(parser)


def run(args: argparse.Namespace) -> None:
    check_plot_options(args.plot, args.force, args.logs)
    for option, value, most in (("rate", args.rate, 1e6), ("speed", args.speed, 1e3)):
        if value is not None and not 0.01 <= value <= most:
            raise InputError(f"--{option} is {value:g}: give 0.01 to {most:g}")
    recipe = _recipe(args)
    panels, rows, untimed = [], [], False
    for path in args.logs:
        recording = _open(args, recipe, path)
        (log,) = recording.logs
        arcs = judge_log(with_signals(recipe.cell, recording), log, recipe)
        rows += [{"source": path, **row} for row in _rows(log, arcs)]
        if not arcs:
            _log.warning("%s", printable(f"{path}: {_why_no_arc(log)}"))
        untimed |= not log.timed
        if args.plot:
            burning = [Span("arc", *log.times_s[[arc.first, arc.last]]) for arc in arcs]
            panels.append((str(path), (log, burning, [f for arc in arcs for f in arc.findings])))
    if untimed:
        _log.warning("no time column: taking %g rows a second; set it with --rate", ASSUMED_RATE_HZ)
    print_rows(rows, args.json, _COLUMNS)
    if args.plot:
        write_plot(args.plot, panels, draw, HEIGHT_INCHES)


def _open(args: argparse.Namespace, recipe: Recipe, path: Path) -> FileRecording:
    units = {"time": args.time_unit, "current": args.current_unit, "voltage": args.voltage_unit}
    settings = FileSettings().model_copy(update={"rate_hz": args.rate, "units": units})
    return FileRecording(path, {path: FileKind.LOG}, {path: settings}, column_choices(recipe.cell))


def _recipe(args: argparse.Namespace) -> Recipe:
    recipe = alone(recipe_with_sense(args, SENSE), SENSE)
    if args.speed:
        recipe = recipe.changed("procedure", travel_speed_mm_s=args.speed)
    return _taught(recipe, args) if args.good else recipe


def _taught(start: Recipe, args: argparse.Namespace) -> Recipe:
    from weld_monitor.app.teaching.learn import learn  # slow to import

    with tempfile.TemporaryDirectory() as folder:
        lessons = learn(
            args.good,
            start,
            {},
            Path(folder),
            lambda path: with_signals(start.cell, _open(args, start, path)),
        )
    for index, weld in enumerate(lessons.welds):
        if lessons.odd_senses(index):
            _log.warning("%s", printable(f"{weld.name}: unlike the other good welds, so left out"))
    return Recipe.model_validate(lessons.content)


def _why_no_arc(log: Log) -> str:
    highest = [
        f"{np.fmax.reduce(np.abs(log.readings[name])):.4g} {unit}"
        for name, unit in (("current_a", "A"), ("voltage_v", "V"))
        if name in log.readings
    ]
    return (
        f"no arc in {log.times_s[-1]:.4g} s of readings up to {' and '.join(highest) or 'none'}; "
        "held values count as none, and --time-unit, --current-unit and --voltage-unit set units"
    )


def _rows(log: Log, arcs: list[LogArc]) -> Iterator[dict[str, Any]]:
    if not arcs:
        yield dict.fromkeys(_COLUMNS[1:] + _JSON_KEYS) | {
            "result": "no_arc",
            "findings": [],
            "reason": _why_no_arc(log),
        }
    for arc in arcs:
        yield {
            "first_row": arc.first + 1,
            "last_row": arc.last + 1,
            "start_s": log.times_s[arc.first] if log.timed else math.nan,
            "end_s": log.times_s[arc.last] if log.timed else math.nan,
            **{key: arc.measures.get(name) for name, key in _KEYS.items()},
            **{key: arc.measures.get(key) for key in _JSON_KEYS},
            "result": arc.summary.result,
            "findings": sorted({finding.name for finding in arc.findings}),
            "reason": arc.summary.reason,
        }
