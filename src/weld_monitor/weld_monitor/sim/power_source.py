"""The meters of a simulated power source."""

import math

import numpy as np

from weld_monitor.sim.process import SetUp, Truth

# How many times rougher a fault of full severity makes the arc.
_ROUGHNESS = {
    "lack_of_shielding_gas": 3.2,
    "contamination": 2.8,
    "burn_through": 3.5,
    "lack_of_fusion": 1.3,
    "humping": 1.4,
    "porosity": 3.0,
    "worn_tip": 2.4,
}
_SMOOTHING_S = 0.015


def roughness(truth: Truth) -> float:
    return 1 + (_ROUGHNESS.get(truth.defect, 1) - 1) * truth.severity


class SimPowerSource:
    """Readings are averaged over the short circuits and rounded, as on a fieldbus."""

    def __init__(self, seed: int, setup: SetUp = SetUp()) -> None:
        self._rng = np.random.default_rng([seed, setup.number, 50])
        character = np.random.default_rng([setup.number, 51]).uniform(0.7, 1.5)
        self._ripple = 0.02 * (character if setup.number else 1) * self._rng.uniform(0.85, 1.15)
        self._swing = 0.0
        self._time_s = 0.0

    def read(self, truth: Truth) -> tuple[float, float]:
        """Current in A and voltage in V."""
        fresh, current_noise, voltage_noise = self._rng.standard_normal(3).tolist()
        kept = math.exp(-abs(truth.time_s - self._time_s) / _SMOOTHING_S)
        self._time_s = truth.time_s
        self._swing = kept * self._swing + math.sqrt(1 - kept * kept) * fresh
        current_a, voltage_v = truth.current_a, truth.voltage_v
        if truth.arc_on:
            igniting = math.exp(-truth.arc_age_s / 0.06)
            swing = self._ripple * (roughness(truth) + 3 * igniting) * self._swing
            # A shorter arc draws more current at less voltage.
            current_a *= 1 + swing + 0.5 * igniting
            voltage_v *= 1 - 0.6 * swing + 0.2 * igniting
        return (
            round(max(current_a + 0.6 * current_noise, 0.0), 1),
            round(max(voltage_v + 0.08 * voltage_noise, 0.0), 2),
        )
