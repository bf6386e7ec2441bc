"""Learns a recipe from recordings of good welds."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from weld_monitor.app.layout import Layout
from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.teaching.classroom import Syllabus, teach_senses
from weld_monitor.app.teaching.survey import GoodWeld, Survey, Surveyor
from weld_monitor.core.errors import InputError
from weld_monitor.core.intervals import binomial_interval
from weld_monitor.core.progress import OnProgress, reported, unreported
from weld_monitor.core.specs import Sensor
from weld_monitor.core.teaching import Sensitivity, Taught
from weld_monitor.recordings.opening import Opener
from weld_monitor.sensors.cell.sensor import CELL

FEWEST_WELDS, MOST_WELDS = 3, 200
_MISSED_SAMPLES = 5


@dataclass
class Lessons:
    """`content` is the recipe as plain data; `notes` are by section, and "" is the whole.

    `warnings` are the notes that whoever teaches must see.
    """

    content: dict[str, Any]
    welds: list[GoodWeld]
    keep_all: bool = False
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    oddness: dict[str, Sequence[float]] = field(default_factory=dict)
    sensitivities: dict[str, Sequence[Sensitivity]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = self.content.setdefault(name, {})
        return section

    def take(self, name: str, taught: Taught) -> None:
        self.section(name).update(taught.settings)
        self.notes[name] += [*taught.notes, *(each.words() for each in taught.sensitivities)]
        for defect, hold_s in taught.defect_holds_s.items():
            if "hold_s" not in (supervisor := self.section("supervisor")):
                supervisor.setdefault("defect_holds_s", {}).setdefault(defect, hold_s)
        if not taught.sensitivities:
            return
        self.sensitivities[name] = taught.sensitivities
        if all(each.smallest is None for each in taught.sensitivities):
            self.section(name)["vouches"] = False
            self.warn(
                f"{name} caught none of the faults that it was tried on, so it does not count "
                "towards ok: check the sensor, or teach on welds that are more alike.",
                name,
            )

    def warn(self, note: str, section: str = "") -> None:
        self.notes[section].append(note)
        self.warnings.append(note)

    def learnt_welds(self) -> list[GoodWeld]:
        """Those that no sense left out."""
        return [w for i, w in enumerate(self.welds) if self.keep_all or not self.odd_senses(i)]

    def odd_senses(self, weld: int) -> list[str]:
        return [sense for sense, scores in self.oddness.items() if scores[weld] > 1]


def learn(
    paths: Sequence[Path],
    start: Recipe,
    mapped: Mapping[str, str],
    folder: Path,
    opener: Opener | None = None,
    keep_all: bool = False,
    workers: int = 1,
    on_progress: OnProgress = unreported,
) -> Lessons:
    """What the starting recipe sets is kept. Files that the senses learn go into `folder`."""
    opener = opener or partial(open_mapped, start.cell)
    surveyor = Surveyor(start, mapped, opener)
    finding = reported(paths, "finding the welds", len(paths), on_progress)
    surveys = [surveyor.survey(path) for path in finding]
    welds = [weld for survey in surveys for weld in survey.welds]
    if not FEWEST_WELDS <= len(welds) <= MOST_WELDS:
        raise InputError(
            f"these recordings hold {len(welds)} weld(s): give {FEWEST_WELDS} to {MOST_WELDS}, "
            "and better at least five"
        )
    lessons = Lessons(start.model_dump(mode="json", exclude_unset=True), welds, keep_all)
    layout = Layout.of(start)
    for sensor in layout.sensors.values():
        _describe_sensor(lessons, surveys, start, layout, sensor, sensor.name in mapped)
    for name, scout in surveyor.scouts.items():
        if lessons.section(name).get("enabled", True):
            lessons.take(name, scout.conclude())
    recipe = Recipe.model_validate(lessons.content)
    syllabus = Syllabus(recipe, surveys, opener, folder, keep_all)
    for name, taught in teach_senses(syllabus, workers, on_progress).items():
        lessons.take(name, taught)
        lessons.oddness[name] = taught.oddness
    _add_caveats(lessons)
    return lessons


def _describe_sensor(
    lessons: Lessons,
    surveys: Sequence[Survey],
    start: Recipe,
    layout: Layout,
    sensor: Sensor,
    is_mapped: bool,
) -> None:
    """Fills in whether the cell has it, its topic and its senses' timeouts."""
    having = [survey for survey in surveys if sensor.name in survey.periods_s]
    senses = [sense.name for sense in layout.users(sensor)]
    count, total = sum(len(survey.welds) for survey in having), len(lessons.welds)
    # A sense with two sensors can work with either.
    served = {name: _welds_with(layout.senses[name].sensors, surveys) for name in senses}
    if count < FEWEST_WELDS:
        for name in senses:
            if served[name] < FEWEST_WELDS:
                lessons.section(name)["enabled"] = False
        if count:
            lessons.warn(
                f"Only {count} of the welds have the {sensor.name}, so it is not used: "
                f"give at least {FEWEST_WELDS} that do."
            )
        return
    if count < total:
        for name in senses:
            if served[name] < total:
                lessons.section(name).setdefault("required", False)
        lessons.warn(
            f"Only {count} of the {total} welds have the {sensor.name}, so it is not required: "
            "a weld can be ok without it."
        )
    gap_s = round(_MISSED_SAMPLES * max(survey.periods_s[sensor.name] for survey in having), 2)
    for name in [*senses, "cell"] if sensor is CELL else senses:
        if gap_s > getattr(start, name).timeout_s:
            lessons.section(name).setdefault("timeout_s", min(gap_s, 60.0))
    if sensor is CELL:
        lessons.section("cell").setdefault("required", count == total)
        speed = statistics.median(weld.speed_mm_s for survey in having for weld in survey.welds)
        if speed >= 0.1 and abs(speed - start.procedure.travel_speed_mm_s) > 1e-6:
            lessons.section("procedure").setdefault("travel_speed_mm_s", round(speed, 1))
    elif bags := [survey for survey in having if not survey.is_plain_files]:
        found = bags[0].streams[sensor.name].removesuffix("/compressed")
        # A relative name that fits is kept, so that a namespace still moves the cell.
        if found.lstrip("/") != sensor.topic.name:
            section = lessons.section(layout.users(sensor)[0].steps[0].section)
            if is_mapped or "topic" not in section:
                section["topic"] = found


def _welds_with(sensors: Sequence[Sensor], surveys: Sequence[Survey]) -> int:
    names = {sensor.name for sensor in sensors}
    return sum(len(survey.welds) for survey in surveys if not names.isdisjoint(survey.periods_s))


def _add_caveats(lessons: Lessons) -> None:
    for index, weld in enumerate(lessons.welds):
        if senses := ", ".join(lessons.odd_senses(index)):
            fate = "It was kept all the same." if lessons.keep_all else "If so, use --keep-all."
            lessons.warn(f"{weld.name} is unlike the others ({senses}): is it good? {fate}")
    usual = len(lessons.learnt_welds())
    bound = binomial_interval(0, usual)[1] if usual else 1.0
    lessons.warn(
        f"Taught on {usual} good welds. Even with no stop among them, so few bound the false-stop "
        f"rate only to under {bound:.0%} (95% interval); to under 1% takes 370 welds. Run with "
        "shadow:=true and count before going live."
    )
