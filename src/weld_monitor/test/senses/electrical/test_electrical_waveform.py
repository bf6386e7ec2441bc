"""What is measured in a waveform."""

from dataclasses import replace

import numpy as np
import pytest

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Arc, CellState, Header, Moment, Waveform
from weld_monitor.senses.electrical.sense import ElectricalSense

NONE = np.empty(0)


def chunks(current, voltage, rate_hz, chunk_s=0.02):
    """Two seconds of two functions of time, with a little noise."""
    times_s, rng = np.arange(2 * rate_hz) / rate_hz, np.random.default_rng(0)
    current_a, voltage_v = (
        each(times_s) + rng.normal(0, 0.1, len(times_s)) if each else NONE
        for each in (current, voltage)
    )
    size, cell = round(chunk_s * rate_hz), CellState(travel_speed_mm_s=10)
    for at in range(0, len(times_s) - size, size):
        rows = slice(at, at + size)
        chunk = Waveform(Header(), rate_hz, current_a[rows], voltage_v[rows])
        yield chunk, Moment((at + size) / rate_hz, cell)


def last(samples):
    sense = ElectricalSense(Recipe().electrical)
    return [one for sample in samples for one in sense.process(*sample)][-1]


def square(hz, duty, during, otherwise):
    return lambda times_s: np.where((times_s * hz + 1e-6) % 1 < duty, during, otherwise)


@pytest.mark.parametrize(("rate_hz", "chunk_s"), [(2400, 0.02), (20_000, 0.003), (100_000, 0.13)])
def test_pulses_and_their_true_power(rate_hz, chunk_s):
    pulsed = square(120, 0.25, 400, 60), square(120, 0.25, 34, 20)
    measures = last(chunks(*pulsed, rate_hz, chunk_s)).measures
    power_w = 0.25 * 400 * 34 + 0.75 * 60 * 20
    assert measures["power_w"] == pytest.approx(power_w, rel=0.01)
    assert measures["heat_input_kj_mm"] == pytest.approx(0.8 * power_w / 10_000, rel=0.02)
    shape = [measures[name] for name in ("pulse_hz", "peak_current_a", "base_current_a")]
    assert shape == pytest.approx([120, 400, 60], rel=0.01)
    assert measures["short_circuit_hz"] == 0


@pytest.mark.parametrize(("short_ms", "counted_hz"), [(3, 80), (0.5, 0)])
def test_short_circuits_count_from_a_millisecond(short_ms, counted_hz):
    duty = 80 * short_ms / 1000
    evidence = last(chunks(square(80, duty, 280, 150), square(80, duty, 4, 21), 50_000))
    assert evidence.arc == Arc.ON
    assert evidence.measures["short_circuit_hz"] == pytest.approx(counted_hz, abs=2)
    if counted_hz:
        assert evidence.measures["short_circuit_ms"] == pytest.approx(3, abs=0.15)
        assert evidence.measures["short_circuit_regularity"] > 0.95
        assert "pulse_hz" not in evidence.measures


def test_brief_outages_are_measured_by_the_current_alone():
    evidence = last(chunks(square(4, 0.08, 0, 200), None, 5000))
    assert evidence.measures["outage_percent"] == pytest.approx(8, abs=0.5)
    assert not {"power_w", "short_circuit_hz"} & evidence.measures.keys()


def test_alternating_current_keeps_its_size():
    measures = last(chunks(square(50, 0.5, 150, -150), square(50, 0.5, 14, -14), 10_000)).measures
    assert (measures["current_a"], measures["power_w"]) == pytest.approx((150, 2100), rel=0.01)


def test_bad_and_stuck_chunks_are_refused():
    sense = ElectricalSense(Recipe().electrical)
    chunk, moment = next(chunks(square(80, 0.2, 280, 150), None, 5000))
    with pytest.raises(InputError, match="holds nan"):
        sense.process(replace(chunk, current_a=chunk.current_a * np.nan), moment)
    with pytest.raises(InputError, match="repeats"):
        for _ in range(10):
            sense.process(chunk, moment)


@pytest.mark.parametrize("pulse_hz", [63, 116, 145, 290])
def test_steady_pulses_are_no_instability_whatever_their_rate(pulse_hz):
    measures = last(chunks(square(pulse_hz, 0.3, 400, 60), None, 20_000)).measures
    assert measures["instability_percent"] < 2
