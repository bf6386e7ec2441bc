"""weld doctor: exits 1 if a check fails."""

import argparse
import contextlib
from collections.abc import Iterator
from dataclasses import asdict

from weld_monitor.app.graph import LOCAL, NETWORKS
from weld_monitor.cli.output import libraries_print_to_stderr, print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.doctor.diagnosis import Diagnosis
from weld_monitor.doctor.ros_install import check_network, check_ros

_MOST_SECONDS = 600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--recipe", default="", help="shipped name or file: its models and sensors")
    parser.add_argument("--namespace", default="", help="the cell's ROS namespace")
    parser.add_argument(
        "--network", choices=NETWORKS, default=LOCAL, help="as the monitor's (default: local)"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=4.0,
        help="how long to listen; 0 skips sensors (default: 4)",
    )
    parser.add_argument(
        "--heartbeat", action="store_true", help="check only that the monitor's heartbeat moves"
    )


def _heartbeat(args: argparse.Namespace) -> Diagnosis:
    if (ros := check_ros()).status != "ok":
        return ros
    from weld_monitor.ros.probe import open_probe

    with open_probe(args.namespace, args.network) as probe:
        if probe.heartbeat_moves(args.seconds):
            return Diagnosis("heartbeat", "ok", "it moves")
    remedy = "start the monitor on this ROS_DOMAIN_ID and namespace, or read its log"
    return Diagnosis("heartbeat", "fail", f"it stood still for {args.seconds:g} s", remedy)


def _everything(args: argparse.Namespace) -> Iterator[Diagnosis]:
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.doctor import cell, machine, models

    book = RecipeBook.load(args.recipe)
    yield (ros := check_ros())
    yield check_network(args.network)
    yield machine.check_shared_memory()
    yield machine.check_logout()
    yield machine.check_gpu(book.base.inference.backend)
    yield machine.check_power_mode()
    yield from machine.check_disks(book.base.records)
    yield from models.check_models(book)
    if args.seconds:
        with contextlib.ExitStack() as stack:
            probe = None
            if ros.status == "ok":
                from weld_monitor.ros.probe import open_probe

                probe = stack.enter_context(open_probe(args.namespace, args.network))
            yield from cell.check_cell(book, probe, args.seconds)


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.seconds <= _MOST_SECONDS:
        raise InputError(f"--seconds is {args.seconds}: give 0 to {_MOST_SECONDS}")
    with libraries_print_to_stderr():
        found = [_heartbeat(args)] if args.heartbeat else list(_everything(args))
    print_rows(map(asdict, found), args.json, ["check", "status", "detail"])
    if not args.json and (troubles := [each for each in found if each.remedy]):
        print("\nWhat to do:", *(printable(f"- {t.check}: {t.remedy}") for t in troubles), sep="\n")
    return int(any(each.status == "fail" for each in found))
