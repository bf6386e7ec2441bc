"""What teaching knows of one good weld."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.traits import Followed

FEWEST_WELDS = 3
# A length, an order or a gap is learnt if this share of the welds or parts agree on it.
AGREEING_SHARE = 0.7
SHORTEST_MAIN_S = 1.0
# The senses notice late that the arc is out, so the end of the main phase is not learnt from.
_TAIL_S = 0.25
# Ignition and afterglow, on either side of the main phase.
_ENDS_S = 0.75
_SHORTEST_GAP_S = 0.25
_STANDING_MM = 0.2

Measure = tuple[str, Followed]  # with the name of its sense


class Trace:
    """One measure through a weld. Times count from the weld's start."""

    def __init__(self) -> None:
        self._rows = array("f")

    def add(self, time_s: float, place_mm: float, value: float) -> None:
        self._rows.extend((time_s, place_mm, value))

    def rows(self) -> np.ndarray:
        return np.array(self._rows, float).reshape(-1, 3)


@dataclass(eq=False)
class GoodWeld:
    """Times count from its recording's start. `start` and `end` are those of its main phase."""

    path: Path
    number: int
    began_s: float
    summary: WeldSummary
    start_s: float
    start_mm: float
    end_s: float
    end_mm: float
    seam_entry: int = 0  # of the starting recipe
    # Whether it is known to have been recorded from ignition to crater, and not cut from more.
    is_whole: bool = False
    has_speed: bool = False
    tail_s: float = _TAIL_S
    pauses_s: list[tuple[float, float]] = field(default_factory=list)  # between its stitches
    scan_s: tuple[float, float] | None = None  # the scan after it
    traces: dict[Measure, Trace] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return weld_name(self.path, self.number)

    @property
    def speed_mm_s(self) -> float:
        return (self.end_mm - self.start_mm) / max(self.end_s - self.start_s, 1e-3)

    @property
    def is_short(self) -> bool:
        return self.end_s - self.start_s < SHORTEST_MAIN_S

    @property
    def burning(self) -> tuple[float, float, float]:
        """When the arc lit and went out, from the weld's start, and the length between."""
        lit = [each for each in self.summary.seam_map if each.zone != "unwelded"]
        if not lit:
            return 0.0, self.summary.duration_s, self.summary.length_mm
        return lit[0].start_s, lit[-1].end_s, lit[-1].end_mm - lit[0].start_mm

    @property
    def burnt_s(self) -> float:
        return self.burning[1] - self.burning[0]

    @property
    def length_mm(self) -> float:
        return self.burning[2]

    def _torch(self) -> np.ndarray:
        """Rows of time and place, from a sense that looks at the torch."""
        own = (trace for (_, followed), trace in self.traces.items() if followed.follows_trims)
        return next(own, Trace()).rows()[:, :2]

    @property
    def dwell_s(self) -> float:
        """How long the arc burned at the very end of the seam."""
        times_s, places_mm = self._torch().T
        if not len(times_s):
            return 0.0
        return float(times_s[-1] - times_s[places_mm >= places_mm[-1] - _STANDING_MM][0])

    @property
    def travel_speed_mm_s(self) -> float:
        """The usual speed while the torch moves."""
        steps_s, steps_mm = np.diff(self._torch(), axis=0).T
        speeds = steps_mm / steps_s
        moving = speeds[speeds > self.speed_mm_s / 2]
        return float(np.median(moving)) if len(moving) else self.speed_mm_s

    def gaps(self) -> np.ndarray:
        """A row for each time that the arc was out in mid-weld: from and to in s, then in mm."""
        inner = (each for each in self.summary.seam_map[1:-1] if each.zone == "unwelded")
        rows = np.array([(g.start_s, g.end_s, g.start_mm, g.end_mm) for g in inner]).reshape(-1, 4)
        return rows[rows[:, 1] - rows[:, 0] >= _SHORTEST_GAP_S]

    def settled(self, measure: Measure, ignition_s: float) -> np.ndarray:
        """The places and values that the measure had while the arc burned, past each ignition."""
        rows = self.traces.get(measure, Trace()).rows()
        lit_s, out_s, _ = self.burning
        if not self.is_short:
            out_s -= self.dwell_s
        wanted = (rows[:, 0] >= lit_s + ignition_s) & (rows[:, 0] <= out_s)
        for start_s, end_s, *_ in self.gaps():
            wanted &= (rows[:, 0] < start_s) | (rows[:, 0] > end_s + ignition_s)
        return rows[wanted, 1:]

    def is_near(self, now_s: float) -> bool:
        return self.start_s - _ENDS_S <= now_s <= self.end_s + _ENDS_S or self.is_scanned(now_s)

    def is_scanned(self, now_s: float) -> bool:
        return self.scan_s is not None and self.scan_s[0] <= now_s <= self.scan_s[1]

    def shows(self, now_s: float, lag_mm: float = 0.0) -> bool:
        """Whether a sensor this far behind the torch is looking at the main phase."""
        lag_s = lag_mm / max(self.speed_mm_s, 1e-3)
        if not self.start_s + lag_s <= now_s <= self.end_s - self.tail_s:
            return False
        return not any(a - self.tail_s <= now_s - lag_s <= b for a, b in self.pauses_s)


def weld_name(path: Path, number: int) -> str:
    return f"{path} (weld {number})" if number > 1 else str(path)


def are_mostly_short(welds: Sequence[GoodWeld]) -> bool:
    return 2 * sum(weld.is_short for weld in welds) >= len(welds)
