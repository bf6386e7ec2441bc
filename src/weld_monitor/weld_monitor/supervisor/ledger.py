"""The account of one weld: its findings and the result."""

import math
from collections.abc import Sequence
from dataclasses import replace

from weld_monitor.core.decisions import Finding, Verdict, WeldSummary
from weld_monitor.samples import CellState, Header
from weld_monitor.supervisor.fusion import Alarm

# Past this many, a cause's latest finding is stretched instead of another being added.
MAX_FINDINGS = 200


class Ledger:
    def __init__(self, number: int, cell: CellState, shadow: bool) -> None:
        self._number, self.cell, self._shadow = number, cell, shadow
        self._findings: list[Finding] = []
        self._latest: dict[tuple[str, ...], int] = {}
        self._open: set[tuple[str, ...]] = set()
        self._stop_mm = math.nan
        self.stop: Finding | None = None
        self.doubt = ""
        self.changed = True

    def note(self, present: Sequence[Finding], torch_mm: float) -> None:
        """Takes all that is wrong just now; what was wrong at the last call too is stretched."""
        still_open = set()
        for finding in present:
            key = (finding.cause, *(finding.senses if finding.sensor_fault else ()))
            still_open.add(key)
            full = len(self._findings) >= MAX_FINDINGS and key in self._latest
            if key in self._open or full:
                known = self._findings[self._latest[key]]
                self._findings[self._latest[key]] = replace(
                    known,
                    end_mm=max(known.end_mm, finding.end_mm),
                    senses=tuple(dict.fromkeys(known.senses + finding.senses)),
                )
            else:
                self._latest[key] = len(self._findings)
                self._findings.append(finding)
                self.changed = True
            if finding.reaction == "stop" and self.stop is None:
                self.stop, self._stop_mm = finding, torch_mm
        self._open = still_open

    def judge(self) -> tuple[Verdict, str]:
        defects = [f for f in self._findings if f.rejects_part]
        if defects:
            if self.stop and self.stop.sensor_fault:
                return Verdict.NOT_OK, f"{describe(defects[0])}; {describe(self.stop)}"
            return Verdict.NOT_OK, describe(self.stop or defects[0])
        if self.stop:
            return Verdict.NOT_DECIDABLE, describe(self.stop)
        if self.doubt:
            return Verdict.NOT_DECIDABLE, self.doubt
        missing = self._degraded()
        return Verdict.OK, f"judged without {', '.join(missing)} in part" if missing else ""

    def _degraded(self) -> tuple[str, ...]:
        lost = (f.senses for f in self._findings if f.sensor_fault and f.reaction != "stop")
        return tuple(sorted({sense for senses in lost for sense in senses}))

    def summary(
        self, header: Header, verdict: Verdict, reason: str, duration_s: float, length_mm: float
    ) -> WeldSummary:
        self.changed = False
        finished = verdict != Verdict.NONE
        return WeldSummary(
            header=header,
            weld=self._number,
            job=self.cell.job,
            part=self.cell.part,
            seam=self.cell.seam,
            shadow=self._shadow,
            finished=finished,
            result=(verdict if finished else Verdict.NOT_DECIDABLE).name.lower(),
            reason=reason,
            duration_s=duration_s,
            length_mm=length_mm,
            stop_s=self.stop.time_s if self.stop else math.nan,
            stop_mm=self._stop_mm,
            findings=tuple(self._findings),
            degraded=self._degraded(),
        )


def finding_of(alarm: Alarm, reaction: str, time_s: float) -> Finding:
    place_mm = alarm.start_mm, alarm.end_mm
    return Finding(alarm.defect, False, alarm.senses, reaction, *place_mm, time_s, alarm.detail)


def describe(finding: Finding) -> str:
    return f"{finding.cause} at {finding.start_mm:.1f} mm: {finding.detail}"
