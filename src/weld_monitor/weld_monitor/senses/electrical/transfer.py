"""Measures how the metal is transferred: short circuits, pulses, outages and roughness."""

import math

import numpy as np

from weld_monitor.senses.electrical.blocks import averaged

SHORT_CIRCUITS, PULSES, OUTAGE = "short_circuit_hz", "pulse_hz", "outage_percent"
ROUGHNESS, LOW_CURRENT = "roughness_percent", "low_current_a"

_SHORTEST_SHORT_S, _SHORTEST_OUTAGE_S = 0.001, 0.005
# The wire, the torch and the cables keep a short circuit at up to half of the arc's voltage.
_SHORT_SHARE, _HIGHEST_SHORT_V = 0.65, 15.0
_LEAST_PEAK_TO_BASE = 1.6
_FEWEST_PULSES, _MOST_PULSE_SCATTER = 4, 0.25
_WHOLE_PULSES_S = 0.01
# Roughness is taken at one rate and over one time, whatever the waveform's own rate.
_ROUGHNESS_RATE_HZ, _ROUGHNESS_LAG_S = 2400, 0.00125
# A base current near zero is mostly the meter's offset.
_LEAST_LOW_SHARE = 0.25


def transfer_measures(
    currents_a: np.ndarray, voltages_v: np.ndarray, rate_hz: float, least_a: float
) -> dict[str, float]:
    """Either array may be empty. Short circuits need the voltage; the others, the current."""
    measures: dict[str, float] = {}
    is_low = np.zeros(len(currents_a), bool)
    if len(voltages_v):
        is_low = voltages_v < min(_SHORT_SHARE * _quantile(voltages_v, 0.75), _HIGHEST_SHORT_V)
        measures |= _short_circuits(is_low, rate_hz)
    if len(currents_a):
        starts, stops = _runs((currents_a < least_a) & ~is_low, _SHORTEST_OUTAGE_S * rate_hz)
        measures[OUTAGE] = 100 * float(np.sum(stops - starts)) / len(currents_a)
        pulses = _pulses(currents_a, rate_hz)
        # The current also peaks in each short circuit.
        if pulses and pulses[PULSES] > 2 * measures.get(SHORT_CIRCUITS, 0):
            measures |= pulses
    return measures


def texture(
    currents_a: np.ndarray, voltages_v: np.ndarray, rate_hz: float, is_pulsed: bool
) -> dict[str, float]:
    """Both are quantiles, so that the single spikes of a good weld do not move them."""
    samples = currents_a if len(currents_a) else voltages_v
    merged = max(round(rate_hz / _ROUGHNESS_RATE_HZ), 1)
    samples = averaged(samples, merged)
    lag, mean = max(round(_ROUGHNESS_LAG_S * rate_hz / merged), 1), float(samples.mean())
    share = 0.5
    if is_pulsed:  # only the flat stretches count, or it would follow the pulses' frequency
        lag, share = 1, 0.25
    if len(samples) <= 2 * lag or mean <= 0:
        return {}
    bends = np.abs(samples[2 * lag :] - 2 * samples[lag:-lag] + samples[: -2 * lag])
    features = {ROUGHNESS: 100 * _quantile(bends, share) / mean}
    if len(currents_a):
        features[LOW_CURRENT] = max(_quantile(samples, 0.1), _LEAST_LOW_SHARE * mean)
    return features


def means_of_whole_pulses(
    samples: np.ndarray, rate_hz: float, pulse_hz: float, blocks: int
) -> np.ndarray:
    """One for each block. The means of plain blocks would beat with the pulses."""
    length = min(math.ceil(_WHOLE_PULSES_S * pulse_hz) * rate_hz / pulse_hz, len(samples))
    ends = np.maximum(np.arange(1, blocks + 1) * len(samples) / blocks, length)
    sums = np.r_[0, np.cumsum(samples, dtype=float)]
    before, after = np.interp([ends - length, ends], np.arange(len(sums)), sums)
    means: np.ndarray = (after - before) / length
    return means


def _quantile(values: np.ndarray, share: float) -> float:
    rank = int(share * (len(values) - 1))
    return float(np.partition(values, rank)[rank])


def _runs(flags: np.ndarray, shortest: float) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of at least `shortest` true flags starts and stops."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    is_long = stops - starts >= round(shortest)
    return starts[is_long], stops[is_long]


def _scatter(events: np.ndarray) -> float:
    intervals = np.diff(events)
    return float(intervals.std() / intervals.mean())


def _short_circuits(is_low: np.ndarray, rate_hz: float) -> dict[str, float]:
    starts, stops = _runs(is_low, _SHORTEST_SHORT_S * rate_hz)
    # One that began before the window was counted then.
    starts, stops = starts[starts > 0], stops[starts > 0]
    measures = {SHORT_CIRCUITS: len(starts) * rate_hz / len(is_low)}
    if len(starts):
        measures["short_circuit_ms"] = 1000 * float(np.mean(stops - starts)) / rate_hz
    if len(starts) > 2:
        measures["short_circuit_regularity"] = max(1 - _scatter(starts), 0.0)
    return measures


def _pulses(currents_a: np.ndarray, rate_hz: float) -> dict[str, float]:
    base_a, peak_a = _quantile(currents_a, 0.1), _quantile(currents_a, 0.97)
    if peak_a <= _LEAST_PEAK_TO_BASE * base_a:
        return {}
    # Two thresholds, so that noise on a flank is no second pulse.
    third_a = (peak_a - base_a) / 3
    is_peak, is_base = currents_a > peak_a - third_a, currents_a < base_a + third_a
    decided = np.flatnonzero(is_peak | is_base)
    rises = decided[1:][is_peak[decided[1:]] & is_base[decided[:-1]]]
    if len(rises) < _FEWEST_PULSES or _scatter(rises) > _MOST_PULSE_SCATTER:
        return {}
    return {
        PULSES: (len(rises) - 1) * rate_hz / float(rises[-1] - rises[0]),
        "peak_current_a": _quantile(currents_a[is_peak], 0.5),
        "base_current_a": _quantile(currents_a[is_base], 0.5),
    }
