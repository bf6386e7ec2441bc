"""The electrical stage: cell state and waveform in; evidence out, twenty times a second."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from weld_monitor.core.evidence import ANOMALY, UNUSUAL, Evidence, Status, exceedance
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.specs import Context, Limits
from weld_monitor.samples import Arc, CellState, Header, Moment, Waveform
from weld_monitor.senses.electrical.meter import HEAT_INPUT, INSTABILITY, Meter, MeterReport
from weld_monitor.senses.electrical.quantities import beyond, feed_factors
from weld_monitor.senses.electrical.settings import RANGES, ElectricalSettings
from weld_monitor.senses.electrical.signature import UNUSUAL_SHARE, Signature
from weld_monitor.senses.electrical.transfer import ROUGHNESS

SENSE = "electrical"
DEPARTURE = "departure"
_DEFECTS = RANGES | {HEAT_INPUT: "heat_input", INSTABILITY: "arc_instability"}
_SOFTNESS, _INSTABILITY_SOFTNESS, _DEPARTURE_SOFTNESS = 0.025, 0.2, 0.3  # shares of a limit
# An overdue reading may be one that is held after the weld, so it raises no suspicion further.
_MOST_FOR_OVERDUE = 0.45
_MOST_RECENT = 50


class _Check(NamedTuple):
    defect: str
    probability: float
    reason: str


def limits_of(settings: ElectricalSettings, procedure: Procedure) -> Limits:
    """At the nominal wire feed."""
    limits = {measure: settings.limits(measure) for measure in RANGES} | {
        HEAT_INPUT: (procedure.min_heat_input_kj_mm, procedure.max_heat_input_kj_mm),
        INSTABILITY: (None, settings.max_instability_percent),
    }
    return {measure: pair for measure, pair in limits.items() if pair != (None, None)}


class ElectricalSense:
    def __init__(
        self, settings: ElectricalSettings, context: Context = Context(), burnt_s: float = 0.0
    ) -> None:
        self._settings, procedure = settings, context.procedure
        self._meter = Meter(settings, procedure, burnt_s)
        self._signature: Signature | None = None
        self._recent: deque[tuple[float, dict[str, float]]] = deque(maxlen=_MOST_RECENT)
        self._limits = limits_of(settings, procedure)

    def process(self, sample: CellState | Waveform, moment: Moment) -> list[Evidence]:
        return [self._judge(sample.header, one) for one in self._meter.read(sample, moment)]

    def _judge(self, header: Header, report: MeterReport) -> Evidence:
        measures = dict(report.measures)
        if ROUGHNESS in report.features:
            measures[ROUGHNESS] = report.features[ROUGHNESS]
        # Every arc is unsteady until it has settled.
        names = (name for name in self._limits if name != INSTABILITY or report.features)
        checks = [self._check_limit(name, measures) for name in names if name in measures]
        checks += self._check_signature(report, measures)
        defects = self._confirmed({check.defect: check.probability for check in checks}, report)
        reasons = {check.defect: check.reason for check in checks if defects[check.defect] > 0.5}
        status, detail = self._status(report)
        return Evidence(
            header, SENSE, status, detail, defects, measures, report.arc, reasons=reasons
        )

    def _confirmed(self, defects: dict[str, float], report: MeterReport) -> dict[str, float]:
        """One reading of a slow source proves nothing: it may be a mean over the arc's end."""
        recent = self._recent
        recent.append((report.now_s, defects))
        while len(recent) > 1 and recent[1][0] <= report.now_s - report.slow_period_s:
            recent.popleft()
        most = _MOST_FOR_OVERDUE if report.is_overdue else 1.0
        return {name: min(most, *(each.get(name, 0.0) for _, each in recent)) for name in defects}

    def _status(self, report: MeterReport) -> tuple[Status, str]:
        if report.is_echo:
            return Status.SET_POINT, "the power source only echoes its set-point"
        if report.is_held:
            return Status.UNKNOWN, "the power source holds its last values"
        if report.arc == Arc.UNKNOWN:
            return Status.UNKNOWN, "no live current or voltage"
        if report.arc == Arc.OFF:
            return Status.BLINDED, "current and voltage show no arc"
        if not report.measures:
            return Status.UNKNOWN, "igniting"
        missing = self._limits.keys() - report.measures.keys()
        if report.is_halted:
            missing.discard(HEAT_INPUT)
        if report.features:
            missing |= self._settings.signature.keys() - report.features.keys()
        if missing:
            return Status.UNKNOWN, f"cannot check {', '.join(sorted(missing))}: not reported"
        return Status.OK, ""

    def _check_limit(self, name: str, measures: Mapping[str, float]) -> _Check:
        low, high = self._limits[name]
        least, most = feed_factors(name, measures, self._settings.nominal_wire_feed_m_min)
        softness = _INSTABILITY_SOFTNESS if name == INSTABILITY else _SOFTNESS
        if low and high:
            softness = min(softness, (high - low) / (high + low) / 2)
        value, sides = measures[name], [(0.0, 0.0)]
        if low:
            sides.append((exceedance(-value, -low * least, softness * low), low * least))
        if high:
            sides.append((exceedance(value, high * most, softness * high), high * most))
        probability, limit = max(sides)
        reason = beyond(name, value, limit, "its limit of") if probability > 0.5 else ""
        return _Check(_DEFECTS[name], probability, reason)

    def _check_signature(self, report: MeterReport, measures: dict[str, float]) -> Iterator[_Check]:
        """Also adds the departure to the measures."""
        settings = self._settings
        if not (settings.signature and report.features):
            self._signature = None
            return
        if self._signature is None:
            self._signature = Signature(settings.signature, settings.nominal_wire_feed_m_min)
        departure = self._signature.departure(report.features, report.now_s)
        measures[DEPARTURE] = max(departure.quick, departure.lasting)
        for defect, size, limit in (
            (ANOMALY, measures[DEPARTURE], settings.max_departure),
            (UNUSUAL, departure.lasting, UNUSUAL_SHARE * settings.max_departure),
        ):
            probability = exceedance(size, limit, _DEPARTURE_SOFTNESS * limit)
            yield _Check(defect, probability, departure.words(size, limit) if size > limit else "")
