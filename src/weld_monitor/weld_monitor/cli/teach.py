"""weld teach"""

import argparse
import logging
import shutil
from pathlib import Path

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.batch import replay_locally, usable_cores
from weld_monitor.app.replay.task import Task
from weld_monitor.app.teaching.lessons import learn
from weld_monitor.app.teaching.recipe_writer import recipe_text
from weld_monitor.cli.bag_options import add_topic_option
from weld_monitor.cli.output import plain, print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.core.progress import progress
from weld_monitor.core.text import printable
from weld_monitor.recordings.opening import find_recordings

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recordings", nargs="+", type=Path, metavar="GOOD", help="recordings, or their folder"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="RECIPE")
    parser.add_argument("--recipe", default="", help="what you know already: joint, regions, ...")
    add_topic_option(parser)


def run(args: argparse.Namespace) -> None:
    output, mapped = args.output, dict(args.topic)
    folder = output.parent / f"{output.stem}.taught"
    for path in (output, folder):
        if path.exists():
            raise InputError(f"{path} exists: give -o a new name, or remove it first")
    start = load_recipe(args.recipe).model_copy(update={"name": output.stem, "jobs": {}})
    paths = find_recordings(args.recordings)
    folder.mkdir(parents=True)
    try:
        lessons = learn(paths, start, mapped, folder)
        write_atomically(output, recipe_text(plain(lessons.content), lessons.notes).encode())
    except BaseException:
        shutil.rmtree(folder)
        raise

    # The thresholds were set on welds left out; this shows what the whole recipe makes of them.
    book = RecipeBook.load(output)
    outcomes = replay_locally([Task(path, book, mapped) for path in paths], usable_cores())
    replayed = dict(zip(paths, progress(outcomes, "checking", len(paths)), strict=True))
    rows = []
    for index, weld in enumerate(lessons.welds):
        outcome = replayed[weld.path]
        summary = next((w.summary for w in outcome.welds if w.end_s > weld.start_s), None)
        rows.append(
            {
                "weld": weld.name,
                "odd": lessons.odd_senses(index),
                "result": summary.result if summary else "not_decidable",
                "reason": summary.reason if summary else outcome.error or "no weld was found",
            }
        )
    print_rows(rows, args.json)
    for note in (*lessons.notes[""], f"wrote {output} and {folder}; keep them side by side"):
        _log.warning("%s", printable(note))
