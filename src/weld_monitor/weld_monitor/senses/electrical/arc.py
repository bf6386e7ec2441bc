"""Tells a live arc from no arc, and from the values that a power source holds or echoes."""

from typing import Any

# Below this the wire is stuck to the work; above it the circuit is open.
ARC_VOLTAGE_V = (5.0, 55.0)


def is_arc_like(current_a: Any, voltage_v: Any, least_a: float) -> Any:
    """For numbers or arrays. Comparisons with NaN are false, so either reading alone can decide."""
    low_v, high_v = ARC_VOLTAGE_V
    return ((current_a < least_a) | (voltage_v < low_v) | (voltage_v > high_v)) ^ True
