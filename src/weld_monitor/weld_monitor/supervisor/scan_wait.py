"""Waits for the scan after one weld, and gathers what each scanning sense sees in it."""

import math

from weld_monitor.core.evidence import SCANNED, Evidence
from weld_monitor.core.seams import comparable
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.samples import Arc, CellState

# The last profiles reach the supervisor this long after the cell has ended the scan.
_LATE_S = 0.1
_CLOSEST_MM = 0.2
_MOST_SAMPLES = 20_000
# A scan that has gone on for this many lengths of the weld, and this much more, is stuck on.
_LONGEST_SHARE, _LONGEST_EXTRA_MM = 3.0, 1000.0


class Sweep:
    """One sense's samples, evenly thinned, and where the robot was."""

    def __init__(self) -> None:
        self.samples: list[Evidence] = []
        self.path = TorchPath()
        self.reached_mm = -math.inf
        self._spacing_mm = _CLOSEST_MM

    def add(self, evidence: Evidence, cell: CellState) -> bool:
        """Says whether the scan has moved on."""
        scanned_mm = evidence.measures[SCANNED]
        if scanned_mm < self.reached_mm + self._spacing_mm:
            return False
        self.reached_mm = scanned_mm
        self.samples.append(evidence)
        self.path.follow(scanned_mm, cell)
        if len(self.samples) == _MOST_SAMPLES:
            self.samples, self._spacing_mm = self.samples[::2], 2 * self._spacing_mm
        return True


class ScanWait:
    """Only a signal that has been off since the weld began starts its scan, and only once."""

    def __init__(self, wait_s: float) -> None:
        self._wait_s = wait_s
        self.sweeps: dict[str, Sweep] = {}
        self.has_begun = False
        self.missed = "no scan followed the weld"
        self._cell = CellState()
        self._was_off = False
        self._ended_s = math.inf
        self._moved_s = -math.inf

    def follow(self, cell: CellState, welded: CellState, now_s: float) -> None:
        """`welded` is the state that names the weld."""
        self._cell = cell
        if not cell.scan:
            self._was_off = True
            if self.has_begun:
                self._ended_s = min(self._ended_s, now_s)
        elif (self._was_off or not welded.scan) and cell.arc != Arc.ON and not self.has_begun:
            if other := _other_name(cell, welded):
                self.missed = f"the only scan after the weld was of {other}"
            else:
                self.has_begun, self._moved_s = True, now_s

    def hear(self, evidence: Evidence, now_s: float) -> None:
        if self.has_begun and SCANNED in evidence.measures and now_s <= self._ended_s + _LATE_S:
            sweep = self.sweeps.get(evidence.sense) or Sweep()
            self.sweeps[evidence.sense] = sweep
            if sweep.add(evidence, self._cell):
                self._moved_s = now_s

    def is_over(self, now_s: float, since_s: float, welded: CellState, length_mm: float) -> bool:
        """`since_s` is when the weld ended."""
        if self.has_begun:
            reached_mm = max((each.reached_mm for each in self.sweeps.values()), default=0.0)
            is_stuck = reached_mm > _LONGEST_SHARE * length_mm + _LONGEST_EXTRA_MM
            has_stood = now_s - self._moved_s > self._wait_s
            return now_s > self._ended_s + _LATE_S or is_stuck or has_stood
        if welded.part and self._cell.part not in ("", welded.part):
            self.missed = "the cell went on to another part with no scan"
            return True
        return now_s - since_s > self._wait_s


def _other_name(cell: CellState, welded: CellState) -> str:
    """Some cells give names only while they weld, so no name is no other."""
    if cell.part and welded.part and cell.part != welded.part:
        return f"part '{cell.part}'"
    if cell.seam and welded.seam and comparable(cell.seam) != comparable(welded.seam):
        return f"seam '{cell.seam}'"
    return ""
