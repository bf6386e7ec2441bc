"""weld status"""

import argparse

from weld_monitor.cli.output import print_rows
from weld_monitor.cli.running_cell import add_cell_options, ask

_COLUMNS = ("permit", "latched", "cause", "reason")
_ALSO_IN_JSON = ("weld", "job", "position_mm", "shadow", "rehearsal")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_cell_options(parser)


def run(args: argparse.Namespace) -> None:
    command, _ = ask(args)
    row = {name: getattr(command, name) for name in (*_COLUMNS, *_ALSO_IN_JSON)}
    row |= {"action": command.action.name.lower(), "phase": command.phase.name.lower()}
    modes = [mode for mode in ("shadow", "rehearsal") if row[mode]]
    print_rows([row], args.json, [*modes, *_COLUMNS])
