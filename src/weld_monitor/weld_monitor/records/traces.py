"""Condenses what the senses said into steps of a tenth of a second."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.topics import Topic
from weld_monitor.records.plan import RecordPlan, Trace
from weld_monitor.records.record import SenseStep, Step

_EVIDENCE_BYTES = 1024
_MAX_EVIDENCE_A_STEP = 5000


def short(value: float) -> float:
    """Five digits are more than any sensor gives, and halve the size of the traces."""
    return float(f"{value:.5g}")


def _means(mappings: Iterable[Mapping[str, float]]) -> dict[str, float]:
    columns = defaultdict(list)
    for mapping in mappings:
        for name, value in mapping.items():
            columns[name].append(value)
    finite = {name: list(filter(math.isfinite, column)) for name, column in columns.items()}
    return {name: short(sum(column) / len(column)) for name, column in finite.items() if column}


def _sense_step(evidence: Sequence[Evidence], traced: tuple[Trace, Any] | None) -> SenseStep:
    raw: dict[str, Any] = {}
    if traced:
        trace, item = traced
        raw[trace.key] = trace.condense(item)
    judged = [each for each in evidence if each.status == Status.OK]
    return SenseStep(
        judged=round(len(judged) / len(evidence), 2),
        defects=_means(each.defects for each in judged),
        measures=_means(each.measures for each in evidence),
        **raw,
    )


def _condense(
    time_s: float,
    command: WeldCommand,
    evidence: Sequence[Evidence],
    traced: Mapping[str, tuple[Trace, Any]],
) -> Step:
    by_sense = defaultdict(list)
    for each in evidence:
        by_sense[each.sense].append(each)
    return Step(
        time_s=round(time_s, 3),
        position_mm=round(command.position_mm, 2),
        phase=command.phase.name.lower(),
        trims={name: short(value) for name, value in asdict(command.trims).items() if value},
        senses={sense: _sense_step(group, traced.get(sense)) for sense, group in by_sense.items()},
    )


class StepCollector:
    """Gathers the evidence for the next step, and now and then a raw sample such as a profile."""

    def __init__(self) -> None:
        self._evidence: list[Evidence] = []
        self._traces: dict[str, Trace] = {}  # all of these are by sense
        self._raw: dict[str, tuple[Trace, Any]] = {}
        self._raw_due_s: dict[str, float] = {}

    @property
    def senses(self) -> set[str]:
        """Those that have given evidence since the last step."""
        return {each.sense for each in self._evidence}

    def begin_weld(self, plan: RecordPlan) -> None:
        self._traces = {name: sense.trace for name, sense in plan.senses.items() if sense.trace}
        self._raw, self._raw_due_s = {}, dict.fromkeys(self._traces, -math.inf)

    def start_with(self, evidence: Evidence) -> None:
        self._evidence = [evidence]

    def add(self, evidence: Evidence) -> None:
        if len(self._evidence) < _MAX_EVIDENCE_A_STEP:
            self._evidence.append(evidence)

    def offer_raw(self, topic: Topic, item: Any, now_s: float) -> None:
        for sense, trace in self._traces.items():
            if now_s >= self._raw_due_s[sense] and trace.topic == topic:
                self._raw_due_s[sense] = now_s + trace.period_s
                self._raw[sense] = trace, item

    def take(self, time_s: float, command: WeldCommand) -> tuple[Callable[[], Step], int]:
        """A function that makes the step on another thread, and about how many bytes it holds."""
        # A raw sample waits for a step in which its sense has given evidence.
        raw = {sense: self._raw.pop(sense) for sense in self._raw.keys() & self.senses}
        evidence, self._evidence = self._evidence, []
        return partial(_condense, time_s, command, evidence, raw), len(evidence) * _EVIDENCE_BYTES
