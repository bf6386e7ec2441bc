"""weld measure --joint groove: the open joint in each laser profile."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from weld_monitor.cli.output import print_rows
from weld_monitor.cli.profile_options import Setup
from weld_monitor.core.errors import InputError
from weld_monitor.recordings.profiles import Scan
from weld_monitor.recordings.tables import write_csv
from weld_monitor.senses.bead.geometry import WRONG_UNIT
from weld_monitor.senses.bead.groove.gauge import GrooveGauge
from weld_monitor.senses.bead.groove.geometry import GrooveGeometry

_FIELDS = [field.name for field in fields(GrooveGeometry) if field.name != "header"]
_SHOWN = (
    *("profile", "valid", "left_edge_mm", "root_mm", "right_edge_mm"),
    *("gap_mm", "depth_mm", "mismatch_mm", "area_mm2", "reason"),
)


def _rows(setup: Setup, scans: Iterable[Scan]) -> Iterator[dict[str, Any]]:
    gauge = GrooveGauge(setup.bead, setup.procedure.plate_thickness_mm)
    for scan in scans:
        groove = gauge.measure(scan.profile)
        if groove.reason.startswith(WRONG_UNIT):
            raise InputError(groove.reason)
        place = {"profile": scan.number, "time": scan.time_s, "position_mm": scan.position_mm}
        yield place | {name: getattr(groove, name) for name in _FIELDS}


def measure_grooves(args: argparse.Namespace, setup: Setup, scans: Iterable[Scan]) -> None:
    for option in ("seam", "plot", "model"):
        if getattr(args, option):
            raise InputError(f"--{option} is for welded joints: leave it out for a groove")
    rows: Iterable[dict[str, Any]] = _rows(setup, scans)
    if args.csv:
        write_csv(args.csv, rows := list(rows))
    print_rows(rows, args.json, _SHOWN)
