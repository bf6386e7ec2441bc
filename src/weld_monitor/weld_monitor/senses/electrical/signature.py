"""How far the arc's features lie outside the ranges that good welds kept to.

Each feature's excess is a logarithm, divided by the excess that is gross by itself. Signs add up.
"""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from operator import attrgetter
from statistics import median_low
from typing import Any, NamedTuple

from weld_monitor.senses.electrical.quantities import FEED, beyond, feed_factors

UNUSUAL_SHARE = 0.6
Ranges = Mapping[Any, tuple[float, float]]


class _Scale(NamedTuple):
    """`below` and `above` are the factors beyond the range that are gross."""

    below: float
    above: float
    floor: float  # added to the feature, as noise near zero means nothing


_NEVER = math.inf
# A fault lowers the current. Good runs of one real job differed by a quarter, upwards.
_LEVELS = {
    "low_current_a": _Scale(1.24, 1.45, 1.0),
    "current_a": _Scale(1.27, 1.42, 1.0),
    "voltage_v": _Scale(1.25, 1.25, 0.1),
    FEED: _Scale(1.8, 1.8, 0.1),
    "gas_flow_l_min": _Scale(2.0, _NEVER, 1.0),
}
_ROUGHNESS = {"roughness_percent": _Scale(_NEVER, 2.8, 0.1)}
# Good welds spit in bursts and in the crater, so these count in full only when they last.
_UNSTEADINESS = {
    "scatter_percent": _Scale(_NEVER, 4.0, 0.3),
    "short_circuit_hz": _Scale(2.5, 2.5, 10.0),
    "pulse_hz": _Scale(1.5, 1.5, 10.0),
    "outage_percent": _Scale(_NEVER, 2.5, 10.0),
}
_QUICK_SHARE_OF_SCATTER = 0.3
_LASTING_S = 1.0
# Until the arc has been usual for this long, a departure cannot be its crater. A level that is
# clearly low then makes roughness count more.
_ESTABLISHED_S, _USUAL = 0.5, 0.25
_CLEARLY_LOW, _EARLY_GAIN = 0.45, 12.0


class Sign(NamedTuple):
    size: float
    feature: str = ""
    value: float = math.nan
    bound: float = math.nan


@dataclass(frozen=True, slots=True)
class Departure:
    """1 is gross. `lasting` has held for half of the last second."""

    quick: float
    lasting: float
    signs: tuple[Sign, ...]

    def words(self, size: float, limit: float) -> str:
        signs = sorted((sign for sign in self.signs if sign.size), reverse=True)[:2]
        told = [beyond(s.feature, s.value, s.bound, "the good welds'") for s in signs]
        return "; ".join([*told, f"departure {size:.2f}, above its limit of {limit:.2f}"])


class Signature:
    """Lives for one arc."""

    def __init__(self, ranges: Ranges, nominal_feed: float | None) -> None:
        self._ranges, self._nominal_feed = ranges, nominal_feed
        self._recent: deque[tuple[float, float]] = deque()
        self._first_s = self._usual_since_s = math.inf
        self._is_established = False
        self._signs: tuple[Sign, ...] = ()

    def departure(self, features: Mapping[str, float], now_s: float) -> Departure:
        level = self._largest(_LEVELS, features)
        roughness, unsteadiness = (
            self._largest(_ROUGHNESS, features),
            self._largest(_UNSTEADINESS, features),
        )
        scatter = self._sign("scatter_percent", _UNSTEADINESS["scatter_percent"], features)
        quick = level.size + roughness.size + _QUICK_SHARE_OF_SCATTER * scatter.size

        self._usual_since_s = min(self._usual_since_s, now_s) if quick < _USUAL else math.inf
        self._is_established |= now_s - self._usual_since_s >= _ESTABLISHED_S
        is_low = level.value < level.bound and level.size >= _CLEARLY_LOW
        if is_low and not self._is_established:
            quick += min(_EARLY_GAIN * roughness.size, 1.0)

        self._first_s = min(self._first_s, now_s)
        self._recent.append((now_s, level.size + max(roughness.size, unsteadiness.size)))
        while now_s - self._recent[0][0] >= _LASTING_S:
            self._recent.popleft()
        lasting = 0.0
        if now_s - self._first_s >= _LASTING_S / 2:
            lasting = median_low(size for _, size in self._recent)
        if self._recent[-1][1] >= lasting:
            self._signs = (level, roughness, unsteadiness)
        return Departure(quick, lasting, self._signs)

    def _largest(self, scales: Mapping[str, _Scale], features: Mapping[str, float]) -> Sign:
        signs = (self._sign(name, scale, features) for name, scale in scales.items())
        return max(signs, key=attrgetter("size"))

    def _sign(self, name: str, scale: _Scale, features: Mapping[str, float]) -> Sign:
        if name not in self._ranges or name not in features:
            return Sign(0.0)
        least, most = feed_factors(name, features, self._nominal_feed)
        low, high = self._ranges[name][0] * least, self._ranges[name][1] * most
        value = max(features[name], 0.0)
        bound, gross = (low, scale.below) if value < low else (min(value, high), scale.above)
        excess = abs(math.log((value + scale.floor) / (bound + scale.floor)))
        return Sign(excess / math.log(gross), name, value, bound)
