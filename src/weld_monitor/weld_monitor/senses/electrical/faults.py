"""Puts graded faults into good welds, to find the smallest that their left-out limits catch."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import ANOMALY, Status
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Sensitivity
from weld_monitor.samples import Moment
from weld_monitor.senses.electrical.good_weld import BURNT_S, Excerpt
from weld_monitor.senses.electrical.sense import ElectricalSense
from weld_monitor.senses.electrical.settings import SIGNATURE_HOLD_S, ElectricalSettings

# A weld's excerpt, and the settings that were learnt without that weld.
Trial = tuple[Excerpt, ElectricalSettings]
_SURE = 0.9
_CLEAN_SHARE = 0.4  # of an excerpt, before its fault
_PERCENTS = (3, 5, 7, 10, 15, 20, 25, 30, 40, 50)
_TIMES = (1.5, 2, 3, 5, 8, 12)


@dataclass(frozen=True)
class _Fault:
    name: str
    reading: str
    grades: tuple[float, ...]
    words: str
    # From the values, their mean in the excerpt and the grade.
    apply: Callable[[Any, float, float], Any]


def _lowered(values: Any, _mean: float, percent: float) -> Any:
    return values * (1 - percent / 100)


def _raised(values: Any, _mean: float, percent: float) -> Any:
    return values * (1 + percent / 100)


def _scattered(values: Any, mean: float, times: float) -> Any:
    return np.maximum(mean + times * (abs(values) - mean), 0)


_FAULTS = (
    _Fault("a fall in current", "current_a", _PERCENTS, "{:g}%", _lowered),
    _Fault("a rise in voltage", "voltage_v", _PERCENTS, "{:g}%", _raised),
    _Fault("an unsteady current", "current_a", _TIMES, "{:g} times its scatter", _scattered),
)


def sensitivities(trials: Sequence[Trial], context: Context) -> list[Sensitivity]:
    """For each fault, the smallest that is noticed in every trial, and the smallest that stops."""
    found: list[Sensitivity] = []
    # What a left-out weld raises with no fault in it is a false alarm, and no detection.
    false_alarms = [_defects_found(excerpt, settings, context) for excerpt, settings in trials]
    for fault in _FAULTS:
        if trials and all(fault.reading in settings.signature for _, settings in trials):
            found += _graded(fault, trials, false_alarms, context)
    return found


def _graded(
    fault: _Fault, trials: Sequence[Trial], false_alarms: Sequence[set[str]], context: Context
) -> list[Sensitivity]:
    @cache
    def defects_at(trial: int, grade: float) -> set[str]:
        excerpt, settings = trials[trial]
        return (
            _defects_found(_with_fault(excerpt, fault, grade), settings, context)
            - false_alarms[trial]
        )

    def smallest(name: str, is_caught: Callable[[set[str]], bool]) -> Sensitivity:
        def is_always_caught(grade: float) -> bool:
            return all(is_caught(defects_at(trial, grade)) for trial in range(len(trials)))

        index = bisect_left(fault.grades, True, key=is_always_caught)
        words = [fault.words.format(grade) for grade in fault.grades]
        return Sensitivity(name, words[index] if index < len(words) else None, words[-1])

    return [
        smallest(fault.name, bool),
        smallest(f"{fault.name} as a reason to stop", lambda defects: ANOMALY in defects),
    ]


def _with_fault(excerpt: Excerpt, fault: _Fault, grade: float) -> Excerpt:
    values = np.abs(np.hstack([getattr(sample, fault.reading) for sample, _ in excerpt]))
    mean = float(np.nanmean(values)) if np.isfinite(values).any() else 0.0

    def spoilt(sample: Any) -> Any:
        changed = fault.apply(getattr(sample, fault.reading), mean, grade)
        return replace(sample, **{fault.reading: changed})

    onset = round(_CLEAN_SHARE * len(excerpt))
    faulty = [(spoilt(sample), Moment(m.now_s, spoilt(m.cell))) for sample, m in excerpt[onset:]]
    return excerpt[:onset] + faulty


def _defects_found(excerpt: Excerpt, settings: ElectricalSettings, context: Context) -> set[str]:
    """The defects of which the sense stays sure for as long as the supervisor asks."""
    sense = ElectricalSense(settings, context, BURNT_S)
    since_s: dict[str, float] = {}
    raised = set()
    for sample, moment in excerpt:
        with suppress(InputError):
            for evidence in sense.process(sample, moment):
                defects = evidence.defects if evidence.status == Status.OK else {}
                sure = (defect for defect, probability in defects.items() if probability >= _SURE)
                since_s = {defect: since_s.get(defect, moment.now_s) for defect in sure}
                raised |= {
                    d for d, at_s in since_s.items() if moment.now_s - at_s >= SIGNATURE_HOLD_S
                }
    return raised
