"""A simulated power source's readings and waveform, for tests and benchmarks."""

from dataclasses import replace

import numpy as np

from weld_monitor.core.decisions import Trims
from weld_monitor.samples import Arc, CellState, Header, Moment, Waveform
from weld_monitor.sim.power_source import SimPowerSource
from weld_monitor.sim.process import SetUp, WeldProcess
from weld_monitor.sim.waveform import SimWaveform


def weld_samples(scenario, seed, seconds=6.0, setup=0, trims=Trims(), transfer="", rate_hz=10_000):
    """(sample, moment): the cell's state at 100 Hz, and with a `transfer` a chunk after each."""
    process = WeldProcess(scenario, seed, seconds, SetUp.numbered(setup))
    source = SimPowerSource(seed, process.setup)
    waveform = SimWaveform(transfer, seed, rate_hz) if transfer else None
    for step in range(round(seconds * 100)):
        truth = process.step(0.01, trims)
        current_a, voltage_v = source.read(truth)
        cell = CellState(
            arc=Arc.ON if truth.signal else Arc.OFF,
            current_a=current_a,
            voltage_v=voltage_v,
            wire_feed_m_min=truth.wire_feed_m_min,
            travel_speed_mm_s=truth.travel_speed_mm_s,
        )
        moment = Moment((step + 1) / 100, cell)
        yield cell, moment
        if waveform:
            metered = replace(truth, current_a=current_a, voltage_v=voltage_v)
            yield Waveform(Header(), rate_hz, *waveform.record(metered, 0.01)), moment


def write_log(path, samples):
    """A row for each sample of the waveform, or else for each state."""
    samples = list(samples)
    chunks = [pair for pair in samples if isinstance(pair[0], Waveform)] or samples
    currents = np.hstack([sample.current_a for sample, _ in chunks])
    voltages = np.hstack([sample.voltage_v for sample, _ in chunks])
    each = len(currents) // len(chunks)
    feeds = np.repeat([moment.cell.wire_feed_m_min for _, moment in chunks], each)
    rows = np.c_[np.arange(len(currents)) / (100 * each), currents, voltages, feeds]
    formats = ("%.5f", "%.2f", "%.2f", "%.3f")
    np.savetxt(path, rows, formats, ",", header="time,current,voltage,wire feed", comments="")
    return path
