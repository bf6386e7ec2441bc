"""weld measure: the bead in each laser profile of a table or a bag, or the seam as a whole."""

import argparse
import math
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from weld_monitor.cli import profile_options as options
from weld_monitor.cli.destinations import check_file
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.plots import PLOT_SUFFIXES
from weld_monitor.cli.profile_options import Setup
from weld_monitor.core.errors import InputError
from weld_monitor.core.travel import Travel
from weld_monitor.recordings.profiles import Scan
from weld_monitor.recordings.tables import write_csv
from weld_monitor.samples import Moment
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.settings import Joint, Level

if TYPE_CHECKING:
    from weld_monitor.senses.bead.hidden import HiddenSection

_FIELDS = [field.name for field in fields(BeadGeometry) if field.name != "header"]
_field_values = attrgetter(*_FIELDS)
_SHOWN = ("profile", "valid", "width_mm", "height_mm", "area_mm2")
_SHOWN_FOR = {
    "bead": ("offset_mm", "undercut_mm"),
    "butt": ("undercut_mm", "underfill_mm", "misalignment_mm"),
    "fillet": ("left_leg_mm", "right_leg_mm", "throat_mm", "convexity_mm", "undercut_mm"),
    "wall": ("offset_mm", "layer_height_mm"),
}
_CELL_OPTIONS = {
    "speed": "travel_speed_mm_s",
    "wire_feed": "wire_feed_m_min",
    "current": "current_a",
    "voltage": "voltage_v",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_profile_arguments(parser)
    add, positive = parser.add_argument, options.positive
    add(
        "--joint",
        type=str.lower,
        choices=get_args(Joint),
        help="by default a bead on plate",
    )
    add("--calibration", metavar="FILE", help="from 'weld gauge'")
    add("--previous-height", type=float, metavar="MM", help="of the wall, before this layer")
    add("--csv", type=Path, metavar="FILE", help="write every measure of every profile")
    add("--plot", type=Path, metavar="FILE", help="draw a profile and the seam (PNG, SVG or PDF)")
    add("--profile", type=float, metavar="N", help="the one to draw; by default a typical one")
    add = parser.add_argument_group("along the seam").add_argument
    add("--seam", action="store_true", help="print findings and ISO 5817 levels, not profiles")
    add("--speed", type=positive, metavar="MM_S", help="places profiles by their time")
    add("--step", type=positive, metavar="MM", help="places profiles this far apart")
    add("--thickness", type=positive, metavar="MM", help="of the plate")
    add("--throat", type=positive, metavar="MM", help="of the fillet on the drawing")
    add("--level", type=str.upper, choices=get_args(Level), help="list what misses it (default: C)")
    add("--limits", metavar="FILE", help="your own copy of iso5817.yaml")
    add = parser.add_argument_group("hidden section").add_argument
    add("--model", help="estimate penetration and HAZ with it, such as waam-s235")
    add("--wire-feed", type=positive, metavar="M_MIN")
    add("--current", type=positive, metavar="A")
    add("--voltage", type=positive, metavar="V")


def _scans(args: argparse.Namespace, setup: Setup) -> Iterator[Scan]:
    """With the process values of the options, and a place along the seam where one is known."""
    given = {name: getattr(args, key) for key, name in _CELL_OPTIONS.items() if getattr(args, key)}
    default_speed = setup.procedure.travel_speed_mm_s if args.recipe else 0.0
    travel = Travel(default_speed)
    for index, scan in enumerate(options.scans_from(args, setup)):
        cell, position = replace(scan.cell, **given) if given else scan.cell, scan.position_mm
        position *= setup.bead.mm_per_decoded_mm
        if args.step:
            position = index * args.step
        elif (args.speed or math.isnan(position)) and math.isfinite(scan.time_s):
            travelled = travel.position_at(Moment(scan.time_s, cell))
            if default_speed or math.isfinite(cell.travel_speed_mm_s):
                position = travelled
        yield scan._replace(position_mm=position, cell=cell)


def _hidden_section(setup: Setup) -> "HiddenSection | None":
    if not setup.bead.hidden_model:
        return None
    from weld_monitor.core.specs import Context
    from weld_monitor.senses.bead.hidden import HiddenSection

    return HiddenSection(setup.bead, Context(setup.procedure, setup.inference))


def _measure(
    args: argparse.Namespace, setup: Setup, hidden: "HiddenSection | None"
) -> Iterator[tuple[dict[str, Any], BeadGeometry]]:
    gauge = BeadGauge(setup.bead)
    for scan in _scans(args, setup):
        bead = gauge.measure(scan.profile)
        if bead.is_in_wrong_unit:
            raise InputError(f"{args.files[0]}: {bead.reason}")
        row: dict[str, Any] = {
            "profile": scan.number,
            "time": scan.time_s,
            "position_mm": scan.position_mm,
        }
        row.update(zip(_FIELDS, _field_values(bead), strict=True))
        if hidden:
            estimate = hidden.estimate(bead, scan.cell)
            row |= dict.fromkeys(hidden.names) | estimate.values | {"withheld": estimate.withheld}
        yield row, bead


def run(args: argparse.Namespace) -> None:
    check_file(args.csv, args.force, args.files)
    check_file(args.plot, args.force, args.files, PLOT_SUFFIXES)
    setup = options.setup_from(
        args,
        args.thickness,
        calibration=args.calibration,
        previous_height_mm=args.previous_height,
        throat_mm=args.throat,
        quality_level=args.level,
        limits=args.limits,
        hidden_model=args.model,
    )
    if args.joint:  # where the laser is plays no part here, so it need not suit the joint
        setup = setup._replace(bead=setup.bead.model_copy(update={"joint": args.joint}))
    if setup.bead.joint == "groove":
        from weld_monitor.cli.measure_groove import measure_grooves

        measure_grooves(args, setup, _scans(args, setup))
        return
    hidden = _hidden_section(setup)
    estimated = (*hidden.names, "withheld") if hidden else ()
    columns = (*_SHOWN, *_SHOWN_FOR[setup.bead.joint], "quality", *estimated, "reason")
    if not (args.seam or args.csv or args.plot):
        print_rows((row for row, _ in _measure(args, setup, hidden)), args.json, columns)
        return

    from weld_monitor.cli import measure_seam

    measured = list(_measure(args, setup, hidden))
    stretches, grades = measure_seam.survey(args, setup, measured)
    if args.plot:
        measure_seam.plot(args, setup, measured, stretches, _scans(args, setup))
    if args.csv:
        write_csv(args.csv, (row for row, _ in measured))
    if args.seam:
        print_rows(map(asdict, stretches), args.json)
        if not args.json:
            print()
        print_rows(map(asdict, grades), args.json)
    else:
        print_rows((row for row, _ in measured), args.json, columns)
