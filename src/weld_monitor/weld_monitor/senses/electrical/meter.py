"""Turns a power source's readings or waveform into the arc's state and its measures."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from weld_monitor.core.procedure import Procedure
from weld_monitor.samples import REPEATED, Arc, CellState, Moment, Waveform
from weld_monitor.senses.electrical.arc import ArcFinder
from weld_monitor.senses.electrical.blocks import Block, BlockCutter
from weld_monitor.senses.electrical.heat import HeatGauge
from weld_monitor.senses.electrical.settings import RANGES, ElectricalSettings
from weld_monitor.senses.electrical.transfer import (
    OUTAGE,
    PULSES,
    SHORT_CIRCUITS,
    means_of_whole_pulses,
    texture,
    transfer_measures,
)

INSTABILITY, HEAT_INPUT, POWER = "instability_percent", "heat_input_kj_mm", "power_w"
SCATTER = "scatter_percent"
_WINDOW_S, _FEATURE_WINDOW_S = 0.5, 0.1
_PERIOD_S = 0.045  # just under 50 ms, so that jitter does not skip a reading
# The means leave out this much of the ignition, or half of a younger arc.
_IGNITION_S = 0.25
_FIRST_MEASURES_S = 0.1
# Real good welds spit for this long after ignition.
_SETTLING_S = 0.7
_RELIGHT_S = 0.5  # after a shorter gap, a settled arc does not have to settle again
_LEAST_READINGS, _MOST_READINGS = 4, 5000
_MEANS = (*RANGES, POWER)


@dataclass(frozen=True, slots=True)
class MeterReport:
    """`measures` cover half a second. `features` are quicker, and come once the arc has settled."""

    now_s: float
    arc: Arc
    is_held: bool = False
    is_overdue: bool = False
    is_halted: bool = False
    slow_period_s: float = 0.0  # between a slow source's updates
    measures: dict[str, float] = field(default_factory=dict)
    features: dict[str, float] = field(default_factory=dict)
    is_echo: bool = False


class Meter:
    """While a waveform flows, its current and voltage take the place of the cell's."""

    def __init__(
        self, settings: ElectricalSettings, procedure: Procedure, burnt_s: float = 0.0
    ) -> None:
        """The first arc that it finds is taken to have burnt for `burnt_s` already."""
        self._settings, self._procedure, self._burnt_s = settings, procedure, burnt_s
        self._finder = ArcFinder(settings.arc_current_a, settings.hold_s)
        self._cutter = BlockCutter()
        self._heat = HeatGauge(procedure)
        self._readings: deque[tuple[float, ...]] = deque(maxlen=_MOST_READINGS)
        self._blocks: deque[Block] = deque()
        self._read_s = self._reported_s = self._lit_s = self._on_s = -math.inf

    def read(self, sample: CellState | Waveform, moment: Moment) -> Iterator[MeterReport]:
        """Reports twenty times a second, and when the arc changes."""
        if isinstance(sample, Waveform):
            for block in self._cutter.cut(sample, moment.now_s):
                yield from self._take(max(block.end_s, self._read_s), moment.cell, block)
        elif not self._cutter.is_flowing(moment.now_s):
            self._blocks.clear()
            yield from self._take(moment.now_s, sample, None)

    def _take(self, now_s: float, cell: CellState, block: Block | None) -> Iterator[MeterReport]:
        current_a, voltage_v, power_w = _electrical(cell, block)
        is_repeated = block is None and cell.header.frame_id == REPEATED
        was, ripples = self._finder.arc, block is not None and block.ripples
        arc = self._finder.read((current_a, voltage_v), cell.arc, now_s, is_repeated, ripples)
        step_s, self._read_s = min(max(now_s - self._read_s, 0.0), _WINDOW_S), now_s
        if arc == Arc.ON and self._finder.is_in_dip(now_s):
            self._lit_s = now_s
        elif arc == Arc.ON:
            if was != Arc.ON:
                self._light(now_s)
            self._on_s = now_s
            feed, gas = _finite(cell.wire_feed_m_min), _finite(cell.gas_flow_l_min)
            self._keep((now_s, current_a, voltage_v, feed, gas, power_w), block)
            if now_s - self._lit_s >= _FIRST_MEASURES_S / 2:
                self._heat.add(step_s, power_w, _finite(abs(cell.travel_speed_mm_s)))
        if arc != was or not 0 <= now_s - self._reported_s < _PERIOD_S:
            self._reported_s = now_s
            yield self._report(now_s)

    def _light(self, now_s: float) -> None:
        had_settled = self._on_s - self._lit_s >= _SETTLING_S
        if not (had_settled and 0 <= now_s - self._on_s < _RELIGHT_S):
            self._lit_s, self._burnt_s = now_s - self._burnt_s, 0.0
        self._heat = HeatGauge(self._procedure)
        self._readings.clear()
        self._blocks.clear()

    def _keep(self, reading: tuple[float, ...], block: Block | None) -> None:
        now_s, readings, blocks = reading[0], self._readings, self._blocks
        readings.append(reading)
        ignited_s = self._lit_s + min(_IGNITION_S, (now_s - self._lit_s) / 2)
        while readings[0][0] < min(ignited_s, now_s):
            readings.popleft()
        while len(readings) > _LEAST_READINGS and now_s - readings[0][0] >= _WINDOW_S:
            readings.popleft()
        if block:
            if blocks and _shape(blocks[-1]) != _shape(block):
                blocks.clear()
            blocks.append(block)
        while len(blocks) > len(readings):
            blocks.popleft()

    def _report(self, now_s: float) -> MeterReport:
        finder, age_s = self._finder, now_s - self._lit_s
        if finder.arc != Arc.ON or age_s < _FIRST_MEASURES_S:
            return MeterReport(now_s, finder.arc, finder.is_held, is_echo=finder.echoes_set_point)
        # A flicker at the end may be the arc going out, which is no instability.
        readings = np.array(self._readings)
        flickers = min(int(np.sum(readings[:, 0] > finder.burning_s)), len(readings) - 1)
        readings = readings[: len(readings) - flickers]
        blocks = list(self._blocks)[: max(len(self._blocks) - flickers, 0)]
        measures = _means(readings, INSTABILITY) | {HEAT_INPUT: self._heat.kj_mm()}
        if blocks:
            currents_a, voltages_v, rate_hz = _joined(blocks)
            least_a = self._settings.arc_current_a
            measures |= transfer_measures(currents_a, voltages_v, rate_hz, least_a)
            if pulse_hz := measures.get(PULSES):
                for column, samples in ((1, currents_a), (2, voltages_v)):
                    if len(samples):
                        means = means_of_whole_pulses(samples, rate_hz, pulse_hz, len(blocks))
                        readings[-len(blocks) :, column] = means
                measures[INSTABILITY] = _means(readings, INSTABILITY)[INSTABILITY]
        features = self._features(readings, blocks, measures) if age_s >= _SETTLING_S else {}
        return MeterReport(
            now_s,
            Arc.ON,
            is_overdue=finder.is_overdue,
            is_halted=self._heat.is_halted,
            slow_period_s=finder.period_s if finder.is_slow else 0.0,
            measures=_known(measures),
            features=_known(features),
        )

    def _features(
        self, readings: np.ndarray, blocks: list[Block], measures: dict[str, float]
    ) -> dict[str, float]:
        recent = readings[readings[:, 0] > readings[-1, 0] - _FEATURE_WINDOW_S + 1e-4]
        features = _means(recent, SCATTER)
        del features[POWER]
        if self._finder.is_slow:
            features[SCATTER] = measures[INSTABILITY]
        if blocks:
            features |= texture(*_joined(blocks[-len(recent) :]), PULSES in measures)
            features |= {n: measures[n] for n in (SHORT_CIRCUITS, OUTAGE) if n in measures}
            if OUTAGE in measures:
                features[PULSES] = measures.get(PULSES, 0.0)
        return features


