"""Finds faint defects: small changes that several senses show at the same place on the seam.

Each stretch of a weld is compared with the stretch before it, so that a cell that differs from day
to day counts for nothing. A change is measured in those that the taught welds usually showed.
"""

import math
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from weld_monitor.core.evidence import ANOMALY
from weld_monitor.core.traits import ArcPerception, Telltale, Traits
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.fusion import Alarm
from weld_monitor.supervisor.plan import Plan

# Senses are lined up in blocks of the time at which the torch was at the spot that they show.
_BLOCK_S = 0.2
# While the torch stands, a profiler shows one spot, and so stays in one block.
_MOST_IN_BLOCK = 1000
# A stretch outlasts a puff of smoke or a burst of grinding.
_STRETCH_BLOCKS, _FEWEST_JUDGED = 10, 8
_FEWEST_BEFORE, _MOST_BEFORE = 5, 15
# In usual changes. A sense scores what it shows beyond the ordinary, but never the limit alone.
_ORDINARY, MOST_FROM_ONE, LIMIT = 2.0, 3.0, 4.0
_SHOWN_BLOCKS = 5
# The profiler may come to a place this much later than the torch.
_REMEMBERED_BLOCKS = 3000

UsualChanges = Mapping[str, Mapping[str, float]]  # in percent, by sense and measure


class Change(NamedTuple):
    telltale: Telltale
    before: float
    after: float

    @property
    def percent(self) -> float:
        """By logarithms, so that a rise and a fall weigh the same."""
        return 100 * math.log(self.after / self.before)

    def size(self, usual_percent: float) -> float:
        times = self.percent / usual_percent
        return max(self.telltale.side * times, 0.0) if self.telltale.side else abs(times)


class Comparison(NamedTuple):
    """One sense's stretch that ends with `block`, against the weld before it."""

    sense: str
    block: int
    start_mm: float
    end_mm: float
    changes: Sequence[Change]

    def _sizes(self, usual: UsualChanges) -> list[tuple[float, Change]]:
        own = usual.get(self.sense, {})
        known = (change for change in self.changes if change.telltale.measure in own)
        return [(change.size(own[change.telltale.measure]), change) for change in known]

    def size(self, usual: UsualChanges) -> float:
        return math.hypot(*(size for size, _ in self._sizes(usual)))

    def _is_resized(self, usual: UsualChanges) -> bool:
        """A bead that grows or shrinks all round has passed a tack or a gap, and kept its shape."""
        sizes = [pair for pair in self._sizes(usual) if pair[1].telltale.is_bead_size]
        grown = [change.after > change.before for size, change in sizes if size > 1]
        return grown in ([True, True], [False, False])

    def points(self, usual: UsualChanges) -> float:
        if self._is_resized(usual):
            return 0.0
        return min(max(self.size(usual) - _ORDINARY, 0.0), MOST_FROM_ONE)

    def without_arc_levels(self) -> "Comparison":
        rest = [change for change in self.changes if not change.telltale.is_arc_level]
        return self._replace(changes=rest)

    def words(self, usual: UsualChanges) -> str:
        size, (telltale, before, after) = max(self._sizes(usual), key=lambda pair: pair[0])
        went, unit = "rose" if after > before else "fell", telltale.unit
        return (
            f"{self.sense}: {telltale.words} {went} from {before:.4g}{unit} to {after:.4g}{unit}, "
            f"{size:.1f} times its usual change"
        )


class _Block(NamedTuple):
    number: int
    start_mm: float
    means: dict[Telltale, float]


