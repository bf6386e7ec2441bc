"""Follows the parts through the cell, and gives each its verdict."""

from collections.abc import Sequence

from weld_monitor.core.decisions import PartSummary, Verdict, WeldSummary
from weld_monitor.core.seams import DueWeld
from weld_monitor.samples import CellState, Header
from weld_monitor.supervisor.part import Assignment, Part

# A part that comes back within this many, from another station or for rework, goes on.
REMEMBERED_PARTS = 100


class Parts:
    """`earlier` has the serial numbers welded before a restart, or is None if they are lost."""

    def __init__(self, earlier: Sequence[str] | None = ()) -> None:
        self._earlier = earlier
        self._recent: dict[str, Part] = {}  # the latest last
        self._part: Part | None = None
        self._is_judged = True
        self._last_due: DueWeld | None = None
        self._summaries: list[PartSummary] = []
        self._saw_start = False
        self.revision = 0  # goes up whenever `assign` may give another answer
        self.serials = tuple(earlier or ())
        self.last_serial, self.last_verdict, self.verdicts = "", Verdict.NONE, 0

    def expect_whole_part(self) -> None:
        self._saw_start = True

    def assign(self, due: Sequence[DueWeld], cell: CellState) -> Assignment:
        """What a weld would be that the cell began now."""
        return self._part_of(due, cell).assign(due, cell.job, cell.seam)

    def _part_of(self, due: Sequence[DueWeld], cell: CellState) -> Part:
        part = self._recent.get(cell.part)
        if part is None or part.is_full:
            return Part(cell.part)
        # With no serial numbers, a seam that is done already begins the next part.
        if not cell.part and part.assign(due, cell.job, cell.seam).is_repeat:
            return Part(cell.part)
        if not cell.part and part.is_complete and part.to_redo is None:
            return Part(cell.part)
        return part

    def note_welding(self, serial: str) -> None:
        """A part that is welded again has no verdict until that weld has one."""
        if serial and serial == self.last_serial:
            self.last_verdict = Verdict.NONE
        if serial and serial not in self.serials[-1:]:
            others = (each for each in self.serials if each != serial)
            self.serials = (*others, serial)[-REMEMBERED_PARTS:]

    def note_idle(self, serial: str, header: Header) -> None:
        """Some cells name the part only while they weld, so no name ends none."""
        if self._part and serial not in ("", self._part.serial):
            self._conclude(header)

    def redo_last_weld(self) -> None:
        """After an acknowledged stop, the same seam's next weld repairs the stopped one."""
        self.revision += 1
        if self._part:
            self._part.to_redo = self._last_due

    def add(self, summary: WeldSummary, due: Sequence[DueWeld], cell: CellState) -> Assignment:
        """Takes each finished weld, with the cell's state that names it."""
        self.revision += 1
        part = self._part_of(due, cell)
        assignment = part.assign(due, cell.job, cell.seam)
        if not (due or cell.part):
            return assignment
        if part is not self._part:
            self._conclude(summary.header)
            self._take_up(part)
        part.add(summary, assignment, due)
        self._is_judged = False
        self._last_due = None if summary.result == "ok" else assignment.due
        if part.is_complete:
            self._conclude(summary.header)
        else:
            self._summaries.append(part.summary(summary.header, finished=False))
        return assignment

    def _take_up(self, part: Part) -> None:
        is_first = self._part is None
        if is_first and not self._saw_start:
            part.unwatched = "it may have been welded before monitoring began"
        if is_first if self._earlier is None else part.serial in self._earlier:
            part.doubt = "the monitor was restarted after this part was begun"
        self._part = part
        self._recent.pop(part.serial, None)
        self._recent[part.serial] = part
        if len(self._recent) > REMEMBERED_PARTS:
            del self._recent[next(iter(self._recent))]

    def close(self, header: Header, is_whole: bool) -> None:
        if self._part and not is_whole:
            self._part.unwatched = "monitoring ended before the part did"
        self._conclude(header)

    def _conclude(self, header: Header) -> None:
        if self._part and not self._is_judged:
            self._is_judged = True
            summary = self._part.summary(header, finished=True)
            self._summaries.append(summary)
            self.last_serial, self.last_verdict = summary.part, Verdict[summary.result.upper()]
            self.verdicts += 1

    def take_summaries(self) -> list[PartSummary]:
        summaries, self._summaries = self._summaries, []
        return summaries
