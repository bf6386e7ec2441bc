"""weld acknowledge"""

import argparse
import getpass
import os

from weld_monitor.cli.output import print_rows
from weld_monitor.cli.running_cell import add_cell_options, ask

_REFUSED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cell_options(parser)
    parser.add_argument("--by", metavar="NAME", help="for the record (default: your login)")


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"user {os.getuid()}"


def run(args: argparse.Namespace) -> int:
    _, (accepted, detail) = ask(args, args.by or _login())
    print_rows([{"accepted": accepted, "detail": detail}], args.json)
    return 0 if accepted else _REFUSED
