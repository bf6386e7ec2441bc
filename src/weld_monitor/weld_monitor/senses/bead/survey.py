"""Goes over a whole measured seam: its beads, what is wrong where, and each one's level."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.iso5817 import (
    JUDGED_ON_RAMPS,
    LEVELS,
    Check,
    LevelScreen,
    Limits,
    Rule,
)
from weld_monitor.senses.bead.seam import MAX_GAP_MM, SeamTracker
from weld_monitor.senses.bead.settings import BeadSettings, Level

NOT_ASSESSED = "not assessed"
BELOW_ALL = "below D"
# One stray profile in a dense scan is no imperfection.
MIN_LENGTH_MM = 1.0
_MIN_SHARE_MEASURED = 0.8
_FULL_SIZE_SHARE = 0.9
_FULL_SIZE = "at full size: the bead may go on beyond the scan"


@dataclass(frozen=True)
class Stretch:
    weld: int
    finding: str
    start_mm: float
    end_mm: float
    detail: str = ""


@dataclass(frozen=True)
class Grade:
    """`level` is the best that is met. Nothing smaller than `floor_mm` could have been seen."""

    weld: int
    imperfection: str
    iso_6520: str
    level: str
    worst: float = math.nan
    floor_mm: float = math.nan
    note: str = ""


class Weld:
    """One bead's profiles. Each stands for the seam from `edges[i]` to `edges[i + 1]`."""

    def __init__(
        self, number: int, beads: Sequence[BeadGeometry], edges: np.ndarray, settings: BeadSettings
    ) -> None:
        self._number, self._beads, self._edges, self._settings = number, beads, edges, settings
        self._length = float(edges[-1] - edges[0])
        self._ramp = min(settings.ramp_mm, self._length / 4)
        self._main = (edges[1:] > edges[0] + self._ramp) & (edges[:-1] < edges[-1] - self._ramp)
        self.stretches = [*self._ends(), *self._waves(), *self._gaps()]

    def _spans(self, mask: Sequence[bool] | np.ndarray) -> list[tuple[float, float]]:
        changes = np.flatnonzero(np.diff([0, *map(int, mask), 0]))
        spans = self._edges[changes].reshape(-1, 2).tolist()
        return [(start, end) for start, end in spans if end - start >= MIN_LENGTH_MM - 1e-9]

    def _ends(self) -> Iterator[Stretch]:
        areas = np.array([bead.area_mm2 for bead in self._beads])
        full = np.flatnonzero(areas >= _FULL_SIZE_SHARE * np.nanmedian(areas))
        start, grown, fading, end = self._edges[[0, full[0], full[-1] + 1, -1]].tolist()
        yield Stretch(self._number, "start", start, grown, "" if grown > start else _FULL_SIZE)
        yield Stretch(self._number, "stop", fading, end, "" if end > fading else _FULL_SIZE)

    def _waves(self) -> Iterator[Stretch]:
        tracker = SeamTracker(self._settings.model_copy(update={"ramp_mm": self._ramp}))
        humping, necking = np.zeros((2, len(self._beads)), bool)
        for index in range(np.flatnonzero(self._main).max(initial=-1) + 1):
            earlier = tracker.hump_mm
            tracker.follow(self._beads[index], self._edges.item(index))
            if tracker.hump_mm and tracker.hump_mm != earlier:
                start, end = (earlier or tracker.hump_mm)[0], tracker.hump_mm[1]
                humping[slice(*self._edges.searchsorted((start, end)))] = True
            if tracker.neck_from_mm is not None:
                necking[self._edges.searchsorted(tracker.neck_from_mm) : index + 1] = True
        for name, mask in (("humping", humping), ("necking", necking)):
            yield from (Stretch(self._number, name, *span) for span in self._spans(mask))

    def _gaps(self) -> Iterator[Stretch]:
        for start, end in self._spans([not (bead.valid or bead.sunk) for bead in self._beads]):
            bead = self._beads[int(self._edges.searchsorted(start, "right")) - 1]
            yield Stretch(
                self._number, "gap" if bead.bare else "not measured", start, end, bead.reason
            )

    def screen(
        self, limits: Limits, thickness_mm: float | None
    ) -> tuple[list[Grade], list[Stretch]]:
        """A grade for each imperfection, and the stretches that miss the recipe's level."""
        spans = list(pairwise(self._edges.tolist()))
        checks = {}
        for level in LEVELS:
            screen = LevelScreen(limits, level, self._settings, thickness_mm, self._length)
            checks[level] = [
                screen.check(bead, *span) for bead, span in zip(self._beads, spans, strict=True)
            ]
        grades, stretches = [], []
        for rule in screen.rules:
            grade, missing = self._grade(rule, checks, thickness_mm)
            grades.append(grade)
            stretches += missing
        unseen = "a profiler cannot see it"
        grades += [
            Grade(self._number, n, "", NOT_ASSESSED, note=unseen) for n in limits.not_assessed
        ]
        return grades, stretches

    def _grade(
        self, rule: Rule, checks: dict[Level, list[dict[str, Check]]], thickness_mm: float | None
    ) -> tuple[Grade, list[Stretch]]:
        """`checks` has, for each level, those of each section."""
        name, wanted = rule.imperfection, self._settings.quality_level
        judged = np.flatnonzero(self._main | (name in JUDGED_ON_RAMPS)).tolist()
        sizes: dict[int, float] = {}
        missed = {}
        for level in rule.levels:
            is_beyond = np.zeros(len(self._beads), bool)
            for index in judged:
                if check := checks[level][index].get(name):
                    sizes[index], is_beyond[index] = check.size, check.excess > 0
            missed[level] = self._spans(is_beyond)
        met: str = next((level for level in LEVELS if not missed.get(level)), BELOW_ALL)
        note = self._why_not(rule, thickness_mm, len(sizes) / max(len(judged), 1))
        if note and met != BELOW_ALL:
            met = NOT_ASSESSED
        if name == "toe_angle":
            worst, floor = min(sizes.values(), default=math.nan), math.nan
        else:
            worst = max(sizes.values(), default=math.nan)
            floor = float(np.nanmedian([bead.floor_mm for bead in self._beads]))
        grade = Grade(self._number, name, str(rule.reference), met, worst, floor, note)
        detail = f"beyond level {wanted}"
        return grade, [Stretch(self._number, name, *mm, detail) for mm in missed.get(wanted, [])]

    def _why_not(self, rule: Rule, thickness_mm: float | None, share_measured: float) -> str:
        if rule.imperfection.startswith("throat") and self._settings.throat_mm is None:
            return "give the nominal throat"
        if thickness_mm is None and any(limit.t or limit.short for limit in rule.levels.values()):
            return "give the plate thickness"
        if share_measured < _MIN_SHARE_MEASURED:
            return f"seen along only {share_measured:.0%} of the weld"
        return ""


def find_welds(
    beads: Sequence[BeadGeometry], positions_mm: np.ndarray, settings: BeadSettings
) -> list[Weld]:
    """`positions_mm` must not decrease. Only bare plate ends a weld: an unseen stretch does not."""
    steps = np.diff(positions_mm)
    edges = np.append(positions_mm, positions_mm[-1] + (np.median(steps) if len(steps) else 0))
    runs: list[list[int]] = []
    bare_mm = math.inf
    for index, bead in enumerate(beads):
        if bead.valid and bare_mm > MAX_GAP_MM:
            runs.append([index, index])
        if bead.valid or (bead.sunk and bare_mm <= MAX_GAP_MM):
            runs[-1][1], bare_mm = index, 0.0
        elif bead.bare:
            bare_mm += edges[index + 1] - edges[index]
    return [
        Weld(number, beads[first : last + 1], edges[first : last + 2], settings)
        for number, (first, last) in enumerate(runs, 1)
    ]
