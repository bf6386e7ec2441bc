"""Learns a recipe from recordings of good welds."""

import statistics
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from weld_monitor.app.layout import Layout
from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.teaching.good_weld import FEWEST_WELDS
from weld_monitor.app.teaching.grouping import Group, group_welds, no_weld_error, too_few_error
from weld_monitor.app.teaching.lessons import Lessons
from weld_monitor.app.teaching.seam_lesson import SeamLesson, gather
from weld_monitor.app.teaching.survey import Survey, survey_all
from weld_monitor.app.teaching.teachers import TeachingPlan, teach_senses
from weld_monitor.app.teaching.tracing import traced
from weld_monitor.app.teaching.usual_changes import forget_changes
from weld_monitor.app.workers import Workers
from weld_monitor.core.errors import InputError
from weld_monitor.core.intervals import binomial_interval
from weld_monitor.core.progress import OnProgress, reported, unreported
from weld_monitor.core.specs import Sensor
from weld_monitor.recordings.opening import Opener
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.sensors.cell.sensor import CELL

_MOST_OF_A_SEAM, _MOST_IN_ALL = 200, 1000
# A sensor is taken for lost once this many of its samples are missing.
_MISSED_SAMPLES = 5


def learn(
    paths: Sequence[Path],
    start: Recipe,
    mapped: Mapping[str, str],
    folder: Path,
    opener: Opener | None = None,
    keep_all: bool = False,
    workers: Workers | None = None,
    on_progress: OnProgress = unreported,
) -> Lessons:
    """What the starting recipe sets is kept. Files that the senses learn go into `folder`."""
    opener = opener or partial(open_mapped, start.cell)
    workers = workers or Workers()
    surveys, scouts = survey_all(paths, start, mapped, opener, workers, on_progress)
    if scanner := _unnamed_scanner(start, surveys):
        start = start.changed(scanner, scan=True)
        surveys, scouts = survey_all(paths, start, mapped, opener, workers, on_progress)
    welds = [weld for survey in surveys for weld in survey.welds]
    if len(welds) > _MOST_IN_ALL:
        raise InputError(f"these recordings hold {len(welds)} welds: keep to {_MOST_IN_ALL}")
    if len(welds) < FEWEST_WELDS:
        raise too_few_error(len(welds))
    lessons = Lessons(start.model_dump(mode="json", exclude_unset=True), welds, keep_all)
    if scanner:
        lessons.warn(f"The cell scans its welds, so {scanner} judges them in that scan.", scanner)
    layout = Layout.of(start)
    for sensor in layout.sensors.values():
        _describe_sensor(lessons, surveys, start, layout, sensor, sensor.name in mapped)
    for name, scout in scouts.items():
        if lessons.section(name).get("enabled", True):
            lessons.take(name, scout.conclude())
    recipe = Recipe.model_validate(lessons.content)
    tracing = workers.map(partial(traced, recipe, opener), surveys)
    surveys = list(reported(tracing, "following the seams", len(surveys), on_progress))
    lessons.welds = [weld for survey in surveys for weld in survey.welds]
    groups = group_welds(lessons.welds, start.seams, keep_all)
    _keep_grouped(lessons, surveys, groups)
    are_many = len(groups) > 1
    seams = [
        SeamLesson(lessons, group, folder / f"seam-{number}" if are_many else folder, are_many)
        for number, group in enumerate(groups, 1)
    ]
    plan = TeachingPlan(
        recipe, [seam.to_teach for seam in seams], surveys, opener, folder, keep_all
    )
    for seam, taught in zip(seams, teach_senses(plan, workers, on_progress), strict=True):
        seam.conclude(taught)
    gather(lessons, seams)
    forget_changes(lessons)
    _add_caveats(lessons)
    return lessons


def _unnamed_scanner(start: Recipe, surveys: Sequence[Survey]) -> str:
    """The one profiler, if most welds are scanned and the recipe does not say where it looks."""
    scanned = [weld.scan_s is not None for survey in surveys for weld in survey.welds]
    profilers = {
        name: settings
        for name, settings in start.senses.items()
        if isinstance(settings, BeadSettings) and settings.joint != "groove"
    }
    if len(profilers) != 1 or 2 * sum(scanned) <= len(scanned):
        return ""
    ((name, settings),) = profilers.items()
    return "" if settings.model_fields_set & {"scan", "lag_mm"} else name


def _keep_grouped(lessons: Lessons, surveys: Sequence[Survey], groups: Sequence[Group]) -> None:
    if (most := max(len(group.welds) for group in groups)) > _MOST_OF_A_SEAM:
        raise InputError(f"these recordings hold {most} welds of a seam: keep to {_MOST_OF_A_SEAM}")
    grouped = {weld for group in groups for weld in group.welds}
    for survey in surveys:
        if all(weld.is_short and weld not in grouped for weld in survey.welds):
            raise no_weld_error(survey.path)
    if left := [weld for weld in lessons.welds if weld not in grouped]:
        lessons.warn(
            f"{len(left)} weld(s), such as {left[0].name}, are too short or out of order, and were "
            "left out. If they are tacks or passes, have the cell give them a seam name each."
        )
    lessons.welds = [weld for weld in lessons.welds if weld in grouped]
    lessons.welds_by_seam = [group.welds for group in groups]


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
        speeds = [w.speed_mm_s for survey in having for w in survey.welds if not w.is_short]
        speed = statistics.median(speeds or [0.0])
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
        f"Taught on {usual} good welds. With no stop among them, the false-stop rate may still be "
        f"{bound:.0%} (95% interval). To show that it is under 1% takes 370 welds: run with "
        "shadow:=true, and count before going live."
    )
