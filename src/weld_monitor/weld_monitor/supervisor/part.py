"""The account of one part: which of its welds were made, and how."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from weld_monitor.core.decisions import PartSummary, PartWeld, Verdict, WeldSummary
from weld_monitor.core.seams import MAX_WELDS_A_PART, DueWeld, fitting, seam_label
from weld_monitor.samples import Header

_NAMED_IN_REASON = 5


@dataclass(frozen=True, slots=True)
class Assignment:
    """What a weld is to its part. `due` is None if the recipe does not list its seam."""

    due: DueWeld | None = None
    repairs: int = 0
    is_repeat: bool = False


class Part:
    """`unwatched` says why some of its welds may have been made out of the monitor's sight."""

    def __init__(self, serial: str) -> None:
        self.serial = serial
        self.doubt = self.unwatched = ""
        self.to_redo: DueWeld | None = None
        self._job, self._shadow = 0, False
        self._welds: list[PartWeld] = []
        self._made: dict[DueWeld, PartWeld | None] = {}  # the weld that counts for each
        self._unlisted: list[PartWeld] = []
        self._repeated: list[DueWeld] = []

    @property
    def is_complete(self) -> bool:
        return bool(self._made) and all(self._made.values())

    def assign(self, due: Sequence[DueWeld], job: int, seam: str) -> Assignment:
        """Takes the next weld of this seam for a new one, else for a repair, else for a repeat."""
        candidates = fitting(due, job, seam)
        if not candidates:
            return Assignment()
        made = {each: weld for each in candidates if (weld := self._made.get(each))}
        if self.to_redo in made:
            return Assignment(self.to_redo, made[self.to_redo].weld)
        for each in candidates:
            if each not in made:
                return Assignment(each)
        for each, weld in made.items():
            if weld.result != "ok":
                return Assignment(each, weld.weld)
        repeats = sum(each in made for each in self._repeated)
        return Assignment(candidates[repeats % len(candidates)], is_repeat=True)

    def add(self, summary: WeldSummary, assignment: Assignment, due: Sequence[DueWeld]) -> None:
        own = assignment.due
        label = own.label if own else seam_label(summary.seam)
        weld = PartWeld(summary.weld, label, summary.result, summary.reason, assignment.repairs)
        self._job, self._shadow, self.to_redo = summary.job, summary.shadow, None
        self._welds.append(weld)
        if own is None:
            self._unlisted.append(weld)
            return
        for each in due:
            if each.part_type == own.part_type:
                self._made.setdefault(each, None)
        if assignment.is_repeat:
            self._repeated.append(own)
        else:
            self._made[own] = weld

    @property
    def is_full(self) -> bool:
        """A cell that never changes its serial number must not use up the memory."""
        return len(self._welds) >= 2 * MAX_WELDS_A_PART

    def summary(self, header: Header, finished: bool) -> PartSummary:
        missing = tuple(each.label for each, weld in self._made.items() if weld is None)
        repeated = tuple(dict.fromkeys(each.label for each in self._repeated))
        told = PartSummary(
            header,
            self.serial,
            self._job,
            self._shadow,
            finished,
            Verdict.NOT_DECIDABLE.name.lower(),
            "the part is not finished",
            tuple(self._welds),
            missing,
            repeated,
        )
        if not finished:
            return told
        verdict, reasons = self._judge(missing, repeated)
        if len(reasons) > _NAMED_IN_REASON:
            reasons[_NAMED_IN_REASON:] = [f"and {len(reasons) - _NAMED_IN_REASON} more"]
        return replace(told, result=verdict.name.lower(), reason="; ".join(reasons))

    def _judge(self, missing: Sequence[str], repeated: Sequence[str]) -> tuple[Verdict, list[str]]:
        counted = [*filter(None, self._made.values()), *self._unlisted]
        faults = [f"{w.seam} is not ok: {w.reason}" for w in counted if w.result == "not_ok"]
        faults += [f"{label} was welded again after it was ok" for label in repeated]
        doubts = [self.doubt] if self.doubt else []
        if self.unwatched:
            doubts += [f"{label} is missing, but {self.unwatched}" for label in missing]
        else:
            faults += [f"{label} is missing" for label in missing]
        doubts += [
            f"{weld.seam} is not decidable: {weld.reason}"
            for weld in counted
            if weld.result == "not_decidable"
        ]
        if faults:
            return Verdict.NOT_OK, faults + doubts
        if self._unlisted and not doubts:
            doubts.append(f"the recipe's `seams` do not list {self._unlisted[0].seam}")
        if doubts:
            return Verdict.NOT_DECIDABLE, doubts
        repairs = (weld for weld in counted if weld.repairs)
        return Verdict.OK, [f"weld {w.weld} repaired {w.seam} (weld {w.repairs})" for w in repairs]
