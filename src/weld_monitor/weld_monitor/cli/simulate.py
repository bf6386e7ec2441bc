"""weld simulate"""

import argparse
from pathlib import Path

from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.sim.scenarios import FAINT_DEFECTS, PART_SCENARIOS, SCENARIOS, SENSORS, TRANSFERS

SHORTEST_S, LONGEST_S = 1.0, 7200.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = (*SCENARIOS, *PART_SCENARIOS)
    parser.add_argument("scenario", choices=names, metavar="SCENARIO", help=", ".join(names))
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--files", action="store_true", help="write a weld folder of plain files, not a bag"
    )
    parser.add_argument("--seed", type=int, default=0, help="varies light, pose, noise and fault")
    parser.add_argument("--seconds", type=float, default=8.0, help="its length, before the run-out")
    parser.add_argument("--full-size", action="store_true", help="write the reference load")
    parser.add_argument("--faint", action="store_true", help="a defect that barely shows")
    parser.add_argument("--harsh", action="store_true", help="add camera shake, smoke and drift")
    parser.add_argument("--setup", type=int, default=0, help="another cell; `sim` fits only 0")
    parser.add_argument("--sensors", default=",".join(SENSORS), help="default: %(default)s")
    parser.add_argument("--waveform", choices=TRANSFERS, help="add current and voltage at 10 kHz")


def run(args: argparse.Namespace) -> None:
    from weld_monitor.sim.bag import write_bag
    from weld_monitor.sim.cell import SimulatedCell
    from weld_monitor.sim.process import SetUp
    from weld_monitor.sim.programs import process_of

    sensors = [name.strip() for name in args.sensors.lower().split(",")]
    if not set(sensors) <= set(SENSORS):
        raise InputError(f"--sensors is '{args.sensors}': choose from {', '.join(SENSORS)}")
    if args.waveform and "cell" not in sensors:
        raise InputError("the waveform comes with the cell's state: add cell to --sensors")
    if not SHORTEST_S <= args.seconds <= LONGEST_S:
        raise InputError(f"--seconds is {args.seconds:g}: give {SHORTEST_S:g} to {LONGEST_S:g}")
    if min(args.seed, args.setup) < 0:
        raise InputError("--seed or --setup is negative: give 0 or more")
    if args.faint and args.scenario not in FAINT_DEFECTS:
        raise InputError(f"{args.scenario} cannot be faint: choose from {', '.join(FAINT_DEFECTS)}")
    setup = SetUp.numbered(args.setup, args.harsh)
    process = process_of(args.scenario, args.seed, args.seconds, setup, faint=args.faint)
    cell = SimulatedCell(process, args.seed, args.full_size, sensors, args.waveform or "")
    if args.files:
        from weld_monitor.sim.files import write_files

        write_files(cell, args.output)
    else:
        write_bag(cell, args.output)
    row = {
        "bag": args.output,
        "scenario": args.scenario,
        "duration_s": process.end_s,
        "fault_onset_s": process.fault_onset_s,
    }
    print_rows([row], args.json)
