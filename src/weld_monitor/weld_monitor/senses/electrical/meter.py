"""Turns a power source's readings into the arc's state and half-second means."""

import math
from collections import deque

import numpy as np

from weld_monitor.core.heat import heat_input_kj_mm
from weld_monitor.core.procedure import Procedure
from weld_monitor.samples import REPEATED, Arc, CellState
from weld_monitor.senses.electrical.arc import is_arc_like
from weld_monitor.senses.electrical.settings import ElectricalSettings

WINDOW_S = 0.5
INSTABILITY = "instability_percent"
HEAT_INPUT = "heat_input_kj_mm"
_IGNITION_S = 0.25  # left out of the means
_FLICKER_S = 0.08  # a short circuit or a pulse's trough is over sooner
_LEAST_READINGS, _MOST_READINGS = 4, 5000


class Meter:
    def __init__(self, settings: ElectricalSettings, procedure: Procedure) -> None:
        self._settings, self._procedure = settings, procedure
        self.arc = Arc.UNKNOWN
        self.held = False
        self.changed_s = math.nan  # when the current or the voltage last moved
        self._previous: tuple[float | None, ...] | None = None
        self._moved = False
        self._lit_s = self._burning_s = self._measured_s = -math.inf
        self._readings: deque[tuple[float, ...]] = deque(maxlen=_MOST_READINGS)
        self._full = False

    def read(self, cell: CellState, now_s: float) -> None:
        current_a, voltage_v = _finite(abs(cell.current_a)), _finite(abs(cell.voltage_v))
        # A slow log's row is repeated until the next, which says nothing about held values.
        if cell.header.frame_id != REPEATED:
            self._measured_s = now_s
        arc = self._arc_of(current_a, voltage_v, self._measured_s)
        if arc == Arc.ON:
            self._burning_s = now_s
            if self.arc != Arc.ON:
                self._lit_s = now_s
        elif self.arc == Arc.ON and not self.held and 0 <= now_s - self._burning_s < _FLICKER_S:
            arc = Arc.ON
        self.arc = arc
        if arc != Arc.ON or now_s - self._lit_s < _IGNITION_S:
            self._readings.clear()
            self._full = False
            return
        feed, speed = _finite(cell.wire_feed_m_min), _finite(abs(cell.travel_speed_mm_s))
        self._readings.append((now_s, current_a, voltage_v, feed, speed))
        self._full |= len(self._readings) == _MOST_READINGS
        while len(self._readings) > _LEAST_READINGS and now_s - self._readings[0][0] >= WINDOW_S:
            self._readings.popleft()
            self._full = True

    def _arc_of(self, current_a: float, voltage_v: float, now_s: float) -> Arc:
        values = tuple(None if math.isnan(value) else value for value in (current_a, voltage_v))
        if values != self._previous or now_s < self.changed_s:
            self._moved = self._previous not in (None, (None, None))
            self._previous, self.changed_s = values, now_s
        self.held = False
        if values == (None, None):
            return Arc.UNKNOWN
        if not is_arc_like(current_a, voltage_v, self._settings.arc_current_a):
            return Arc.OFF
        self.held = now_s - self.changed_s > self._settings.hold_s
        if self.held:
            return Arc.OFF
        return Arc.ON if self._moved else Arc.UNKNOWN

    def measures(self) -> dict[str, float]:
        """Empty until the arc has burnt for a whole window after its ignition."""
        if not self._full:
            return {}
        readings = np.array(self._readings)
        # A flicker at the end may be the arc going out, which is no instability.
        burning = readings[readings[:, 0] <= self._burning_s, 1:]
        known = np.isfinite(burning)
        with np.errstate(invalid="ignore", divide="ignore"):
            counts = known.sum(axis=0)
            means = np.nansum(burning, axis=0) / counts
            scatter = np.nansum((burning / means - 1) ** 2, axis=0) / counts
        current_a, voltage_v, feed, speed = means.tolist()
        scatters = [value for value in scatter[:2].tolist() if math.isfinite(value)]
        measures = {"current_a": current_a, "voltage_v": voltage_v, "wire_feed_m_min": feed}
        if scatters:
            measures[INSTABILITY] = 100 * math.sqrt(sum(scatters) / len(scatters))
        if math.isnan(speed) and "travel_speed_mm_s" in self._procedure.model_fields_set:
            speed = self._procedure.travel_speed_mm_s
        if speed > 0:
            process = self._procedure.process
            measures[HEAT_INPUT] = heat_input_kj_mm(process, voltage_v, current_a, speed)
        return {name: value for name, value in measures.items() if math.isfinite(value)}


def _finite(value: float) -> float:
    return value if math.isfinite(value) else math.nan
