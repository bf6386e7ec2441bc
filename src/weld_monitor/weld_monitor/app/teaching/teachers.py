"""Shows the main phase of each good weld to the senses' teachers."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from weld_monitor.app.chain import Chain
from weld_monitor.app.layout import Layout, Sense
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.streams import SensorStreams
from weld_monitor.app.teaching.good_weld import GoodWeld
from weld_monitor.app.teaching.survey import Survey
from weld_monitor.app.workers import Workers
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import OnProgress, reported, unreported
from weld_monitor.core.teaching import StudiesIdle, Taught, Teacher
from weld_monitor.core.traits import Traits
from weld_monitor.recordings.opening import Opener
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.sensors.cell.sensor import CELL


@dataclass
class _SenseTeacher:
    """`welds` has, for each weld that the teacher has been shown, its number among all welds."""

    sense: Sense
    teacher: Teacher
    traits: Traits
    welds: list[int] = field(default_factory=list)

    def sees(self, weld: GoodWeld, now_s: float) -> bool:
        if self.traits.scans:
            return weld.is_scanned(now_s)
        return weld.shows(now_s, self.traits.lag_mm)


@dataclass(frozen=True)
class SeamToTeach:
    """One seam: its good welds in the order of their recordings, and a folder for its files."""

    recipe: Recipe
    welds: Sequence[GoodWeld]
    folder: Path
    label: str  # empty if it is the only one


@dataclass(frozen=True)
class TeachingPlan:
    """What every sense is to be taught. `folder` lies beside the recipe."""

    recipe: Recipe
    seams: Sequence[SeamToTeach]
    surveys: Sequence[Survey]
    opener: Opener
    folder: Path
    keep_all: bool


def teach_senses(
    plan: TeachingPlan, workers: Workers, on_progress: OnProgress
) -> list[dict[str, Taught]]:
    """The senses of each sensor learn in a process of their own, which decodes only that sensor."""
    by_sensor: dict[str, list[str]] = {}
    for sense in Layout.of(plan.recipe).senses_in_use:
        by_sensor.setdefault(sense.sensor.name, []).append(sense.name)
    if not workers.count or len(by_sensor) < 2:
        return _teach(plan, on_progress, plan.recipe.senses)
    first, *others = by_sensor.values()
    elsewhere = workers.map(partial(_teach, plan, unreported), others)
    taught = _teach(plan, on_progress, first)
    for of_one_sensor in elsewhere:
        for own, more in zip(taught, of_one_sensor, strict=True):
            own |= more
    return taught


def _teach(
    plan: TeachingPlan, on_progress: OnProgress, senses: Collection[str]
) -> list[dict[str, Taught]]:
    """Each seam's lessons, by sense."""
    seams = [SeamTeachers(seam, senses) for seam in plan.seams]
    for survey in reported(plan.surveys, "learning", len(plan.surveys), on_progress):
        _study(survey, seams, plan)
    concluding = reported(seams, "setting the limits", len(seams), on_progress)
    return [dict(each.conclude(plan.folder.parent, plan.keep_all)) for each in concluding]


def _study(survey: Survey, seams: Sequence["SeamTeachers"], plan: TeachingPlan) -> None:
    """Reads the recording once, for all the seams that it holds."""
    wanted = {sensor for seam in seams for sensor in seam.begin_recording(survey)}
    if not wanted:
        return
    layout = Layout.of(plan.recipe)
    streams = {name: survey.streams[name] for name in layout.sensors if name in survey.streams}
    cell, found = CellState(), SensorStreams(plan.opener(survey.path), layout, streams)
    for now_s, sensor, sample in found.of([CELL.name, *sorted(wanted)]):
        if sensor is CELL:
            cell = sample = sample.sane()
        moment = Moment(now_s, cell)
        is_idle = cell.arc == Arc.OFF and not any(weld.is_near(now_s) for weld in survey.welds)
        for seam in seams:
            seam.show(sensor.name, sample, moment, is_idle)


class SeamTeachers:
    """The teachers of one seam."""

    def __init__(self, seam: SeamToTeach, senses: Collection[str]) -> None:
        self._seam, recipe = seam, seam.recipe
        self._layout = Layout.of(recipe)
        self._teachers: dict[str, _SenseTeacher] = {}
        self._by_sensor: dict[str, list[tuple[_SenseTeacher, Chain, int]]] = {}
        self._present: list[GoodWeld] = []
        for sense in self._layout.senses_in_use:
            if sense.spec.teacher and sense.name in senses:
                settings = recipe.senses[sense.name]
                teacher = sense.spec.teacher(settings, recipe.context)
                self._teachers[sense.name] = _SenseTeacher(
                    sense, teacher, sense.spec.traits(settings)
                )

    def begin_recording(self, survey: Survey) -> Collection[str]:
        """Gets ready for a recording, and names the sensors that it wants from it."""
        welds = self._seam.welds
        numbers = [number for number, weld in enumerate(welds) if weld in survey.welds]
        self._present, self._by_sensor = [welds[number] for number in numbers], {}
        for own in self._teachers.values() if numbers else ():
            names = [
                name
                for name, sensor in self._layout.sensors.items()
                if name in survey.streams and own.sense in self._layout.users(sensor)
            ]
            for name in names:
                chain = Chain(self._seam.recipe, own.sense.steps[:-1])
                self._by_sensor.setdefault(name, []).append((own, chain, len(own.welds)))
            if names:
                own.welds += numbers
        return self._by_sensor.keys()

    def show(self, sensor: str, sample: Any, moment: Moment, is_idle: bool) -> None:
        now_s = moment.now_s
        if not (is_idle or any(weld.is_near(now_s) for weld in self._present)):
            return
        for own, chain, first in self._by_sensor.get(sensor, ()):
            for item in chain.process(sample, moment):
                if is_idle and isinstance(own.teacher, StudiesIdle):
                    own.teacher.study_idle(item, moment)
                for number, weld in enumerate(self._present, first):
                    if own.sees(weld, now_s):
                        own.teacher.study(number, item, moment)

    def conclude(self, beside_recipe: Path, keep_all: bool) -> Iterator[tuple[str, Taught]]:
        """Each sense's lesson, with an oddness for every weld."""
        seam = self._seam
        for name, own in self._teachers.items():
            # The files of two senses of one kind have the same names.
            is_usual = name == seam.recipe.senses[name].kind
            folder = seam.folder if is_usual else seam.folder / name
            try:
                taught = own.teacher.conclude(folder, keep_all)
            except InputError as error:
                raise InputError(": ".join(filter(None, (seam.label, name, str(error))))) from None
            oddness = [0.0] * len(seam.welds)
            for index, weld in enumerate(own.welds):
                oddness[weld] = taught.oddness[index] if index < len(taught.oddness) else math.inf
            settings = _with_paths(dict(taught.settings), folder, beside_recipe)
            yield name, replace(taught, settings=settings, oddness=oddness)


def _with_paths(value: Any, folder: Path, beside_recipe: Path) -> Any:
    """A teacher names its files from its own folder, and a recipe from where it lies."""
    if isinstance(value, dict):
        return {key: _with_paths(item, folder, beside_recipe) for key, item in value.items()}
    if isinstance(value, str) and value in {path.name for path in folder.glob("*")}:
        return (folder / value).relative_to(beside_recipe).as_posix()
    return value
