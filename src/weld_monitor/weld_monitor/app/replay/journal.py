"""Keeps a batch's outcomes while it runs, so that an interrupted one goes on where it was."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from weld_monitor.app.replay.identity import digest
from weld_monitor.app.replay.task import Outcome, Task
from weld_monitor.core import paths

Replayer = Callable[[Sequence[Task]], Iterator[Outcome]]
_ABANDONED_AFTER_S = 30 * 24 * 3600
_log = logging.getLogger(__name__)


def resumed(
    batch: object, tasks: Sequence[Task], keys: Sequence[str], replay_all: Replayer
) -> Iterator[Outcome]:
    """The outcome of each task, in order. `batch` is whatever tells this batch from others.

    An earlier outcome is used again if its task has the same key.
    """
    journal = _Journal(paths.home() / "batches" / f"{digest(batch)}.jsonl")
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
