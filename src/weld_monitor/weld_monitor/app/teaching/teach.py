"""Teach-in from start to end: recordings in, a recipe and an account of it out."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.task import Outcome, ReplayedWeld, Task, replay
from weld_monitor.app.teaching.allowances import allowances, merged
from weld_monitor.app.teaching.checking import CheckOutcome, CheckTask, check_recording, replayed_as
from weld_monitor.app.teaching.good_weld import GoodWeld, weld_name
from weld_monitor.app.teaching.learn import learn
from weld_monitor.app.teaching.lessons import Lessons
from weld_monitor.app.teaching.recipe_writer import recipe_text
from weld_monitor.app.teaching.usual_changes import learn_changes
from weld_monitor.app.workers import Workers, usable_cores
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.core.progress import OnProgress, reported, unreported
from weld_monitor.core.teaching import Sensitivity
from weld_monitor.recordings.opening import find_recordings
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.supervisor.changes import Comparison


@dataclass(frozen=True)
class Request:
    """`good` and `bad` are recordings or their folders. Nothing is learnt from `bad`."""

    good: Sequence[Path]
    output: Path
    start: str | Path = ""  # the starting recipe
    bad: Sequence[Path] = ()
    keep_all: bool = False
    topics: Mapping[str, str] = field(default_factory=dict)
    workers: int = field(default_factory=usable_cores)

    @property
    def folder(self) -> Path:
        """Holds the files that the senses learn."""
        return self.output.parent / f"{self.output.stem}.taught"


@dataclass(frozen=True)
class CheckedWeld:
    """What the taught recipe makes of one weld. `caught` is a stop for a defect."""

    name: str
    result: str
    reason: str
    caught: bool = False
    odd: Sequence[str] = ()  # the senses that find it unlike the other good welds


@dataclass(frozen=True)
class Account:
    good: Sequence[CheckedWeld]
    bad: Sequence[CheckedWeld]
    sensitivities: Mapping[str, Sequence[Sensitivity]]  # by sense
    notes: Sequence[str]


def teach(request: Request, on_progress: OnProgress = unreported) -> Account:
    """Writes the recipe and its folder, or else nothing."""
    for path in (request.output, request.folder):
        if path.exists():
            raise InputError(f"{path} exists: give the recipe a new name, or remove it first")
    start = load_recipe(request.start).model_copy(update={"name": request.output.stem, "jobs": {}})
    good, bad = _recordings(request, start.cell)
    request.folder.mkdir(parents=True)
    try:
        with Workers(_worker_count(request.workers, len(good))) as workers:
            lessons = learn(
                good,
                start,
                request.topics,
                request.folder,
                keep_all=request.keep_all,
                workers=workers,
                on_progress=on_progress,
            )
            trials = _Trials(request, lessons, workers, on_progress)
            checked, tried = trials.check_good(good), trials.try_bad(bad)
            trials.write_recipe()
    except BaseException as error:
        shutil.rmtree(request.folder)
        request.output.unlink(missing_ok=True)
        if isinstance(error, BrokenExecutor):
            raise InputError(
                "a worker crashed: check the free memory, and each recording with 'weld inspect'"
            ) from None
        raise
    return Account(checked, tried, lessons.sensitivities, lessons.warnings)


def _worker_count(cores: int, recordings: int) -> int:
    """With one more than there are cores, the last recording does not run by itself."""
    if cores == 1:
        return 0
    return min(cores + 1 if recordings % cores else cores, recordings)


def _recordings(request: Request, cell: CellSettings) -> tuple[list[Path], list[Path]]:
    good, bad = find_recordings(request.good), find_recordings(request.bad)
    taught = {path.resolve() for path in good}
    for path in bad:
        if path.resolve() in taught:
            raise InputError(f"{path} is given as good and as bad: move it out of the good ones")
        open_mapped(cell, path)  # so that a typing error shows before the long part
    return good, bad


@dataclass(frozen=True)
class _Trials:
    """Tries the new recipe on the recordings, and adds to its lessons what they show."""

    request: Request
    lessons: Lessons
    workers: Workers
    on_progress: OnProgress

    def write_recipe(self) -> None:
        text = recipe_text(self.lessons.content, self.lessons.notes)
        write_atomically(self.request.output, text.encode())

    def check_good(self, paths: Sequence[Path]) -> list[CheckedWeld]:
        """The limits were set on welds left out; this shows what the whole recipe makes of them."""
        lessons, trusted = self.lessons, self.lessons.learnt_welds()
        book = self._book_to_check(len(paths))
        by_path = self._find_needs(paths, book)
        needs = merged(each.needs for each in by_path.values() if isinstance(each, CheckOutcome))
        for allowance, value in needs.items():
            lessons.section(allowance.section)[allowance.key] = value
            lessons.warn(allowance.note.format(value=value), allowance.section)
        # The usual changes leave room for the trusted welds only.
        again = []
        if learn_changes(lessons, book.base, _comparisons(trusted, by_path)):
            again = list(dict.fromkeys(weld.path for weld in lessons.welds if weld not in trusted))
        # Excusing more keeps an ok weld ok, but a longer ignition could swallow a short one.
        if any(allowance.key == "ignition_s" for allowance in needs):
            again = list(paths)
        if again:
            by_path |= self._replay(again, "checking again")
        checked = []
        for index, weld in enumerate(lessons.welds):
            outcome = by_path[weld.path]
            replayed = replayed_as(weld, outcome.welds)
            checked.append(_checked(weld.name, replayed, outcome, lessons.odd_senses(index)))
            if weld in trusted and checked[-1].result != "ok":
                lessons.warn(f"{weld.name} was taught as good, but is not ok: {checked[-1].reason}")
        return checked

    def _book_to_check(self, recordings: int) -> RecipeBook:
        """A recording of one layer does not show the one below, so its height is not checked."""
        self.write_recipe()
        lessons, book = self.lessons, RecipeBook.load(self.request.output)
        walls = [name for name in book.base.senses if lessons.section(name).get("layer_height_mm")]
        if not walls or recordings < len(lessons.welds):
            return book
        lessons.warn(
            "A layer's height counts from the layer before it. So one that is replayed by itself "
            f"is not decidable, unless it is the first or {walls[0]}.previous_height_mm is set."
        )
        unchecked = {f"{name}.layer_height_mm": None for name in walls}
        return RecipeBook.load(self.request.output, unchecked)

    def _find_needs(self, paths: Sequence[Path], book: RecipeBook) -> dict[Path, Outcome]:
        mains_s = [weld.end_s - weld.start_s for weld in self.lessons.welds if not weld.is_short]
        offered = allowances(book.base, min(mains_s, default=0.0))
        tasks, trusted = [], self.lessons.learnt_welds()
        for path in paths:
            own = [weld for weld in trusted if weld.path == path]
            tasks.append(CheckTask(path, book, self.request.topics, trusted=own, offered=offered))
        return self._collect(paths, self.workers.map(check_recording, tasks), "checking")

    def try_bad(self, paths: Sequence[Path]) -> list[CheckedWeld]:
        if not paths:
            return []
        tried = []
        for path, outcome in self._replay(paths, "trying the bad welds").items():
            if not outcome.welds:
                tried.append(_checked(str(path), None, outcome))
            for number, weld in enumerate(outcome.welds, 1):
                tried.append(_checked(weld_name(path, number), weld, outcome))
        self.lessons.warn(
            f"It stops {sum(weld.caught for weld in tried)} of {len(tried)} known bad welds for a "
            f"defect, and calls {sum(weld.result == 'ok' for weld in tried)} ok. Nothing was "
            "learnt from them."
        )
        return tried

    def _replay(self, paths: Sequence[Path], step: str) -> dict[Path, Outcome]:
        self.write_recipe()
        book = RecipeBook.load(self.request.output)
        tasks = [Task(path, book, self.request.topics) for path in paths]
        return self._collect(paths, self.workers.map(replay, tasks), step)

    def _collect(
        self, paths: Sequence[Path], outcomes: Iterable[Outcome], step: str
    ) -> dict[Path, Outcome]:
        return dict(zip(paths, reported(outcomes, step, len(paths), self.on_progress), strict=True))


def _comparisons(
    welds: Sequence[GoodWeld], by_path: Mapping[Path, Outcome]
) -> dict[GoodWeld, Sequence[Comparison]]:
    found = {}
    for weld in welds:
        outcome = by_path[weld.path]
        if isinstance(outcome, CheckOutcome) and (replayed := replayed_as(weld, outcome.welds)):
            found[weld] = outcome.comparisons.get(replayed.summary.weld, ())
    return found


def _checked(
    name: str, weld: ReplayedWeld | None, outcome: Outcome, odd: Sequence[str] = ()
) -> CheckedWeld:
    if weld is None:
        return CheckedWeld(name, "not_decidable", outcome.error or "no weld was found", odd=odd)
    return CheckedWeld(name, weld.summary.result, weld.summary.reason, weld.caught, odd)
