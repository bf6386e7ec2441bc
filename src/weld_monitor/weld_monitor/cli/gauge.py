"""weld gauge: checks the profiler against a gauge block of known size."""

import argparse
from itertools import islice
from pathlib import Path

from weld_monitor.cli import profile_options as options
from weld_monitor.cli.destinations import check_file
from weld_monitor.cli.output import print_rows
from weld_monitor.core.paths import write_atomically
from weld_monitor.senses.bead.block import check_block

_MAX_PROFILES = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_profile_arguments(parser)
    add = parser.add_argument
    add("--width", type=options.positive, required=True, metavar="MM", help="of the block")
    add("--height", type=options.positive, required=True, metavar="MM", help="of the block")
    add("-o", "--output", type=Path, help="store the calibration in this JSON file")


def run(args: argparse.Namespace) -> None:
    check_file(args.output, args.force, args.files)
    setup = options.setup_from(args, calibration="")
    scans = islice(options.scans_from(args, setup), _MAX_PROFILES)
    check = check_block([scan.profile for scan in scans], setup.bead, args.width, args.height)
    stored = check.calibration
    if args.laser or setup.bead.laser or options.holds_tables(args.files[0]):
        stored = stored.model_copy(update={"z_down": None})
    if args.output:
        write_atomically(args.output, f"{stored.model_dump_json(indent=2)}\n".encode())
    row = check._asdict()
    scales = row.pop("calibration").model_dump(exclude={"format_version"})
    print_rows([row | scales], args.json)
