"""Turns the measured bead into trims.

The profiler sees each spot long after it was welded. So each loop takes from a measurement the
trim under which that spot was welded, which leaves the disturbance, and cancels a smoothed copy of
that. A correction that is already on its way is thus never made twice.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from weld_monitor.core.along import band_at
from weld_monitor.core.decisions import Finding, Trims
from weld_monitor.core.heat import heat_input_kj_mm
from weld_monitor.core.traits import NominalBead, Traits
from weld_monitor.samples import CellState
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.leading_trims import LeadingTrims
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.settings import BEAD_DRIFT

NEUTRAL = Trims()
_LEAST_SMOOTHING_S = 0.5
_BISECTIONS = 12
_STEERED = {"area_mm2", "offset_mm", "standoff_mm"}


def _clamp(value: float, limit: float) -> float:
    if value > limit:
        return limit
    return value if value >= -limit else -limit


def _deposit(trims: Trims) -> float:
    """The volume balance, as a logarithm: the bead's area goes as wire feed over travel speed."""
    return math.log1p(trims.wire_feed_percent / 100) - math.log1p(trims.travel_speed_percent / 100)


def _steering_sense(plan: Plan) -> tuple[str, Traits]:
    """The first sense that has a nominal bead to steer towards."""
    for name, sense in plan.senses.items():
        if sense.traits.lead_mm:
            continue
        has_course = not _STEERED.isdisjoint(plan.along.get(name, ()))
        if has_course or sense.traits.nominal_bead not in (None, NominalBead()):
            return name, sense.traits
    return "", Traits()


class _Loop:
    def __init__(self, deadband: float) -> None:
        self._deadband = deadband
        self._disturbance = 0.0
        self._engaged = False

    def observe(self, error: float, applied: float, gain: float) -> None:
        # One wild profile moves the estimate no further than a plausible one does.
        surprise = _clamp(error - applied - self._disturbance, 8 * self._deadband or math.inf)
        self._disturbance += gain * surprise
        self._engaged |= abs(self._disturbance) > self._deadband

    @property
    def correction(self) -> float:
        return -self._disturbance if self._engaged else 0.0


