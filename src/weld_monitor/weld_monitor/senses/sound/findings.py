"""A recording as stretches of time: its arcs, its sensor faults and the supervisor's alarms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.results import ArcSound

ARC, SENSOR_FAULT = "arc", "sensor_fault"
_WINDOW_S = 1 / BLOCKS_PER_S


@dataclass(frozen=True)
class Stretch:
    """Only an alarm has a `reaction`, which came at `alarm_s`."""

    finding: str
    start_s: float
    end_s: float
    alarm_s: float | None = None
    reaction: str | None = None
    detail: str | None = None


def fault_of(evidence: Evidence) -> str | None:
    return evidence.detail if evidence.status in (Status.BLINDED, Status.BROKEN) else None


def arcs_and_faults(windows: Sequence[tuple[Evidence, ArcSound]]) -> list[Stretch]:
    arcs = ((heard.end_s, heard.arc_on) for _, heard in windows)
    faults = ((heard.end_s, bool(fault_of(evidence))) for evidence, heard in windows)
    return [*_runs(ARC, arcs), *_runs(SENSOR_FAULT, faults)]


def alarms(welds: Iterable[tuple[float, WeldSummary]], speed_mm_s: float) -> Iterator[Stretch]:
    """The defects of welds that were judged by sound alone, and so at the procedure's speed."""
    for began_s, summary in welds:
        for finding in summary.findings:
            if not finding.sensor_fault:
                yield Stretch(
                    finding.cause,
                    round(began_s + finding.start_mm / speed_mm_s - _WINDOW_S, 1),
                    round(began_s + finding.end_mm / speed_mm_s, 1),
                    round(began_s + finding.time_s, 1),
                    finding.reaction,
                    finding.detail,
                )


def _runs(name: str, windows: Iterable[tuple[float, bool]]) -> Iterator[Stretch]:
    for holds, group in groupby(windows, key=lambda window: window[1]):
        if holds:
            ends_s = [end_s for end_s, _ in group]
            yield Stretch(name, round(ends_s[0] - _WINDOW_S, 3), ends_s[-1])
