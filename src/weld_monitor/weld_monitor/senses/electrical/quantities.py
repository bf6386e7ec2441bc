"""What the limits and the signature share: how a range follows the feed, and how it is worded."""

from collections.abc import Mapping

from weld_monitor.core.text import beyond_limit

FEED = "wire_feed_m_min"
# Current follows wire feed to a power between these, and so does a voltage trimmed along with it.
_FEED_EXPONENTS = {"current_a": (0.5, 1.0), "low_current_a": (0.0, 1.0), "voltage_v": (0.0, 0.5)}
_FEED_EXPONENTS["pulse_hz"] = (0.0, 1.0)
_WORDS = {
    "current_a": ("current", " A"),
    "voltage_v": ("voltage", " V"),
    FEED: ("wire feed", " m/min"),
    "gas_flow_l_min": ("gas flow", " l/min"),
    "heat_input_kj_mm": ("heat input", " kJ/mm"),
    "instability_percent": ("instability", "%"),
    "scatter_percent": ("scatter", "%"),
    "low_current_a": ("lower current", " A"),
    "roughness_percent": ("roughness", "%"),
    "short_circuit_hz": ("short circuits at", " Hz"),
    "pulse_hz": ("pulses at", " Hz"),
    "outage_percent": ("arc outages", "%"),
}


def feed_factors(
    name: str, values: Mapping[str, float], nominal_feed: float | None
) -> tuple[float, float]:
    """What a trimmed wire feed does to the lower and the upper end of a quantity's range."""
    feed = values.get(FEED, 0)
    if name not in _FEED_EXPONENTS or not nominal_feed or feed <= 0:
        return 1.0, 1.0
    least, most = sorted((feed / nominal_feed) ** exponent for exponent in _FEED_EXPONENTS[name])
    return least, most


def beyond(name: str, value: float, bound: float, bound_is: str) -> str:
    what, unit = _WORDS[name]
    return beyond_limit(what, value, bound, unit, bound_is)
