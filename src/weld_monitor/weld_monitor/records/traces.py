"""Condenses what the senses said into steps of a tenth of a second."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.records.plan import Trace
from weld_monitor.records.record import SenseStep, Step


def short(value: float) -> float:
    """Five digits are more than any sensor gives, and halve the size of the traces."""
    return float(f"{value:.5g}")


def _means(mappings: Iterable[Mapping[str, float]]) -> dict[str, float]:
    values = defaultdict(list)
    for mapping in mappings:
        for name, value in mapping.items():
            if math.isfinite(value):
                values[name].append(value)
    return {name: short(sum(column) / len(column)) for name, column in values.items()}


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


def condense(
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
