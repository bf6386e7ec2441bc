"""Learns how much each sense's measures change along a good weld."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, cast

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import supervisor_plan
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.teaching.good_weld import GoodWeld
from weld_monitor.app.teaching.lessons import Lessons
from weld_monitor.core.traits import Telltale
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.changes import LIMIT, Comparer, Comparison, UsualChanges, joint_change
from weld_monitor.supervisor.component import SupervisorComponent
from weld_monitor.supervisor.plan import Plan

_KEY = "usual_changes_percent"
_FEWEST_WELDS = 5
# Judged by the others, no taught weld may score more than this.
_MOST_FOR_TAUGHT = 0.6 * LIMIT
_WIDENING = 1.05
_UNTAUGHT_NOTE = (
    f"Faint defects pass: finding them takes two kinds of sense, and {_FEWEST_WELDS} good welds "
    "that burn for 4 s or more at a steady wire feed and speed."
)
_Squares = Mapping[tuple[str, Telltale], float]


def watch_changes(monitor: OfflineMonitor, found: dict[int, list[Comparison]]) -> None:
    """Fills in the comparisons of each weld that the monitor sees, by the weld's number."""
    supervisor = cast(SupervisorComponent, monitor.bus.components["supervisor"]).supervisor
    comparers: dict[tuple[int, str], Comparer] = {}

    def compare(weld: int, reading: Reading) -> None:
        if not reading.is_main:
            return
        if (weld, reading.sense) not in comparers:
            comparers[weld, reading.sense] = Comparer(supervisor.plan.senses[reading.sense].traits)
        if comparison := comparers[weld, reading.sense].add(reading):
            found.setdefault(weld, []).append(comparison)

    supervisor.on_reading = compare


def forget_changes(lessons: Lessons) -> None:
    """Those of a starting recipe were taught with other looks and models."""
    for content in (lessons.content, *lessons.content.get("seams", ())):
        content.get("supervisor", {}).pop(_KEY, None)


def learn_changes(
    lessons: Lessons, recipe: Recipe, seen: Mapping[GoodWeld, Sequence[Comparison]]
) -> bool:
    """Says whether any seam got them."""
    plan, learnt = supervisor_plan(Layout.of(recipe), recipe), False
    entries: list[tuple[dict[str, Any], str]] = [(lessons.content, "supervisor")]
    if len(lessons.welds_by_seam) > 1:
        entries = [(entry, f"seams.{n}") for n, entry in enumerate(lessons.content["seams"])]
    for (content, place), welds in zip(entries, lessons.welds_by_seam, strict=True):
        if usual := usual_changes([seen[weld] for weld in welds if weld in seen], plan):
            content.setdefault("supervisor", {})[_KEY] = usual
            learnt = True
        else:
            lessons.notes[place].append(_UNTAUGHT_NOTE)
    return learnt


def usual_changes(welds: Sequence[Sequence[Comparison]], plan: Plan) -> UsualChanges:
    """Empty if too few senses were compared in enough welds."""
    squares = [_mean_squares(weld) for weld in welds]
    enough = [
        key
        for key in dict.fromkeys(key for own in squares for key in own)
        if sum(key in own for own in squares) >= _FEWEST_WELDS
    ]
    if len({plan.senses[sense].settings.kind for sense, _ in enough}) < 2:
        return {}
    room = 1.0
    for index, weld in enumerate(welds):
        others = squares[:index] + squares[index + 1 :]
        while max(scores(weld, plan, _usual(others, enough, room)), default=0) > _MOST_FOR_TAUGHT:
            room *= _WIDENING
    return _usual(squares, enough, room)


def scores(weld: Sequence[Comparison], plan: Plan, usual: UsualChanges) -> Iterator[float]:
    """The joint change at each place."""
    by_block = defaultdict(list)
    for comparison in weld:
        by_block[comparison.block].append(comparison)
    return (joint_change(of_one_place, plan, usual) for of_one_place in by_block.values())


def _mean_squares(weld: Sequence[Comparison]) -> _Squares:
    squares = defaultdict(list)
    for comparison in weld:
        for change in comparison.changes:
            squares[comparison.sense, change.telltale].append(change.percent**2)
    return {key: fmean(values) for key, values in squares.items()}


def _usual(
    welds: Sequence[_Squares], keys: Sequence[tuple[str, Telltale]], room: float
) -> UsualChanges:
    usual: dict[str, dict[str, float]] = {}
    for sense, telltale in keys:
        squares = [weld[sense, telltale] for weld in welds if (sense, telltale) in weld]
        percent = room * max(math.sqrt(fmean(squares)), telltale.least_percent)
        usual.setdefault(sense, {})[telltale.measure] = float(f"{percent:.3g}")
    return usual
