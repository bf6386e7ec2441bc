"""weld demo"""

import argparse
import os
import random
import shlex
import socket
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from weld_monitor.app.graph import (
    CONSOLE_HOST,
    CONSOLE_PORT,
    CONSOLE_SHIFTS,
    Options,
    dds_profile,
    loopback_environment,
    processes,
)
from weld_monitor.app.launcher import Runner, ros_is_available
from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import InputError

if TYPE_CHECKING:
    from weld_monitor.cli.status_board import StatusBoard

_SCENARIOS = Options().scenarios.split(",")
_PATIENCE_S = 120.0
_RECORDS = "rehearsals"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("out"), metavar="DIR")
    parser.add_argument("--offline", action="store_true", help="without ROS, even if it is there")


def run(args: argparse.Namespace) -> None:
    from rich.console import Console

    from weld_monitor.cli.console import wait_for_signal
    from weld_monitor.cli.status_board import StatusBoard
    from weld_monitor.console.address import Address
    from weld_monitor.console.server import Console as WebConsole
    from weld_monitor.records.report import write_reports

    args.output.mkdir(parents=True, exist_ok=True)
    prefix = f"demo-{datetime.now():%Y%m%d-%H%M%S}-"
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=args.output)).absolute()
    console = Console(stderr=args.json, highlight=False, markup=False)
    board = StatusBoard(console)
    console.print("Three simulated welds: a good one, one that drifts, and a burn-through.")
    live = ros_is_available() and not args.offline
    console.print(
        "The nodes run live on ROS 2, on this machine alone.\n"
        if live
        else "Without ROS 2: the same stages replay the welds offline.\n"
    )
    stays_open = sys.stdin.isatty() and sys.stdout.isatty() and not args.json
    os.environ["WELD_HOME"] = str(folder)
    address = Address(CONSOLE_HOST, _free_port())
    with ExitStack() as running:
        if live:
            console.print(f"Watch them in the console: {address.url}\n")
            with board.live:
                _live(board, folder, address.port, running)
        else:
            with board.live:
                _offline(board, folder)
        if stays_open:
            if not live:
                running.enter_context(WebConsole(folder / _RECORDS, address, CONSOLE_SHIFTS))
            notice = f"The console stays open at {address.url} until you press Ctrl-C."
            wait_for_signal(lambda: print(notice))
    report = write_reports(folder / _RECORDS)
    if args.json:
        rows = [
            {"result": weld.result, "trimmed": trimmed, "reason": weld.reason, "report": report}
            for weld, trimmed in board.welds
        ]
        print_rows(rows, as_json=True)
    else:
        print(f"To see these welds again: weld console {shlex.quote(str(folder / _RECORDS))}")
        print(f"The report:\n{report}")


def _free_port() -> int:
    """The console's usual one, unless a real cell's console has it."""
    try:
        listener = socket.create_server((CONSOLE_HOST, int(CONSOLE_PORT)))
    except OSError:
        listener = socket.create_server((CONSOLE_HOST, 0))
    with listener:
        return listener.getsockname()[1]


def _live(board: "StatusBoard", folder: Path, port: int, running: ExitStack) -> None:
    """The nodes go on until `running` ends."""
    from weld_monitor.core import topics
    from weld_monitor.core.bus import Component
    from weld_monitor.core.decisions import WeldCommand
    from weld_monitor.ros.process import Host

    latest = WeldCommand()

    def on_command(command: WeldCommand, now_s: float) -> None:
        nonlocal latest
        latest = command
        board.on_command(command, now_s)

    def is_over() -> bool:
        stopped = latest.latched and latest.weld == len(board.welds)
        done = stopped or len(board.welds) >= len(_SCENARIOS)
        if not done and (runner.poll() is not None or time.monotonic() > deadline_s):
            raise InputError(f"the nodes did not finish the welds: see {log.name}")
        return done

    os.environ.update(loopback_environment(random.randint(50, 100)))
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(dds_profile())
    os.environ["ROS_LOG_DIR"] = str(folder / "log")
    deadline_s = time.monotonic() + _PATIENCE_S
    # A namespace of its own keeps it apart even from a cell that has the same domain.
    options = Options(
        sim=True, namespace=f"demo_{os.getpid()}", console=True, console_port=str(port)
    )
    arguments = ["demo", "--ros-args", "-r", f"__ns:=/{options.namespace}"]
    log = running.enter_context((folder / "nodes.log").open("wb"))
    runner = running.enter_context(Runner(processes(options), log=log))
    with Host("demo", arguments) as host:
        watcher = Component(host.bus)
        watcher.inputs = {topics.COMMAND: on_command, topics.SUMMARY: board.on_summary}
        host.add("demo", watcher)
        host.spin(is_over)


def _offline(board: "StatusBoard", folder: Path) -> None:
    from weld_monitor.app.closed_loop import weld_under_control
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.app.replay.offline import OfflineMonitor
    from weld_monitor.app.run_settings import RunSettings
    from weld_monitor.app.wiring import SIM_PARAMETERS
    from weld_monitor.core import topics
    from weld_monitor.sim.cell import SimulatedCell
    from weld_monitor.sim.process import WeldProcess

    settings = RunSettings(RecipeBook.load("sim"), records_folder=folder / _RECORDS)
    monitor = OfflineMonitor(settings, time.time_ns())
    monitor.listen(topics.COMMAND, board.on_command)
    monitor.listen(topics.SUMMARY, board.on_summary)
    now_s = 0.0
    for seed, scenario in enumerate(_SCENARIOS, SIM_PARAMETERS["seed"][0]):
        cell = SimulatedCell(WeldProcess(scenario, seed), seed)
        now_s = max(weld_under_control(cell, monitor, now_s))
    monitor.finish()
