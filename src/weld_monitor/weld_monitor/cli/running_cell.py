"""Joins a running cell for one question."""

import argparse
import time
from concurrent.futures import Future

from weld_monitor.app.graph import LOCAL, NETWORKS, ros_arguments
from weld_monitor.app.launcher import ros_is_available
from weld_monitor.cli.output import libraries_print_to_stderr
from weld_monitor.core.bus import Answer
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.errors import InputError

_HEARTBEAT_TIMEOUT_S = 1.0


def add_cell_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--namespace", default="", help="the cell's ROS namespace")
    add("--network", choices=NETWORKS, default=LOCAL, help="subnet reaches another machine's")
    add("--timeout", type=float, default=5.0, metavar="S", help="how long to look for it")


@libraries_print_to_stderr()
def ask(args: argparse.Namespace, acknowledge_by: str = "") -> tuple[WeldCommand, Answer]:
    """The command, once its heartbeat has moved, and the answer to an acknowledgement."""
    if not ros_is_available():
        raise InputError(
            "ROS 2 or weld_msgs is missing: run 'make setup' and source scripts/env.sh"
        )
    if not 0 < args.timeout <= 3600:
        raise InputError(f"--timeout is {args.timeout:g}: give up to 3600 s")
    from weld_monitor.core.session import ControllerSession
    from weld_monitor.core.topics import ACKNOWLEDGE_AS_SERVICE
    from weld_monitor.ros.network import Network
    from weld_monitor.ros.process import Host

    network = Network(args.network)
    with Host("weld_cli", ["weld", "--ros-args", *ros_arguments(args.namespace, {})]) as host:
        network.confirm()
        host.bus.rehearsal = True  # so that it follows a rehearsal as well as a real cell
        session = ControllerSession(host.bus, "command line", _HEARTBEAT_TIMEOUT_S)
        host.add("weld_cli", session)
        deadline_s = time.monotonic() + args.timeout
        heard: list[WeldCommand] = []
        answers: list[Future[Answer]] = []

        def is_over() -> bool:
            if answers:
                return answers[0].done()
            command = session.command()
            is_served = not acknowledge_by or host.bus.is_served(ACKNOWLEDGE_AS_SERVICE)
            if command.cause != "heartbeat_lost" and is_served:
                heard.append(command)
                if acknowledge_by:
                    answers.append(session.acknowledge(acknowledge_by))
                return not acknowledge_by
            return time.monotonic() > deadline_s

        host.spin(is_over)
    if not heard:
        raise InputError(
            f"no monitor answered in {args.timeout:g} s: start one, or check --namespace, "
            "--network and ROS_DOMAIN_ID"
        )
    return heard[0], answers[0].result() if answers else (False, "")
