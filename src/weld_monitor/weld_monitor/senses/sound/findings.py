"""Gathers a recording's windows into stretches: the arc, lasting defects and sensor faults."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from weld_monitor.core.evidence import GOOD, UNKNOWN, Evidence, Status
from weld_monitor.senses.sound.blocks import BLOCKS_PER_S
from weld_monitor.senses.sound.sense import NO_ARC, ArcSound

ARC, SENSOR_FAULT = "arc", "sensor_fault"
ALARM_WINDOWS = 2


@dataclass(frozen=True)
class Stretch:
    finding: str
    start_s: float
    end_s: float


def fault_of(evidence: Evidence) -> str | None:
    return evidence.detail if evidence.status in (Status.BLINDED, Status.BROKEN) else None


def stretches(windows: Sequence[tuple[Evidence, ArcSound]]) -> list[Stretch]:
    """A defect is a finding once it has been the label of ALARM_WINDOWS windows running."""
    ends_s = [heard.end_s for _, heard in windows]
    arcs = [ARC if heard.arc_on else "" for _, heard in windows]
    faults = [SENSOR_FAULT if fault_of(evidence) else "" for evidence, _ in windows]
    defects = ["" if h.label in (GOOD, UNKNOWN, NO_ARC) else h.label for _, h in windows]
    found = [*_runs(arcs, ends_s, 1), *_runs(faults, ends_s, 1)]
    found += _runs(defects, ends_s, ALARM_WINDOWS)
    return sorted(found, key=lambda stretch: stretch.start_s)


def _runs(names: list[str], ends_s: list[float], least: int) -> Iterator[Stretch]:
    for name, group in groupby(zip(names, ends_s, strict=True), key=lambda pair: pair[0]):
        times_s = [end_s for _, end_s in group]
        if name and len(times_s) >= least:
            yield Stretch(name, round(times_s[0] - 1 / BLOCKS_PER_S, 3), times_s[-1])
