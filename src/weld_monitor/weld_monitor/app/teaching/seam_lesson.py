"""Teaches one seam, and gathers the seams into their recipe."""

import copy
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.seam_recipes import FIXED_KEYS
from weld_monitor.app.teaching.grouping import Group, describes_parts
from weld_monitor.app.teaching.lessons import Lessons
from weld_monitor.app.teaching.shape import Shape, gaps_of, seam_shape, tack_s_of, tack_shape
from weld_monitor.app.teaching.teachers import SeamToTeach
from weld_monitor.core.along import Row
from weld_monitor.core.seams import SeamSettings
from weld_monitor.core.teaching import Taught
from weld_monitor.core.traits import ArcPerception
from weld_monitor.senses.bead.settings import BeadSettings

_ALONG_NOTE = "Each row of `along` is a place in mm, with the lowest, nominal and highest value."
_NO_LENGTH_NOTE = "The good welds agree on no length, so no length or course is checked."
_CUT_NOTE = (
    "Recordings begin or end with the arc burning, so no length or course is checked, and a weld "
    "that ends early can be ok. Record whole welds, or set procedure.seam_length_mm."
)
_SEAMS_NOTE = (
    "A part needs each of these seams, and a seam's keys replace those above. "
    "'weld seams RECIPE --plot FILE' draws their limits."
)


class SeamLesson:
    """`lessons` holds the whole recipe as it stands for this seam."""

    def __init__(self, shared: Lessons, group: Group, folder: Path, is_one_of_many: bool) -> None:
        self.group, self._is_one_of_many = group, is_one_of_many
        content = copy.deepcopy({k: v for k, v in shared.content.items() if k != "seams"})
        self.lessons = lessons = Lessons(content, group.welds, shared.keep_all)
        for name, keys in group.entry.items():
            if isinstance(keys, dict):
                lessons.section(name).update(keys)
        speed_mm_s = round(median(weld.travel_speed_mm_s for weld in group.welds), 1)
        is_given = "travel_speed_mm_s" in group.entry.get("procedure", ())
        if is_one_of_many and group.welds[0].has_speed and speed_mm_s >= 0.1 and not is_given:
            lessons.section("procedure")["travel_speed_mm_s"] = speed_mm_s
        self._recipe = recipe = Recipe.model_validate(content)
        self._is_tack = group.is_tack or recipe.procedure.tack_s is not None
        if self._is_tack:
            recipe = self._show_tacks(recipe)
        elif gaps_of(group.welds):
            ignition_s = recipe.supervisor.ignition_s
            for weld in group.welds:
                weld.pauses_s = [(a, b + ignition_s) for a, b in weld.began_s + weld.gaps()[:, :2]]
        self.to_teach = SeamToTeach(
            recipe, group.welds, folder, group.label if is_one_of_many else ""
        )

    def _show_tacks(self, recipe: Recipe) -> Recipe:
        """Only a camera's teacher can learn from so little. `along` limits the power source."""
        ignition_s = min(recipe.supervisor.ignition_s, tack_s_of(self.group.welds, recipe) / 2)
        for weld in self.group.welds:
            lit_s, out_s, _ = weld.burning
            weld.start_s, weld.end_s = weld.began_s + lit_s + ignition_s, weld.began_s + out_s
            weld.tail_s = ignition_s / 5
        for sense in Layout.of(recipe).senses_in_use:
            if sense.spec.traits(recipe.senses[sense.name]).arc != ArcPerception.SEES:
                recipe = recipe.changed(sense.name, enabled=False)
        return recipe

    def conclude(self, by_sense: Mapping[str, Taught]) -> None:
        lessons = self.lessons
        for name, taught in by_sense.items():
            lessons.take(name, taught)
            lessons.oddness[name] = taught.oddness
        self._learn_reinforcement(by_sense)
        usual = lessons.learnt_welds()
        welds = usual if len(usual) > 2 else lessons.welds
        if self._is_tack:
            self._take(tack_shape(welds, self._recipe))
        else:
            self._take(seam_shape(welds, self._recipe, lessons.keep_all, self._is_one_of_many))

    def _learn_reinforcement(self, by_sense: Mapping[str, Taught]) -> None:
        """The cap that a second profiler saw is what the pass deposits beyond its groove."""
        profilers = {n: s for n, s in self._recipe.senses.items() if isinstance(s, BeadSettings)}
        caps_mm2 = [
            taught.settings["area_mm2"]
            for name, taught in by_sense.items()
            if name in profilers and profilers[name].joint in ("bead", "butt")
        ]
        for name, settings in profilers.items():
            is_unset = "reinforcement_mm2" not in settings.model_fields_set
            if settings.joint == "groove" and is_unset and len(caps_mm2) == 1:
                self.lessons.section(name)["reinforcement_mm2"] = caps_mm2[0]

    def _take(self, shape: Shape) -> None:
        lessons = self.lessons
        for name, keys in shape.sections.items():
            lessons.content[name] = keys | lessons.section(name)
        for sense, tables in shape.along.items():
            lessons.section("along")[sense] = tables | lessons.section("along").get(sense, {})
            rooms = ", ".join(f"{name} ±{_least_room(rows):.2g}" for name, rows in tables.items())
            lessons.notes[sense].append(
                f"Along the seam it is also held, at the closest, to {rooms}."
            )
        for warning in shape.warnings:
            lessons.warn(warning)
        for weld, what in shape.odd.items():
            scores = list(lessons.oddness.get(what, [0.0] * len(lessons.welds)))
            scores[lessons.welds.index(weld)] = math.inf
            lessons.oddness[what] = scores
        if not shape.sections and not self._recipe.procedure.seam_length_mm:
            are_whole = all(weld.is_whole for weld in lessons.welds)
            lessons.warn(_NO_LENGTH_NOTE if are_whole else _CUT_NOTE)


