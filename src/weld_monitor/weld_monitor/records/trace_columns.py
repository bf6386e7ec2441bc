"""A weld's traces as columns, with a row for each step."""

import math
from array import array
from collections import defaultdict
from enum import IntEnum
from functools import partial

import numpy as np

from weld_monitor.records.record import STEP_S, SenseStep, Step

# A sense with ten results a second may miss a step. That is no gap.
_HOLD_S = 2.5 * STEP_S


class LaneState(IntEnum):
    """In rising order of what must stay visible where a long seam is drawn small."""

    NONE = 0
    BLANKED = 1
    MEASURED = 2
    CLEAR = 3
    UNJUDGED = 4
    SUSPECT = 5
    UNWELDED = 6


def _state(said: SenseStep) -> LaneState:
    if max(said.defects.values(), default=0) >= 0.5:
        return LaneState.SUSPECT
    if said.judged < 0.5:
        return LaneState.UNJUDGED
    return LaneState.CLEAR if said.defects else LaneState.MEASURED


class _Sparse:
    """The values of only some steps."""

    def __init__(self) -> None:
        self.steps, self.values = array("q"), array("d")

    def add(self, step: int, value: float) -> None:
        self.steps.append(step)
        self.values.append(value)

    def column(self, length: int, default: float) -> np.ndarray:
        column = np.full(length, default)
        column[np.asarray(self.steps)] = self.values
        return column


class TraceColumns:
    def __init__(self) -> None:
        self.time_s, self.position_mm, self.in_main = array("d"), array("d"), array("b")
        self.trims: dict[str, _Sparse] = defaultdict(_Sparse)
        # The rest are by sense.
        self.measures: dict[str, dict[str, _Sparse]] = defaultdict(partial(defaultdict, _Sparse))
        self.mel_db: dict[str, list[np.ndarray]] = defaultdict(list)
        self.profiles: dict[str, list[tuple[float, np.ndarray]]] = defaultdict(list)
        self._states: dict[str, _Sparse] = defaultdict(_Sparse)
        self._spectrum_numbers: dict[str, _Sparse] = defaultdict(_Sparse)

    @property
    def senses(self) -> list[str]:
        return sorted(self._states)

    def add(self, step: Step) -> None:
        number = len(self.time_s)
        for name, value in step.trims.items():
            self.trims[name].add(number, value)
        for sense, said in step.senses.items():
            self._states[sense].add(number, _state(said))
            measures = self.measures[sense]
            for name, value in said.measures.items():
                measures[name].add(number, value)
            if said.mel_db:
                self._spectrum_numbers[sense].add(number, len(self.mel_db[sense]))
                self.mel_db[sense].append(np.array(said.mel_db, np.float32))
            if said.profile_mm:
                self.profiles[sense].append((step.position_mm, np.array(said.profile_mm)))
        self.time_s.append(step.time_s)
        self.position_mm.append(step.position_mm)
        self.in_main.append(step.phase == "main")

    def trim(self, name: str) -> np.ndarray:
        """A step that does not list it has none."""
        return self.trims[name].column(len(self.time_s), 0.0)

    def measure(self, sense: str, name: str) -> np.ndarray:
        return self._held(sense, self.measures[sense][name])

    def states(self, sense: str) -> np.ndarray:
        return self._held(sense, self._states[sense])

    def spectrum_numbers(self, sense: str) -> np.ndarray:
        """Which entry of `mel_db` belongs to each step."""
        return self._held(sense, self._spectrum_numbers[sense])

    def _held(self, sense: str, values: _Sparse) -> np.ndarray:
        """For each step, the value when the sense last spoke, or NaN if that is too long ago."""
        time_s, spoke = np.asarray(self.time_s), np.asarray(self._states[sense].steps)
        latest = spoke[np.searchsorted(spoke, np.arange(len(time_s)), "right") - 1]
        age_s = time_s - time_s[latest]
        column = values.column(len(time_s), math.nan)
        return np.where((age_s >= 0) & (age_s <= _HOLD_S), column[latest], math.nan)