class Comparer:
    """Give it one sense's readings of a weld's main phase, in order."""

    def __init__(self, traits: Traits) -> None:
        self._traits = traits
        self._blocks: deque[_Block] = deque(maxlen=_STRETCH_BLOCKS + _MOST_BEFORE)
        self._number = 0
        self._readings: deque[Reading] = deque(maxlen=_MOST_IN_BLOCK)
        self._steady_from_s = -math.inf

    def add(self, reading: Reading) -> Comparison | None:
        """The first reading of a block ends the one before, and with it a stretch."""
        # A new setting changes what every sense finds, so no comparison reaches across one.
        if reading.steady_from_s != self._steady_from_s:
            self._steady_from_s = reading.steady_from_s
            self._readings.clear()
            self._blocks.clear()
        if reading.time_s - self._traits.window_s < self._steady_from_s:
            return None
        number = math.floor((reading.time_s - self._traits.window_s / 2) / _BLOCK_S)
        comparison = None
        if number > self._number and self._readings:
            self._blocks.append(_Block(self._number, self._readings[0].place_mm, self._means()))
            comparison = self._compare(self._readings[-1])
            self._readings.clear()
        self._number = max(number, self._number)
        self._readings.append(reading)
        return comparison

    def _means(self) -> dict[Telltale, float]:
        means = {}
        for telltale in self._traits.telltales:
            values = (each.measures.get(telltale.measure, 0.0) for each in self._readings)
            if measured := [value for value in values if value > 0]:
                means[telltale] = fmean(measured)
        return means

    def _compare(self, last: Reading) -> Comparison | None:
        first = self._number - _STRETCH_BLOCKS + 1
        stretch = [block for block in self._blocks if block.number >= first]
        earlier = [block for block in self._blocks if first - _MOST_BEFORE <= block.number < first]
        changes = []
        for telltale in self._traits.telltales:
            before, after = (
                [block.means[telltale] for block in blocks if telltale in block.means]
                for blocks in (earlier, stretch)
            )
            if len(before) >= _FEWEST_BEFORE and len(after) >= _FEWEST_JUDGED:
                changes.append(Change(telltale, _middle(before), _middle(after)))
        if not changes:
            return None
        return Comparison(last.sense, self._number, stretch[0].start_mm, last.place_mm, changes)


def _middle(values: Sequence[float]) -> float:
    """The mean of the middle half."""
    quarter = len(values) // 4
    return fmean(sorted(values)[quarter : len(values) - quarter])


def joint_change(of_one_place: Sequence[Comparison], plan: Plan, usual: UsualChanges) -> float:
    """Senses of one kind count as one, since two cameras see the same smoke.

    Whatever moves the arc's level shows in its current, sound and look at once. So those count
    as one too, but for what they show besides that level.
    """
    as_one: dict[str, float] = defaultdict(float)
    apart: dict[str, float] = defaultdict(float)
    for comparison in of_one_place:
        sense = plan.senses[comparison.sense]
        kind = sense.settings.kind
        witness = kind if sense.traits.arc == ArcPerception.NONE else "the arc"
        as_one[witness] = max(as_one[witness], comparison.points(usual))
        apart[kind] = max(apart[kind], comparison.without_arc_levels().points(usual))
    return max(sum(as_one.values()), sum(apart.values()))


class ChangeWatch:
    """Lives for one weld."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._usual = plan, plan.supervisor.usual_changes_percent
        self._comparers: dict[str, Comparer] = {}
        self._by_block: dict[int, list[Comparison]] = {}
        self._alarm: Alarm | None = None
        self._newest_block = self._alarm_until_block = 0

    def add(self, reading: Reading) -> None:
        sense = reading.sense
        if sense not in self._usual:
            return
        if sense not in self._comparers:
            self._comparers[sense] = Comparer(self._plan.senses[sense].traits)
        if comparison := self._comparers[sense].add(reading):
            self._newest_block = max(self._newest_block, comparison.block)
            if comparison.points(self._usual) > 0:
                self._weigh(comparison)

    def _weigh(self, comparison: Comparison) -> None:
        witnesses = self._by_block.setdefault(comparison.block, [])
        witnesses.append(comparison)
        if len(self._by_block) > _REMEMBERED_BLOCKS:
            del self._by_block[next(iter(self._by_block))]
        joint = joint_change(witnesses, self._plan, self._usual)
        if joint < LIMIT:
            return
        witnesses.sort(key=lambda each: -each.size(self._usual))
        told = [each.words(self._usual) for each in witnesses]
        detail = "; ".join(
            [*told, f"together they score {joint:.1f}, against a limit of {LIMIT:g}"]
        )
        senses = tuple(each.sense for each in witnesses)
        self._alarm = Alarm(ANOMALY, senses, comparison.start_mm, comparison.end_mm, detail)
        self._alarm_until_block = self._newest_block + _SHOWN_BLOCKS

    def alarms(self) -> list[Alarm]:
        is_recent = self._newest_block <= self._alarm_until_block
        return [self._alarm] if self._alarm and is_recent else []
