"""weld replay"""

import argparse
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from weld_monitor.app.graph import BAD_INPUT
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay import batch
from weld_monitor.app.replay.identity import Identity, book_digest, identify
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.replay.task import Outcome, Task
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.workers import usable_cores
from weld_monitor.cli.bag_options import add_topic_option
from weld_monitor.cli.destinations import check_empty_folder
from weld_monitor.cli.output import print_rows
from weld_monitor.cli.replay_rows import (
    PART_COLUMNS,
    WELD_COLUMNS,
    part_rows,
    print_scores,
    warn_of_parts,
    weld_rows,
)
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import progress
from weld_monitor.core.text import printable
from weld_monitor.recordings.labels import (
    LABEL_FILE,
    Span,
    by_recording,
    read_spans,
    spans_about,
    spans_of,
)
from weld_monitor.recordings.opening import find_recordings

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bags", nargs="+", type=Path, metavar="RECORDING", help="or a folder of them"
    )
    parser.add_argument("--recipe", required=True, metavar="NAME_OR_FILE", help="what to judge by")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="records and reports")
    parser.add_argument("--compare", metavar="NAME_OR_FILE", help="a second recipe")
    parser.add_argument("--score", action="store_true", help="print misses and false stops instead")
    parser.add_argument("--parts", action="store_true", help="print a line for each part instead")
    parser.add_argument("--labels", type=Path, metavar="CSV", help=f"default: each {LABEL_FILE}")
    parser.add_argument("--export", type=Path, metavar="DIR", help="labelled frames and sound")
    parser.add_argument(
        "--workers", type=int, default=usable_cores(), metavar="N", help="default: one a core"
    )
    parser.add_argument("--cluster", metavar="ADDRESS", help="of a Dask scheduler")
    add_topic_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.workers < 1:
        raise InputError("--workers is below 1: give 1 or more")
    if args.output and args.output.is_file():
        raise InputError(f"'{args.output}' is a file: give -o a folder for the records")
    if args.export:
        check_empty_folder(args.export)
    books = {name: RecipeBook.load(name) for name in filter(None, (args.recipe, args.compare))}
    bags = dict(zip(found := find_recordings(args.bags), _folder_names(found), strict=True))
    if len(bags) * len(books) > 1:  # a missing model is reported once, not for each bag
        for book in books.values():
            OfflineMonitor(RunSettings(book))
    scoring = args.score or (args.labels and not args.export)
    spans, mislabelled = _spans(args, found) if scoring or args.export else ({}, set())

    failed = [bag for bag in bags if bag.resolve() in mislabelled]
    if scoring:
        bags = {bag: name for bag, name in bags.items() if bag not in failed}
    outcomes = _outcomes(args, bags, books, failed)
    if scoring:
        print_scores(outcomes, books, spans, args.json)
    else:
        rows_of, columns = (part_rows, PART_COLUMNS) if args.parts else (weld_rows, WELD_COLUMNS)
        rows = (row for item in outcomes for row in rows_of(*item))
        print_rows(rows, args.json, ("recipe", *columns) if len(books) > 1 else columns)
    if args.export:
        from weld_monitor.app.replay.export import export

        for bag in progress([bag for bag in bags if bag not in failed], "exporting"):
            labels = spans.get(bag.resolve(), ())
            export(bag, bags[bag], labels, books[args.recipe], dict(args.topic), args.export)
    if args.output and args.output.exists():
        from weld_monitor.records.report import write_reports

        _log.warning("the report: %s", write_reports(args.output))
    return BAD_INPUT if failed else 0


def _folder_names(bags: Sequence[Path]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for bag in bags:
        name = re.sub(r"[^\w-]+", "_", bag.resolve().name)[:80]
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}.{seen[name]}")
    return names


def _spans(
    args: argparse.Namespace, paths: Sequence[Path]
) -> tuple[dict[Path, list[Span]], set[Path]]:
    """The labels, and the recordings whose label file cannot be read. Those are reported here."""
    errors: dict[Path, Exception] = {}
    if args.labels:
        given = by_recording(read_spans(args.labels))
        spans = {path.resolve(): spans_about(path, given) for path in paths}
    else:
        spans = spans_of(paths, args.bags, errors.__setitem__)
    causes = Counter(map(str, errors.values()))
    if not any(spans.values()):
        unlabelled = f"none of these recordings is labelled: give --labels, or each a {LABEL_FILE}"
        raise InputError(next(iter(causes), unlabelled))
    for cause, count in causes.items():
        _log.error("%s", printable(f"{cause}; {count} of {len(paths)} recordings left out"))
    return spans, set(errors)


def _identities(
    args: argparse.Namespace, pairs: Sequence[tuple[Path, str]], books: dict[str, RecipeBook]
) -> dict[tuple[Path, str], Identity]:
    digests = {name: book_digest(book) for name, book in books.items()}
    topics, output = dict(args.topic), args.output and args.output.resolve()
    return {(bag, recipe): identify(bag, digests[recipe], topics, output) for bag, recipe in pairs}


def _outcomes(
    args: argparse.Namespace,
    bags: dict[Path, str],
    books: dict[str, RecipeBook],
    failed: list[Path],
) -> Iterator[tuple[Path, str, Outcome]]:
    pairs = [(bag, recipe) for bag in bags for recipe in books]
    is_batch = len(pairs) != 1
    identities = _identities(args, pairs, books) if is_batch or args.output else {}
    tasks = []
    for bag, recipe in pairs:
        folder = None
        if args.output:
            stem = bags[bag].partition(".")[0]  # its number depends on the other bags
            folder = Path(args.output, f"{stem}-{identities[bag, recipe].name[:8]}").absolute()
        task = Task(
            bag.absolute() if args.cluster else bag, books[recipe], dict(args.topic), folder
        )
        if not (is_batch or args.cluster):
            task = replace(task, show_progress=True, has_second_core=args.workers > 1)
        tasks.append(task)
    if args.cluster:
        replay_all = partial(batch.replay_on_cluster, address=args.cluster)
    else:
        replay_all = partial(batch.replay_locally, workers=args.workers)
    if is_batch:
        from weld_monitor.app.replay.journal import resumed

        given = [bag.absolute() for bag in args.bags], list(books), args.output
        keys = [identities[pair].version for pair in pairs]
        outcomes = progress(resumed(given, tasks, keys, replay_all), "replaying", len(tasks))
    else:
        outcomes = replay_all(tasks)
    for outcome, (bag, recipe) in zip(outcomes, pairs, strict=True):
        if outcome.error and not is_batch:
            raise InputError(outcome.error)
        if outcome.error:
            _log.error("%s", printable(outcome.error))
            failed.append(bag)
        if not (args.json or args.parts):
            warn_of_parts(bag, outcome)
        yield bag, recipe, outcome
