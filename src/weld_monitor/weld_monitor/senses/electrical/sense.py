"""The electrical stage: cell state in; evidence out, twenty times a second."""

import math
from collections.abc import Mapping

from weld_monitor.core.evidence import Evidence, Status, exceedance
from weld_monitor.core.specs import Context
from weld_monitor.samples import Arc, CellState, Moment
from weld_monitor.senses.electrical.meter import HEAT_INPUT, INSTABILITY, Meter
from weld_monitor.senses.electrical.settings import RANGES, ElectricalSettings

SENSE = "electrical"
_PERIOD_S = 0.045  # just under 50 ms, so that jitter does not skip a reading
_SOFTNESS, _INSTABILITY_SOFTNESS = 0.025, 0.2  # shares of a limit
# Current follows wire feed to a power between these, and so does a voltage trimmed along with it.
_FEED_EXPONENTS = {"current_a": (0.5, 1.0), "voltage_v": (0.0, 0.5)}


class ElectricalSense:
    def __init__(self, settings: ElectricalSettings, context: Context = Context()) -> None:
        self._settings, procedure = settings, context.procedure
        self.meter = Meter(settings, procedure)
        self._reported_s = -math.inf
        limits = {measure: settings.limits(measure) for measure in RANGES} | {
            HEAT_INPUT: (procedure.min_heat_input_kj_mm, procedure.max_heat_input_kj_mm),
            INSTABILITY: (None, settings.max_instability_percent),
        }
        self.limits = {measure: pair for measure, pair in limits.items() if pair != (None, None)}
        self._defects = RANGES | {HEAT_INPUT: "heat_input", INSTABILITY: "arc_instability"}

    def process(self, cell: CellState, moment: Moment) -> list[Evidence]:
        was = self.meter.arc
        self.meter.read(cell, moment.now_s)
        if self.meter.arc == was and 0 <= moment.now_s - self._reported_s < _PERIOD_S:
            return []
        self._reported_s = moment.now_s
        measures = self.meter.measures()
        defects = {
            self._defects[measure]: self._probability(measure, measures)
            for measure in self.limits
            if measure in measures
        }
        doubt = self._doubt(cell, measures)
        status = Status.UNKNOWN if doubt else Status.OK
        return [Evidence(cell.header, SENSE, status, doubt, defects, measures, self.meter.arc)]

    def _doubt(self, cell: CellState, measures: Mapping[str, float]) -> str:
        if self.meter.arc == Arc.UNKNOWN:
            return "no live current or voltage"
        if self.meter.held and cell.arc == Arc.ON:
            return "the power source holds its last values"
        missing = [measure for measure in self.limits if measure not in measures]
        if self.meter.arc == Arc.OFF or not missing:
            return ""
        return f"cannot check {', '.join(missing)}: not reported" if measures else "igniting"

    def _probability(self, measure: str, measures: Mapping[str, float]) -> float:
        low, high = self.limits[measure]
        least = most = 1.0
        nominal, feed = self._settings.nominal_wire_feed_m_min, measures.get("wire_feed_m_min", 0)
        if measure in _FEED_EXPONENTS and nominal and feed > 0:
            least, most = sorted(
                (feed / nominal) ** exponent for exponent in _FEED_EXPONENTS[measure]
            )
        softness = _INSTABILITY_SOFTNESS if measure == INSTABILITY else _SOFTNESS
        if low and high:
            softness = min(softness, (high - low) / (high + low) / 2)
        value = measures[measure]
        return max(
            exceedance(-value, -low * least, softness * low) if low else 0.0,
            exceedance(value, high * most, softness * high) if high else 0.0,
        )
