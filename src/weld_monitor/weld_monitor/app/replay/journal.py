"""Keeps a batch's outcomes while it runs, so that an interrupted one goes on where it was."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.task import Outcome, Task
from weld_monitor.core import paths
from weld_monitor.recordings.opening import versions_of
from weld_monitor.records.provenance import provenance

Replayer = Callable[[Sequence[Task]], Iterator[Outcome]]
_ABANDONED_AFTER_S = 30 * 24 * 3600
_PACKAGE = Path(__file__).parents[2]
_log = logging.getLogger(__name__)


def resumed(batch: object, tasks: Sequence[Task], replay_all: Replayer) -> Iterator[Outcome]:
    """The outcome of each task, in order. `batch` is whatever tells this batch from others.

    An outcome is used again only if its recording, recipe, models and this code are unchanged.
    """
    journal = _Journal(paths.home() / "batches" / f"{_digest(batch)}.jsonl")
    books = {id(task.book): task.book for task in tasks}
    book_keys = {identity: _book_key(book) for identity, book in books.items()}
    keys = [_task_key(task, book_keys[id(task.book)]) for task in tasks]
    earlier = journal.read()
    known = [
        earlier.get(key) if _has_records(task, earlier.get(key)) else None
        for key, task in zip(keys, tasks, strict=True)
    ]
    left = [task for task, outcome in zip(tasks, known, strict=True) if outcome is None]
    if len(left) < len(tasks):
        _log.warning("going on after %d of %d replays", len(tasks) - len(left), len(tasks))
    fresh = replay_all(left)
    for key, outcome in zip(keys, known, strict=True):
        if outcome is None:
            outcome = next(fresh)
            if not outcome.error:
                journal.add(key, outcome)
        yield outcome
    journal.discard()


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def _book_key(book: RecipeBook) -> object:
    recipes = book.base, *book.by_job.values()
    hashes = [provenance("", recipe).recipe.sha256 for recipe in recipes]
    code_changed_ns = max(file.stat().st_mtime_ns for file in _PACKAGE.rglob("*.py"))
    return list(book.by_job), hashes, code_changed_ns


def _task_key(task: Task, book_key: object) -> str:
    files = versions_of(task.path)
    return _digest((task.path, files, book_key, task.topics, task.records_folder))


def _has_records(task: Task, outcome: Outcome | None) -> bool:
    folder = task.records_folder
    return folder is None or folder.is_dir() or not (outcome and outcome.welds)


class _Journal:
    """A line of JSON for each outcome. Without one, a batch only loses its place."""

    def __init__(self, path: Path) -> None:
        self._path, self._has_failed = path, False

    def read(self) -> dict[str, Outcome]:
        outcomes, adapter = {}, TypeAdapter(Outcome)
        with suppress(OSError), self._path.open("rb") as file:
            for line in file:
                with suppress(ValueError, TypeError):  # the interruption may have cut it short
                    key, fields = json.loads(line)
                    outcomes[key] = adapter.validate_python(fields)
        return outcomes

    def add(self, key: str, outcome: Outcome) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a") as file:
                file.write(f"\n{json.dumps([key, asdict(outcome)])}")
        except OSError as error:
            if not self._has_failed:
                _log.warning("if this batch is interrupted, it must start again: %s", error)
            self._has_failed = True

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            for other in self._path.parent.glob("*.jsonl"):
                if other.stat().st_mtime < time.time() - _ABANDONED_AFTER_S:
                    other.unlink()
