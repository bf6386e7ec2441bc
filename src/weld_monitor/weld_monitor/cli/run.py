"""weld run"""

import argparse
import re
import shutil
import signal
import time
from contextlib import closing
from dataclasses import fields

from weld_monitor.app.graph import Options, processes, rviz_command
from weld_monitor.app.launcher import Runner, ros_is_available
from weld_monitor.app.lifeline import claim_cell
from weld_monitor.core.errors import InputError

_NAMESPACE = re.compile(r"([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for option in fields(Options):
        flag, purpose = f"--{option.name}", option.metadata["help"]
        if option.type is bool:
            switch = argparse.BooleanOptionalAction
            parser.add_argument(flag, action=switch, default=option.default, help=purpose)
        else:
            parser.add_argument(flag, default=option.default, help=purpose)
    parser.add_argument("pairs", nargs="*", metavar="NAME:=VALUE", help="as for ros2 launch")


def _options(args: argparse.Namespace) -> Options:
    values = {option.name: getattr(args, option.name) for option in fields(Options)}
    for pair in args.pairs:
        name, separator, value = pair.partition(":=")
        if not separator or name not in values:
            raise InputError(f"'{pair}' is no option: give NAME:=VALUE with {', '.join(values)}")
        if isinstance(values[name], bool) and value.lower() not in _TRUTH:
            raise InputError(f"{name} is '{value}': give true or false")
        values[name] = _TRUTH[value.lower()] if isinstance(values[name], bool) else value
    if not _NAMESPACE.fullmatch(values["namespace"].strip("/")):
        raise InputError("the namespace is no ROS name: use letters, digits and _, a letter first")
    return Options(**values)


def run(args: argparse.Namespace) -> int:
    options = _options(args)
    if not ros_is_available():
        raise InputError(
            "ROS 2 or weld_msgs is missing: run 'make setup' in a checkout and source "
            "scripts/env.sh, or use 'weld replay', which needs neither"
        )
    if options.rviz and not shutil.which("rviz2"):
        raise InputError("rviz2 is not installed: install it, or leave --rviz out")
    signalled = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: signalled.append(True))
    table = processes(options)
    with closing(claim_cell(options)), Runner(table, options.respawn) as runner:
        if options.rviz:
            runner.start_command("rviz", rviz_command(options.namespace))
        while not signalled:
            if (code := runner.poll()) is not None:
                return code
            time.sleep(0.1)
    return 0
