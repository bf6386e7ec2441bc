"""weld teach"""

import argparse
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from weld_monitor.app.teaching.teach import Account, CheckedWeld, Request, teach
from weld_monitor.cli.bag_options import add_topic_option
from weld_monitor.cli.output import print_rows
from weld_monitor.core.progress import progress_bar
from weld_monitor.core.text import printable

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recordings", nargs="+", type=Path, metavar="GOOD", help="recordings, or their folder")
    add("-o", "--output", type=Path, required=True, metavar="RECIPE")
    add("--recipe", default="", help="what you know already: joint, regions, ...")
    add(
        "--bad",
        nargs="+",
        action="extend",
        type=Path,
        default=[],
        metavar="RECORDING",
        help="known bad welds to try the recipe on; nothing is learnt from them",
    )
    add("--keep-all", action="store_true", help="learn also the welds that are unlike the others")
    add_topic_option(parser)


def run(args: argparse.Namespace) -> None:
    request = Request(
        args.recordings, args.output, args.recipe, args.bad, args.keep_all, dict(args.topic)
    )
    with progress_bar() as on_progress:
        account = teach(request, on_progress)
    _print(account, args.json)
    wrote = f"wrote {request.output} and {request.folder}; keep them side by side"
    for note in (*account.notes, wrote):
        _log.warning("%s", printable(note))


def _print(account: Account, as_json: bool) -> None:
    detects = [
        {"sense": sense, **asdict(sensitivity)}
        for sense, sensitivities in account.sensitivities.items()
        for sensitivity in sensitivities
    ]
    rows = [_row(weld, "good") for weld in account.good] + [_row(w, "bad") for w in account.bad]
    if as_json:
        # Each line is a weld, so each carries what holds for the whole recipe.
        print_rows(({**row, "detects": detects} for row in rows), as_json)
        return
    of_bad = ("given_as", "caught") if account.bad else ()
    print_rows(rows, as_json, ("weld", *of_bad, "odd", "result", "reason"))
    if detects:
        print()
        print_rows(({**row, "smallest": row["smallest"] or "missed"} for row in detects), as_json)


def _row(weld: CheckedWeld, given_as: str) -> dict[str, Any]:
    return {
        "weld": weld.name,
        "odd": weld.odd,
        "result": weld.result,
        "reason": weld.reason,
        "given_as": given_as,
        "caught": weld.caught,
    }
