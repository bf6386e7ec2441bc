"""weld teach"""

import argparse
import logging
import shutil
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.bag import Task
from weld_monitor.app.replay.batch import find_bags, replay_locally, usable_cores
from weld_monitor.app.teaching.lessons import learn
from weld_monitor.app.teaching.recipe_writer import recipe_text
from weld_monitor.app.teaching.survey import Survey
from weld_monitor.cli.bag_options import add_topic_option
from weld_monitor.cli.output import plain, print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.core.progress import progress
from weld_monitor.core.text import printable

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bags", nargs="+", type=Path, metavar="GOOD_BAG", help="or their folder")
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
    bags = find_bags(args.bags)
    surveys = [Survey(bag, start, mapped) for bag in progress(bags, "finding the welds")]
    folder.mkdir(parents=True)
    try:
        lessons = learn(surveys, start, mapped, folder)
        content = _seen_from_recipe(plain(lessons.content), folder)
        write_atomically(output, recipe_text(content, lessons.notes).encode())
    except BaseException:
        shutil.rmtree(folder)
        raise

    # The thresholds were set on welds left out; this shows what the whole recipe makes of them.
    book = RecipeBook.load(output)
    outcomes = replay_locally([Task(bag, book, mapped) for bag in bags], usable_cores())
    replayed = dict(zip(bags, progress(outcomes, "checking", len(bags)), strict=True))
    rows = []
    for index, weld in enumerate(lessons.welds):
        outcome = replayed[weld.bag]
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


def _seen_from_recipe(value: Any, folder: Path) -> Any:
    """The senses name their files from `folder`, which lies beside the recipe."""
    if isinstance(value, dict):
        return {key: _seen_from_recipe(item, folder) for key, item in value.items()}
    is_taught = isinstance(value, str) and value in {path.name for path in folder.iterdir()}
    return f"{folder.name}/{value}" if is_taught else value