class Trimmer:
    """Lives for one weld."""

    def __init__(self, plan: Plan) -> None:
        self._settings, self._procedure = plan.trims, plan.procedure
        self._sense, traits = _steering_sense(plan)
        self._bead = traits.nominal_bead or NominalBead()
        self._tables = {n: t for n, t in plan.along.get(self._sense, {}).items() if n in _STEERED}
        self._ranges = [getattr(plan.trims, name) for name in Trims.__slots__]
        self._is_enabled = any(self._ranges)
        self._follows_bead = self._is_enabled and plan.supervisor.reaction(BEAD_DRIFT) == "adjust"
        speed = plan.procedure.travel_speed_mm_s
        self._delay_mm = traits.lag_mm + plan.trims.response_s * speed
        # Smoothing as long as the dead time keeps the loop calm when the process gain is off.
        self._smoothing_s = max(self._delay_mm / speed, _LEAST_SMOOTHING_S)
        self._area = _Loop(plan.trims.area_deadband_percent / 100)
        self._offset = _Loop(plan.trims.position_deadband_mm)
        self._height = _Loop(plan.trims.position_deadband_mm)
        self._on_the_way: deque[tuple[float, Trims]] = deque()
        self._under_laser = NEUTRAL
        heat_limits = plan.procedure.min_heat_input_kj_mm, plan.procedure.max_heat_input_kj_mm
        self._limits_heat = heat_limits != (None, None)
        self._untrimmed_heat: float | None = None
        self._untrimmed_volts = math.nan
        self.leading = LeadingTrims(plan)
        self.trims = NEUTRAL

    @property
    def is_trimming(self) -> bool:
        return self.trims is not NEUTRAL and self.trims != NEUTRAL

    def observe(self, reading: Reading, span_s: float) -> None:
        if reading.sense != self._sense or not self._follows_bead:
            return
        gain, bead, applied = min(span_s / self._smoothing_s, 1), self._bead, self._under_laser
        measures = reading.measures
        if self._tables:
            here = {name: band_at(t, reading.place_mm).nominal for name, t in self._tables.items()}
            bead = replace(bead, **here)
        if bead.area_mm2 and bead.area_mm2 > 0 and measures.get("area_mm2", 0) > 0:
            error = math.log(measures["area_mm2"]) - math.log(bead.area_mm2)
            self._area.observe(error, _deposit(applied), gain)
        if bead.offset_mm is not None and "offset_mm" in measures:
            error = measures["offset_mm"] - bead.offset_mm
            self._offset.observe(error, applied.torch_offset_mm, gain)
        if bead.standoff_mm is not None and "standoff_mm" in measures:
            error = measures["standoff_mm"] - bead.standoff_mm
            self._height.observe(error, applied.torch_height_mm, gain)

    def advance(
        self,
        dt_s: float,
        position_mm: float,
        cell: CellState,
        present: Sequence[Finding],
        active: bool,
    ) -> None:
        """Moves the trims towards their targets. A sensor fault, or not `active`, drops them."""
        if not self._is_enabled:
            return
        self.leading.advance(position_mm, self.trims)
        if active and not any(finding.sensor_fault for finding in present):
            self._track_heat(cell, dt_s)
            deposit, offset, height = self._corrections()
            for finding in present:
                if finding.reaction == "adjust":
                    deposit += math.log1p(self._settings.remedies.get(finding.cause, 0) / 100)
            self.trims = self._slewed(self._target(deposit, offset, height), dt_s)
        else:
            self.trims = NEUTRAL
        if self.trims != (self._on_the_way[-1][1] if self._on_the_way else self._under_laser):
            self._on_the_way.append((position_mm, self.trims))
        while self._on_the_way and self._on_the_way[0][0] <= position_mm - self._delay_mm:
            self._under_laser = self._on_the_way.popleft()[1]

    def _corrections(self) -> tuple[float, float, float]:
        area, offset, height = self._area, self._offset, self._height
        return self.leading.corrections(area.correction, offset.correction, height.correction)

    def describe(self) -> str:
        deposit, offset, height = self._corrections()
        errors = (
            (100 * math.expm1(-deposit), "the bead's area {:+.0f}%"),
            (-offset, "the bead's centre {:+.2f} mm"),
            (-height, "the standoff {:+.2f} mm"),
        )
        return "trimming against " + ", ".join(text.format(x) for x, text in errors if x)

    def _target(self, deposit: float, offset: float, height: float) -> Trims:
        """Shares the change between speed and feed in proportion to their ranges."""
        if not (deposit or offset or height):
            return NEUTRAL
        limits = self._settings
        ranges = limits.travel_speed_percent + limits.wire_feed_percent
        feed_share = limits.wire_feed_percent / ranges if ranges else 0.0

        def trims_for(change: float) -> Trims:
            feed = _clamp(100 * math.expm1(change * feed_share), limits.wire_feed_percent)
            speed = 100 * math.expm1(-change * (1 - feed_share))
            return Trims(
                _clamp(speed, limits.travel_speed_percent),
                feed,
                _clamp(feed * limits.voltage_per_feed_percent_v, limits.voltage_v),
                _clamp(offset, limits.torch_offset_mm),
                _clamp(height, limits.torch_height_mm),
            )

        allowed, refused = 0.0, _clamp(deposit, 2.0)
        wanted = trims_for(refused)
        if not refused or self._heat_allows(wanted):
            return wanted
        for _ in range(_BISECTIONS):
            middle = (allowed + refused) / 2
            if self._heat_allows(trims_for(middle)):
                allowed = middle
            else:
                refused = middle
        return trims_for(allowed)

    def _heat_ratio(self, trims: Trims) -> float:
        """Takes the current as proportional to the feed, which overstates the change a little."""
        return math.exp(_deposit(trims)) * (1 + trims.voltage_v / self._untrimmed_volts)

    def _track_heat(self, cell: CellState, dt_s: float) -> None:
        if not self._limits_heat:
            return
        volts = cell.voltage_v - self.trims.voltage_v
        if not (cell.current_a > 0 and volts > self._settings.voltage_v and cell.voltage_v > 0):
            return
        self._untrimmed_volts = volts
        speed = cell.travel_speed_mm_s
        if not speed > 0:
            speed = self._procedure.travel_speed_mm_s * (1 + self.trims.travel_speed_percent / 100)
        heat = heat_input_kj_mm(self._procedure.process, cell.voltage_v, cell.current_a, speed)
        heat /= self._heat_ratio(self.trims)
        previous = heat if self._untrimmed_heat is None else self._untrimmed_heat
        self._untrimmed_heat = previous + (heat - previous) * min(dt_s / _LEAST_SMOOTHING_S, 1)

    def _heat_allows(self, trims: Trims) -> bool:
        if not self._limits_heat:
            return True
        if self._untrimmed_heat is None:
            return False
        lowest, highest = self._procedure.min_heat_input_kj_mm, self._procedure.max_heat_input_kj_mm
        ratio = self._heat_ratio(trims)
        heat = self._untrimmed_heat * ratio
        return heat <= (highest or math.inf) if ratio > 1 else heat >= (lowest or 0)

    def _slewed(self, target: Trims, dt_s: float) -> Trims:
        if target == self.trims:
            return target
        share = dt_s / self._settings.slew_s
        steps = zip(self.trims.values(), target.values(), self._ranges, strict=True)
        return Trims(*(_clamp(a + _clamp(b - a, top * share), top) for a, b, top in steps))
