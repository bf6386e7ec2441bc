"""Learns the shape of one seam where its good welds agree: length, stitches, crater, courses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.teaching.bands import Courses, tack_rows
from weld_monitor.app.teaching.good_weld import AGREEING_SHARE, FEWEST_WELDS, GoodWeld, Measure
from weld_monitor.core.along import Row

_ALIKE_LENGTH = 0.12
_SHORTEST_MM = 5.0
# The tolerance of the length allows for this much, and for this many standard deviations.
_LENGTH_SLACK_S, _LENGTH_SIGMAS = 0.4, 4.0
# Senses agree this late that the arc is out.
_AFTERGLOW_S = 0.75
_ALIKE_GAPS_S = 0.3
_FEWEST_SAMPLES = 5


@dataclass
class Shape:
    """`sections` has keys for the recipe. `odd` has the welds left out, and for what."""

    sections: dict[str, dict[str, Any]] = field(default_factory=dict)
    along: dict[str, dict[str, list[Row]]] = field(default_factory=dict)
    odd: dict[GoodWeld, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add_rows(self, measure: Measure, rows: list[Row]) -> None:
        if rows:
            self.along.setdefault(measure[0], {})[measure[1].measure] = rows


def tack_s_of(welds: Sequence[GoodWeld], recipe: Recipe) -> float:
    return recipe.procedure.tack_s or round(median(weld.burnt_s for weld in welds), 2)


def tack_shape(welds: Sequence[GoodWeld], recipe: Recipe) -> Shape:
    tack_s = tack_s_of(welds, recipe)
    shape = Shape({"procedure": {"tack_s": tack_s}})
    ignition_s = min(recipe.supervisor.ignition_s, tack_s / 2)
    for measure, rows in _settled(welds, ignition_s, 1).items():
        values = [float(np.median(each[:, 1])) for each in rows.values()]
        if measure[1].follows_trims and min(values) > 0:
            shape.add_rows(measure, tack_rows(measure[1], values))
    return shape


def gaps_of(welds: Sequence[GoodWeld]) -> list[tuple[float, float]]:
    """The gaps between the stitches, in mm, if most of the welds have the same."""
    all_gaps = [weld.gaps()[:, 2:] for weld in welds if weld.is_whole]
    count = Counter(map(len, all_gaps)).most_common(1)[0][0] if all_gaps else 0
    if not count:
        return []
    places_mm = np.array([gaps for gaps in all_gaps if len(gaps) == count])
    usual_mm = np.median(places_mm, axis=0).round(1)
    slack_mm = _ALIKE_GAPS_S * median(weld.speed_mm_s for weld in welds)
    alike = np.abs(places_mm - usual_mm).max(axis=(1, 2)) <= slack_mm
    are_in_order = (np.diff(usual_mm.ravel(), prepend=0) > 0).all()
    if alike.sum() < AGREEING_SHARE * len(welds) or not are_in_order:
        return []
    return [(start, end) for start, end in usual_mm.tolist()]


def seam_shape(
    welds: Sequence[GoodWeld], recipe: Recipe, keep_all: bool, keeps_steady: bool
) -> Shape:
    """`keeps_steady` gives the power source's measures a course even where they do not vary."""
    usual_mm = median(weld.length_mm for weld in welds)
    alike = [weld for weld in welds if abs(weld.length_mm - usual_mm) <= _ALIKE_LENGTH * usual_mm]
    needed = len(welds) if keep_all else max(FEWEST_WELDS, AGREEING_SHARE * len(welds))
    if len(alike) < needed or usual_mm < _SHORTEST_MM:
        return Shape()
    whole = [weld for weld in alike if weld.is_whole]
    if whole != alike and not _follow_one_programme(alike, usual_mm, recipe):
        alike = whole
    if len(alike) < needed:
        return Shape()
    speed_mm_s = max(median(weld.travel_speed_mm_s for weld in alike), 0.1)
    lengths_mm = np.array([weld.length_mm for weld in alike])
    shape = Shape(_extent(alike, lengths_mm, speed_mm_s, recipe))
    shape.odd = {weld: "length" for weld in welds if weld not in alike}
    length_mm, spread_s = float(np.median(lengths_mm)), float(lengths_mm.std()) / speed_mm_s
    for measure, rows in _settled(alike, recipe.supervisor.ignition_s, _FEWEST_SAMPLES).items():
        followed = measure[1]
        if followed.least_share and min(np.median(each[:, 1]) for each in rows.values()) <= 0:
            continue  # a meter that is not connected
        courses = Courses(followed, list(rows.values()), length_mm, speed_mm_s)
        if not (courses.varies or (keeps_steady and followed.follows_trims)):
            continue
        odd = [weld for weld, score in zip(rows, courses.oddness(), strict=True) if score > 1]
        shape.odd |= dict.fromkeys(odd, measure[0])
        if odd and not keep_all:
            usual = [each for weld, each in rows.items() if weld not in odd]
            courses = Courses(followed, usual, length_mm, speed_mm_s)
        table = courses.rows(spread_s)
        shape.add_rows(measure, table)
        if courses.varies and not table:
            shape.warnings.append(
                f"The {followed.words} varies along the seam, but not alike in the good welds, so "
                "it has one band for the whole seam. If these are several seams, name them."
            )
    return shape


def _follow_one_programme(welds: Sequence[GoodWeld], length_mm: float, recipe: Recipe) -> bool:
    """Pieces cut from longer welds would not share a ramp or a step, so such welds are whole."""
    speed_mm_s = max(median(weld.travel_speed_mm_s for weld in welds), 0.1)
    settled = _settled(welds, recipe.supervisor.ignition_s, _FEWEST_SAMPLES)
    return any(
        Courses(followed, list(rows.values()), length_mm, speed_mm_s).is_programmed
        for (_, followed), rows in settled.items()
        if followed.follows_trims
    )


def _extent(
    welds: Sequence[GoodWeld], lengths_mm: np.ndarray, speed_mm_s: float, recipe: Recipe
) -> dict[str, dict[str, Any]]:
    length_mm = round(float(np.median(lengths_mm)), 1)
    slack_mm = max(
        recipe.procedure.length_tolerance_percent / 100 * length_mm,
        _LENGTH_SLACK_S * speed_mm_s,
        _LENGTH_SIGMAS * float(lengths_mm.std(ddof=1)),
    )
    percent = round(min(100 * slack_mm / length_mm, 30), 1)
    procedure: dict[str, Any] = {"seam_length_mm": length_mm, "length_tolerance_percent": percent}
    if gaps_mm := gaps_of(welds):
        procedure["gaps_mm"] = gaps_mm
    fill_s = slack_mm / speed_mm_s + _AFTERGLOW_S
    # With no speed, the usual crater is part of the length, and any more would go unjudged.
    if all(weld.has_speed for weld in welds):
        fill_s = max(
            fill_s + 1.5 * max(weld.dwell_s for weld in welds), recipe.supervisor.crater_fill_s
        )
    if fill_s == recipe.supervisor.crater_fill_s:
        return {"procedure": procedure}
    return {"procedure": procedure, "supervisor": {"crater_fill_s": round(min(fill_s, 600), 1)}}


def _settled(
    welds: Sequence[GoodWeld], ignition_s: float, fewest: int
) -> dict[Measure, dict[GoodWeld, np.ndarray]]:
    """The measures that all the welds have, as rows of place and value."""
    found = {}
    for measure in welds[0].traces:
        rows = {weld: weld.settled(measure, ignition_s) for weld in welds}
        if all(len(each) >= fewest for each in rows.values()):
            found[measure] = rows
    return found
