"""The fast current and voltage of a simulated power source."""

import numpy as np

from weld_monitor.sim.power_source import roughness
from weld_monitor.sim.process import Truth

RATE_HZ = 10_000
_SPRAY_DROPS_HZ, _SHORTS_HZ = 280.0, 70.0
_PULSES_PER_FEED_HZ = 20.0  # for each m/min
_PULSE_DUTY, _PEAK_TO_BASE = 0.3, 5.0
_SHORT_DUTY, _SHORT_VOLTAGE_SHARE = 0.2, 0.25


class SimWaveform:
    """Each cycle is a drop, a pulse or a short circuit. A fault makes them uneven and noisy."""

    def __init__(self, transfer: str, seed: int, rate_hz: float = RATE_HZ) -> None:
        self._transfer, self.rate_hz = transfer, rate_hz
        self._rng = np.random.default_rng([seed, 52])
        self._phase, self._pace = 0.0, 1.0

    def record(self, truth: Truth, seconds: float) -> tuple[np.ndarray, np.ndarray]:
        """Current in A and voltage in V, whose means are those of the truth."""
        count = round(seconds * self.rate_hz)
        current, voltage = np.ones(count), np.ones(count)
        noise = self._rng.standard_normal((4, count))
        if truth.arc_on:
            current, voltage = self._shapes(truth, count)
            current *= 1 + 0.008 * roughness(truth) * noise[0]
            voltage *= 1 + 0.008 * roughness(truth) * noise[1]
        current_a = truth.current_a * current + 0.6 * noise[2]
        voltage_v = truth.voltage_v * voltage + 0.08 * noise[3]
        return current_a.astype(np.float32), voltage_v.astype(np.float32)

    def _shapes(self, truth: Truth, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Both have a mean of 1."""
        if self._transfer == "pulsed":
            phases = self._phases(_PULSES_PER_FEED_HZ * truth.wire_feed_m_min, 0.0, count)
            current = _two_levels(phases < _PULSE_DUTY, _PULSE_DUTY, _PEAK_TO_BASE)
            return current, 0.75 + 0.25 * current
        if self._transfer == "short_circuit":
            phases = self._phases(_SHORTS_HZ, 0.12 * roughness(truth), count)
            is_short = phases < _SHORT_DUTY
            # The current climbs while the wire touches the pool, and falls while the arc burns.
            ramp = np.where(is_short, phases / _SHORT_DUTY, (1 - phases) / (1 - _SHORT_DUTY))
            return 0.7 + 0.6 * ramp, _two_levels(is_short, _SHORT_DUTY, _SHORT_VOLTAGE_SHARE)
        drops = np.sin(2 * np.pi * self._phases(_SPRAY_DROPS_HZ, 0.05, count))
        return 1 + 0.01 * drops, 1 - 0.01 * drops

    def _phases(self, cycles_hz: float, scatter: float, count: int) -> np.ndarray:
        phases = self._phase + np.arange(1, count + 1) * cycles_hz * self._pace / self.rate_hz
        if phases[-1] >= 1:
            self._pace = float(np.exp(scatter * self._rng.standard_normal()))
        self._phase = float(phases[-1] % 1)
        return phases % 1


def _two_levels(is_first: np.ndarray, duty: float, ratio: float) -> np.ndarray:
    return np.where(is_first, ratio, 1.0) / (duty * ratio + 1 - duty)