def _least_room(rows: Sequence[Row]) -> float:
    return min((high - low) / 2 for _, low, _, high in rows)


def gather(lessons: Lessons, seams: Sequence[SeamLesson]) -> None:
    """One seam is the recipe itself. Each of several keeps what it does not share."""
    numbers = {weld: number for number, weld in enumerate(lessons.welds)}
    for seam in seams:
        for name, scores in seam.lessons.oddness.items():
            gathered = list(lessons.oddness.get(name, [0.0] * len(numbers)))
            for weld, score in zip(seam.lessons.welds, scores, strict=True):
                gathered[numbers[weld]] = score
            lessons.oddness[name] = gathered
    if len(seams) == 1:
        _gather_one(lessons, seams[0])
        return
    _share_fixed_keys(lessons, seams)
    lessons.content["seams"] = [_entry(lessons.content, seam) for seam in seams]
    lessons.notes["seams"] += [_SEAMS_NOTE, _ALONG_NOTE]
    for index, seam in enumerate(seams):
        label, own = seam.group.label, seam.lessons
        notes = (f"{n}: {note}" if n else note for n, notes in own.notes.items() for note in notes)
        lessons.notes[f"seams.{index}"] += [f"Taught on {len(own.welds)} welds of {label}.", *notes]
        lessons.warnings += [f"{label}: {warning}" for warning in own.warnings]
        lessons.sensitivities |= {f"{n}, {label}": each for n, each in own.sensitivities.items()}


def _naming_keys(seam: SeamLesson) -> dict[str, Any]:
    entry = seam.group.entry
    return {key: entry[key] for key in SeamSettings.model_fields if key in entry and key != "along"}


def _gather_one(lessons: Lessons, seam: SeamLesson) -> None:
    own = seam.lessons
    lessons.content = own.content
    lessons.warnings += own.warnings
    lessons.sensitivities |= own.sensitivities
    for name, notes in own.notes.items():
        lessons.notes[name] += notes
    lessons.notes["along"].append(_ALONG_NOTE)
    if describes_parts([seam.group]):
        lessons.content["seams"] = [_naming_keys(seam)]
        lessons.notes["seams"].append("A part needs these welds. An entry with no name fits any.")


def _share_fixed_keys(lessons: Lessons, seams: Sequence[SeamLesson]) -> None:
    """A sense that one seam's teacher turned off stays on for the others, with no say in it."""
    for name in Recipe.model_validate(lessons.content).senses:
        taught = [seam.lessons for seam in seams if name in seam.lessons.oddness]
        unused = [own for own in taught if not own.section(name).get("enabled", True)]
        if unused and len(unused) == len(taught):
            lessons.section(name)["enabled"] = False
        for own in unused:
            own.section(name).update(required=False, vouches=False)


def _entry(shared: dict[str, Any], seam: SeamLesson) -> dict[str, Any]:
    entry = _naming_keys(seam)
    for name, section in seam.lessons.content.items():
        if name == "along":
            entry[name] = section
        elif isinstance(section, dict):
            usual = shared.get(name, {})
            own = {k: v for k, v in section.items() if k not in FIXED_KEYS and usual.get(k) != v}
            if own:
                entry[name] = own
    return entry
