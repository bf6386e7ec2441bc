"""Learns a recipe from surveyed good welds."""

import math
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.sensors import read_sensors
from weld_monitor.app.teaching.survey import SENSES, GoodWeld, Survey
from weld_monitor.bags.reader import Bag
from weld_monitor.core.errors import InputError
from weld_monitor.core.intervals import binomial_interval
from weld_monitor.core.progress import progress
from weld_monitor.core.teaching import Teacher
from weld_monitor.core.topics import imported
from weld_monitor.samples import CellState, Frame, Moment, Profile, Sound
from weld_monitor.senses.vision.propose import propose_regions
from weld_monitor.senses.vision.splitter import RoiSplitter
from weld_monitor.sensors.camera.stage import Camera

FEWEST_WELDS, MOST_WELDS = 3, 200
_TOPIC_SECTIONS: dict[type, str] = {Frame: "camera", Profile: "bead", Sound: "sound"}
_MISSED_SAMPLES = 5


@dataclass
class Lessons:
    """`content` is the recipe as plain data; `notes` are by section, and "" is the whole."""

    content: dict[str, Any]
    welds: list[GoodWeld]
    notes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    oddness: dict[str, Sequence[float]] = field(default_factory=dict)

    def section(self, name: str) -> dict[str, Any]:
        section: dict[str, Any] = self.content.setdefault(name, {})
        return section

    def odd_senses(self, weld: int) -> list[str]:
        return [sense for sense, scores in self.oddness.items() if scores[weld] > 1]


def learn(
    surveys: Sequence[Survey], start: Recipe, mapped: Mapping[str, str], folder: Path
) -> Lessons:
    """What the starting recipe sets is kept. Files that the senses learn go into `folder`."""
    welds = [weld for survey in surveys for weld in survey.welds]
    if not FEWEST_WELDS <= len(welds) <= MOST_WELDS:
        raise InputError(
            f"these bags hold {len(welds)} weld(s): give {FEWEST_WELDS} to {MOST_WELDS}, "
            "and better at least five"
        )
    lessons = Lessons(start.model_dump(mode="json", exclude_unset=True), welds)
    kinds = _describe_cell(lessons, surveys, start)
    recipe = Recipe.model_validate(lessons.content)
    teachers: dict[type, Teacher] = {
        kind: imported(f"senses.{sense}.teacher.{sense.title()}Teacher")(recipe)
        for kind, sense in SENSES.items()
        if kind in kinds and getattr(recipe, sense).enabled
    }
    first = 0
    for survey in progress(surveys, "learning"):
        _study(survey, first, recipe, mapped, teachers)
        first += len(survey.welds)
    for kind, teacher in teachers.items():
        taught, sense = teacher.conclude(folder), SENSES[kind]
        lessons.section(sense).update(taught.settings)
        lessons.notes[sense] += taught.notes
        missing = len(welds) - len(taught.oddness)
        lessons.oddness[sense] = [*taught.oddness, *[math.inf] * missing]
    _add_caveats(lessons)
    return lessons


def _describe_cell(lessons: Lessons, surveys: Sequence[Survey], start: Recipe) -> set[type]:
    """Fills in topics, timeouts, speed, lag and regions. Returns the classes of sample found."""
    kinds = {kind for survey in surveys for kind in survey.periods_s}
    for survey in surveys:
        if lacking := sorted(SENSES[kind] for kind in kinds - survey.periods_s.keys()):
            raise InputError(f"{survey.path} lacks {', '.join(lacking)}, unlike others: omit it")
    for kind, sense in SENSES.items():
        if kind not in kinds:
            lessons.section(sense)["enabled"] = False
            continue
        gap_s = round(_MISSED_SAMPLES * max(survey.periods_s[kind] for survey in surveys), 2)
        for name in (sense, "cell") if kind is CellState else (sense,):
            if gap_s > getattr(start, name).timeout_s:
                lessons.section(name).setdefault("timeout_s", min(gap_s, 60.0))
        if section := _TOPIC_SECTIONS.get(kind):
            found = surveys[0].topics[kind].removesuffix("/compressed")
            # A relative name that fits is kept, so that a namespace still moves the cell.
            if found.lstrip("/") != getattr(start, section).topic:
                lessons.section(section).setdefault("topic", found)
    if CellState in kinds:
        lessons.section("cell").setdefault("required", True)
    speed = statistics.median(weld.speed_mm_s for weld in lessons.welds)
    if CellState in kinds and speed >= 0.1:
        lessons.section("procedure").setdefault("travel_speed_mm_s", round(speed, 1))
    if Profile in kinds and "lag_mm" not in lessons.section("bead"):
        lags = [weld.bead_from_mm for weld in lessons.welds if math.isfinite(weld.bead_from_mm)]
        lessons.section("bead")["lag_mm"] = round(statistics.median(lags or [0.0]), 1)
        lessons.notes["bead"].append("lag_mm is where the bead first came into view: measure it.")
    if Frame in kinds and not start.regions:
        proposed = propose_regions(frame for weld in lessons.welds for frame in weld.frames)
        lessons.content["regions"] = {
            name: region.model_dump(exclude_defaults=True) for name, region in proposed.items()
        }
        lessons.notes["regions"].append("Fractions of the frame. Check them with 'weld preview'.")
    return kinds


def _study(
    survey: Survey,
    first: int,
    recipe: Recipe,
    mapped: Mapping[str, str],
    teachers: Mapping[type, Teacher],
) -> None:
    camera, splitter, cell = Camera(recipe), RoiSplitter(recipe), CellState()
    for now_s, sample in read_sensors(Bag(survey.path), RecipeBook(recipe), mapped):
        kind = type(sample)
        if kind is CellState:
            cell = sample = sample.sane()
        moment, lag_mm = Moment(now_s, cell), recipe.bead.lag_mm if kind is Profile else 0.0
        if kind is Frame:
            (frame,) = camera.process(sample, moment)
            (sample,) = splitter.process(frame, moment)
        for number, weld in enumerate(survey.welds, first):
            if kind in teachers and weld.shows(now_s, lag_mm):
                teachers[kind].study(number, sample, moment)


def _add_caveats(lessons: Lessons) -> None:
    odd = {w.name: senses for i, w in enumerate(lessons.welds) if (senses := lessons.odd_senses(i))}
    usual = len(lessons.welds) - len(odd)
    bound = binomial_interval(0, usual)[1] if usual else 1.0
    lessons.notes[""] += [
        *(f"{name} is unlike the others ({', '.join(s)}): is it good?" for name, s in odd.items()),
        f"Taught on {usual} good welds. Even with no stop among them, so few bound the false-stop "
        f"rate only to under {bound:.0%} (95% interval); to under 1% takes 370 welds. Run with "
        "shadow:=true and count before going live.",
    ]
