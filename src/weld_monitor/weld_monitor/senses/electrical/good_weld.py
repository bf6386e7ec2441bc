"""What the teacher keeps of one good weld."""

import math
from array import array
from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from weld_monitor.core.procedure import Procedure
from weld_monitor.samples import CellState, Moment, Waveform
from weld_monitor.senses.electrical.meter import Meter
from weld_monitor.senses.electrical.settings import ElectricalSettings

# A teacher sees a weld from the end of its ignition.
BURNT_S = 0.5
_EXCERPT_S = 3.0
_COMMON_SHARE = 0.5
Excerpt = list[tuple[CellState | Waveform, Moment]]


class Series:
    """Named values over time, with NaN where one was missing."""

    def __init__(self) -> None:
        self.times_s = array("d")
        self._columns: dict[str, array] = {}

    def add(self, now_s: float, values: Mapping[str, float]) -> None:
        for name in values.keys() - self._columns.keys():
            self._columns[name] = array("f", [math.nan]) * len(self.times_s)
        self.times_s.append(now_s)
        for name, column in self._columns.items():
            column.append(values.get(name, math.nan))

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        """Those that the weld mostly had, without their gaps. Ask only after the last `add`."""
        columns = {name: np.array(column) for name, column in self._columns.items()}
        known = {name: column[np.isfinite(column)] for name, column in columns.items()}
        return {
            name: one for name, one in known.items() if len(one) > _COMMON_SHARE * len(self.times_s)
        }

    def rows(self) -> Iterator[tuple[float, dict[str, float]]]:
        for now_s, *row in zip(self.times_s, *self._columns.values(), strict=True):
            pairs = zip(self._columns, row, strict=True)
            yield now_s, {name: value for name, value in pairs if not math.isnan(value)}

    def extent(self, name: str, outside: float, lasting_s: float) -> tuple[float, float]:
        """Holds all but a share `outside` at each end, and whatever lasted for `lasting_s`."""
        values = self.values[name]
        lasted = np.median(self.windows(values, 2 * lasting_s), axis=1)
        low, high = np.quantile(values, (outside, 1 - outside))
        return float(min(low, lasted.min())), float(max(high, lasted.max()))

    def windows(self, values: np.ndarray, length_s: float) -> np.ndarray:
        step_s = float(np.median(np.diff(self.times_s))) if len(self.times_s) > 1 else 0.0
        count = round(length_s / step_s) if step_s > 0 else 1
        return sliding_window_view(values, min(max(count, 1), len(values)))


class GoodWeld:
    def __init__(
        self, settings: ElectricalSettings, procedure: Procedure, keeps_excerpt: bool
    ) -> None:
        self._meter = Meter(settings, procedure, BURNT_S)
        self._keeps_excerpt = keeps_excerpt
        self.measures, self.features = Series(), Series()
        # Its first samples, for faults to be put into.
        self.excerpt: Excerpt = []

    def study(self, sample: CellState | Waveform, moment: Moment) -> None:
        for report in self._meter.read(sample, moment):
            # After the end of a weld, a slow source still shows its last reading.
            if report.features and not report.is_overdue:
                self.measures.add(report.now_s, report.measures)
                self.features.add(report.now_s, report.features)
        began_s = self.excerpt[0][1].now_s if self.excerpt else moment.now_s
        if self._keeps_excerpt and moment.now_s - began_s <= _EXCERPT_S:
            self.excerpt.append((sample, moment))