def _electrical(cell: CellState, block: Block | None) -> tuple[float, float, float]:
    """Current, voltage and power."""
    current_a, voltage_v = _finite(abs(cell.current_a)), _finite(abs(cell.voltage_v))
    if block and math.isfinite(block.power_w):
        return block.current_a, block.voltage_v, block.power_w
    if block and math.isfinite(block.current_a):
        current_a = block.current_a
    elif block:
        voltage_v = block.voltage_v
    return current_a, voltage_v, current_a * voltage_v


def _means(readings: np.ndarray, scatter_name: str) -> dict[str, float]:
    values = readings[:, 1:]
    with np.errstate(all="ignore"):
        is_known = np.isfinite(values)
        counts = is_known.sum(axis=0)
        means = values.sum(axis=0, where=is_known) / counts
        variances = ((values / means - 1) ** 2).sum(axis=0, where=is_known) / counts
    electrical = [value for value in variances[:2].tolist() if math.isfinite(value)]
    scatter = 100 * math.sqrt(sum(electrical) / len(electrical)) if electrical else math.nan
    return dict(zip(_MEANS, means.tolist(), strict=True)) | {scatter_name: scatter}


def _shape(block: Block) -> tuple[int, int]:
    return len(block.currents_a), len(block.voltages_v)


def _joined(blocks: list[Block]) -> tuple[np.ndarray, np.ndarray, float]:
    currents_a = np.concatenate([block.currents_a for block in blocks])
    voltages_v = np.concatenate([block.voltages_v for block in blocks])
    return currents_a, voltages_v, blocks[-1].rate_hz


def _known(values: dict[str, float]) -> dict[str, float]:
    return {name: value for name, value in values.items() if math.isfinite(value)}


def _finite(value: float) -> float:
    return value if math.isfinite(value) else math.nan
