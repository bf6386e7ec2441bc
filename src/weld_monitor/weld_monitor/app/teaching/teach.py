"""Teach-in from start to end: recordings in, a recipe and an account of it out."""

import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from pathlib import Path

from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.app.replay.task import Outcome, ReplayedWeld, Task, replay
from weld_monitor.app.teaching.allowances import allowances, merged
from weld_monitor.app.teaching.good_weld import GoodWeld
from weld_monitor.app.teaching.lessons import learn
from weld_monitor.app.teaching.notebook import Lessons
from weld_monitor.app.teaching.recipe_writer import recipe_text
from weld_monitor.app.teaching.rehearsal import Rehearsal, Rehearsed, rehearse, replayed_as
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
            _write(request, lessons)
            checked = _check_good(request, lessons, good, workers, on_progress)
            tried = _try_bad(request, lessons, bad, workers, on_progress)
        _write(request, lessons)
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


def _write(request: Request, lessons: Lessons) -> None:
    write_atomically(request.output, recipe_text(lessons.content, lessons.notes).encode())


def _book_to_check(request: Request, lessons: Lessons, recordings: int) -> RecipeBook:
    """A recording of one layer does not show the one below, so its layer height is not checked."""
    book = RecipeBook.load(request.output)
    walls = [name for name in book.base.senses if lessons.section(name).get("layer_height_mm")]
    if not walls or recordings < len(lessons.welds):
        return book
    lessons.warn(
        "A layer's height counts from the layer before it. So one that is replayed by itself is "
        f"not decidable, unless it is the first or {walls[0]}.previous_height_mm is set."
    )
    return RecipeBook.load(request.output, {f"{name}.layer_height_mm": None for name in walls})


def _check_good(
    request: Request,
    lessons: Lessons,
    paths: Sequence[Path],
    workers: Workers,
    on_progress: OnProgress,
) -> list[CheckedWeld]:
    """The thresholds were set on welds left out; this shows what the whole recipe makes of them."""
    book, trusted = _book_to_check(request, lessons, len(paths)), lessons.learnt_welds()
    mains_s = [weld.end_s - weld.start_s for weld in lessons.welds if not weld.is_short]
    offered = allowances(book.base, min(mains_s, default=0.0))
    tasks = []
    for path in paths:
        own = [weld for weld in trusted if weld.path == path]
        tasks.append(Rehearsal(path, book, request.topics, trusted=own, offered=offered))
    outcomes = list(reported(workers.map(rehearse, tasks), "checking", len(paths), on_progress))
    needs = merged(each.needs for each in outcomes if isinstance(each, Rehearsed))
    for allowance, value in needs.items():
        lessons.section(allowance.section)[allowance.key] = value
        lessons.warn(allowance.note.format(value=value), allowance.section)
    by_path = dict(zip(paths, outcomes, strict=True))
    # The usual changes leave room for the trusted welds only.
    again = []
    if learn_changes(lessons, book.base, _comparisons(trusted, by_path)):
        again = list(dict.fromkeys(weld.path for weld in lessons.welds if weld not in trusted))
    # Excusing more keeps an ok weld ok, but a longer ignition could swallow a short one.
    if any(allowance.key == "ignition_s" for allowance in needs):
        again = list(paths)
    if again:
        _write(request, lessons)
        outcomes = _replay(request, again, workers, "checking again", on_progress)
        by_path |= zip(again, outcomes, strict=True)
    checked = []
    for index, weld in enumerate(lessons.welds):
        outcome = by_path[weld.path]
        replayed = replayed_as(weld, outcome.welds)
        checked.append(_checked(weld.name, replayed, outcome, lessons.odd_senses(index)))
        if weld in trusted and checked[-1].result != "ok":
            lessons.warn(f"{weld.name} was taught as good, but is not ok: {checked[-1].reason}")
    return checked


def _comparisons(
    welds: Sequence[GoodWeld], by_path: Mapping[Path, Outcome]
) -> dict[GoodWeld, Sequence[Comparison]]:
    found = {}
    for weld in welds:
        outcome = by_path[weld.path]
        if isinstance(outcome, Rehearsed) and (replayed := replayed_as(weld, outcome.welds)):
            found[weld] = outcome.comparisons.get(replayed.summary.weld, ())
    return found


def _try_bad(
    request: Request,
    lessons: Lessons,
    paths: Sequence[Path],
    workers: Workers,
    on_progress: OnProgress,
) -> list[CheckedWeld]:
    if not paths:
        return []
    _write(request, lessons)
    tried = []
    outcomes = _replay(request, paths, workers, "trying the bad welds", on_progress)
    for path, outcome in zip(paths, outcomes, strict=True):
        if not outcome.welds:
            tried.append(_checked(str(path), None, outcome))
        for number, weld in enumerate(outcome.welds, 1):
            name = f"{path} (weld {number})" if number > 1 else str(path)
            tried.append(_checked(name, weld, outcome))
    lessons.warn(
        f"It stops {sum(weld.caught for weld in tried)} of {len(tried)} known bad welds for a "
        f"defect, and calls {sum(weld.result == 'ok' for weld in tried)} ok. Nothing was learnt "
        "from them."
    )
    return tried


def _replay(
    request: Request, paths: Sequence[Path], workers: Workers, step: str, on_progress: OnProgress
) -> list[Outcome]:
    book = RecipeBook.load(request.output)
    outcomes = workers.map(replay, [Task(path, book, request.topics) for path in paths])
    return list(reported(outcomes, step, len(paths), on_progress))


def _checked(
    name: str, weld: ReplayedWeld | None, outcome: Outcome, odd: Sequence[str] = ()
) -> CheckedWeld:
    if weld is None:
        return CheckedWeld(name, "not_decidable", outcome.error or "no weld was found", odd=odd)
    return CheckedWeld(name, weld.summary.result, weld.summary.reason, weld.caught, odd)
