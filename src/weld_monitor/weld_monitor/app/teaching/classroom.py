"""Shows the main phase of each good weld to the senses' teachers."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from weld_monitor.app.chain import Chain
from weld_monitor.app.layout import Layout, Sense
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.replay.batch import worker_pool
from weld_monitor.app.streams import SensorStreams
from weld_monitor.app.teaching.survey import Survey
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import OnProgress, reported, unreported
from weld_monitor.core.teaching import StudiesIdle, Taught, Teacher
from weld_monitor.recordings.opening import Opener
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.sensors.cell.sensor import CELL

# Less welding than this is learnt before a second process has started.
_WORTH_A_PROCESS_S = 20.0


@dataclass
class _Course:
    """`welds` has, for each weld that the teacher has been shown, its number among all welds."""

    sense: Sense
    teacher: Teacher
    lag_mm: float
    welds: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Syllabus:
    """What every sense is to be taught. `folder` lies beside the recipe."""

    recipe: Recipe
    surveys: Sequence[Survey]
    opener: Opener
    folder: Path
    keep_all: bool


def teach_senses(syllabus: Syllabus, workers: int, on_progress: OnProgress) -> dict[str, Taught]:
    """The senses of each sensor learn in a process of their own, which decodes only that sensor."""
    by_sensor: dict[str, list[str]] = {}
    for sense in Layout.of(syllabus.recipe).senses_in_use:
        by_sensor.setdefault(sense.sensor.name, []).append(sense.name)
    welded_s = sum(weld.end_s - weld.start_s for each in syllabus.surveys for weld in each.welds)
    if min(workers, len(by_sensor)) < 2 or welded_s < _WORTH_A_PROCESS_S:
        return _teach(syllabus, syllabus.recipe.senses, on_progress)
    first, *others = by_sensor.values()
    with worker_pool(min(workers - 1, len(others))) as pool:
        elsewhere = [pool.submit(_teach, syllabus, senses, unreported) for senses in others]
        taught = _teach(syllabus, first, on_progress)
        for future in elsewhere:
            taught |= future.result()
    return taught


def _teach(
    syllabus: Syllabus, senses: Collection[str], on_progress: OnProgress
) -> dict[str, Taught]:
    classroom, surveys = Classroom(syllabus.recipe, senses, syllabus.opener), syllabus.surveys
    for survey in reported(surveys, "learning", len(surveys), on_progress):
        classroom.study(survey)
    on_progress("setting the limits", 0, 1)
    return dict(classroom.conclude(syllabus.folder, syllabus.keep_all))


class Classroom:
    def __init__(self, recipe: Recipe, senses: Collection[str], opener: Opener) -> None:
        self._open = opener
        self._recipe, self._layout = recipe, Layout.of(recipe)
        self._welds = 0
        self._courses: dict[str, _Course] = {}
        for sense in self._layout.senses_in_use:
            if sense.spec.teacher and sense.name in senses:
                settings = recipe.senses[sense.name]
                teacher = sense.spec.teacher(settings, recipe.context)
                lag_mm = sense.spec.traits(settings).lag_mm
                self._courses[sense.name] = _Course(sense, teacher, lag_mm)

    def study(self, survey: Survey) -> None:
        numbers = range(self._welds, self._welds + len(survey.welds))
        self._welds += len(survey.welds)
        streams = {
            name: survey.streams[name] for name in self._layout.sensors if name in survey.streams
        }
        attending: dict[str, list[tuple[_Course, Chain, int]]] = {name: [] for name in streams}
        for course in self._courses.values():
            sensors = self._layout.sensors
            names = [name for name in streams if course.sense in self._layout.users(sensors[name])]
            for name in names:
                chain = Chain(self._recipe, course.sense.steps[:-1])
                attending[name].append((course, chain, len(course.welds)))
            if names:
                course.welds += numbers
        if not (wanted := [name for name in streams if attending[name]]):
            return
        cell, found = CellState(), SensorStreams(self._open(survey.path), self._layout, streams)
        for now_s, sensor, sample in found.of([CELL.name, *wanted]):
            if sensor is CELL:
                cell = sample = sample.sane()
            moment = Moment(now_s, cell)
            is_idle = cell.arc == Arc.OFF and not any(w.is_near(now_s) for w in survey.welds)
            for course, chain, first in attending[sensor.name]:
                for item in chain.process(sample, moment):
                    if is_idle and isinstance(course.teacher, StudiesIdle):
                        course.teacher.study_idle(item, moment)
                    for number, weld in enumerate(survey.welds, first):
                        if weld.shows(now_s, course.lag_mm):
                            course.teacher.study(number, item, moment)

    def conclude(self, folder: Path, keep_all: bool) -> Iterator[tuple[str, Taught]]:
        """Each sense's lesson, with an oddness for every weld. `folder` lies beside the recipe."""
        for name, course in self._courses.items():
            # The files of two senses of one kind have the same names.
            own = folder if name == self._recipe.senses[name].kind else folder / name
            try:
                taught = course.teacher.conclude(own, keep_all)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
            oddness = [0.0] * self._welds
            for index, weld in enumerate(course.welds):
                oddness[weld] = taught.oddness[index] if index < len(taught.oddness) else math.inf
            settings = _with_paths(dict(taught.settings), own, folder.parent)
            yield name, replace(taught, settings=settings, oddness=oddness)


def _with_paths(value: Any, folder: Path, beside_recipe: Path) -> Any:
    """A teacher names its files from its own folder, and a recipe from where it lies."""
    if isinstance(value, dict):
        return {key: _with_paths(item, folder, beside_recipe) for key, item in value.items()}
    if isinstance(value, str) and value in {path.name for path in folder.glob("*")}:
        return (folder / value).relative_to(beside_recipe).as_posix()
    return value
