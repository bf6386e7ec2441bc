"""The course of one weld over time: where the torch was, and what it was doing."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from enum import Enum

import numpy as np

# The torch's speed changes little in this time, and a long weld needs less memory.
_KNOT_S = 0.05


class Zone(Enum):
    UNWELDED = "unwelded"
    IGNITION = "ignition"
    MAIN = "main"
    CRATER = "crater"


class Course:
    """Times count from the weld's start."""

    def __init__(self) -> None:
        self._times_s, self._places_mm = array("d", [0.0, 0.0]), array("d", [0.0, 0.0])
        self._zones_from_s, self._zones = [0.0], [Zone.UNWELDED]
        # The last entry of each.
        self.now_s = self.position_mm = self.zone_from_s = 0.0
        self.zone = Zone.UNWELDED

    def start_at(self, place_mm: float) -> None:
        self.position_mm = self._places_mm[-1] = place_mm

    def move(self, now_s: float, step_mm: float) -> None:
        if self._times_s[-1] - self._times_s[-2] < _KNOT_S:
            del self._times_s[-1], self._places_mm[-1]
        self.now_s, self.position_mm = now_s, self.position_mm + step_mm
        self._times_s.append(now_s)
        self._places_mm.append(self.position_mm)

    def enter(self, zone: Zone, from_s: float) -> None:
        """`from_s` may lie in the past, since senses notice a change some time after it."""
        if zone == self.zone:
            return
        while self._zones and self._zones_from_s[-1] >= from_s:
            del self._zones[-1], self._zones_from_s[-1]
        if not self._zones or zone != self._zones[-1]:
            self._zones_from_s.append(from_s if self._zones else 0.0)
            self._zones.append(zone)
        self.zone, self.zone_from_s = zone, self._zones_from_s[-1]

    def zone_at(self, time_s: float) -> Zone:
        if time_s >= self.zone_from_s:
            return self.zone
        index = bisect_right(self._zones_from_s, time_s) - 1
        return self._zones[index] if index >= 0 else Zone.UNWELDED

    def stretches(self) -> Iterator[tuple[Zone, float, float]]:
        """Each zone with its start and end, the latest first."""
        end_s = self.now_s
        for zone, start_s in zip(reversed(self._zones), reversed(self._zones_from_s), strict=True):
            yield zone, start_s, end_s
            end_s = start_s

    def place_at(self, time_s: float) -> float:
        if time_s > self.now_s:
            return self.position_mm
        return _between(self._times_s, self._places_mm, time_s)

    def time_at(self, place_mm: float) -> float:
        """When the torch first reached the place."""
        return _between(self._places_mm, self._times_s, place_mm)

    def places_at(self, times_s: np.ndarray) -> np.ndarray:
        return np.interp(times_s, self._times_s, self._places_mm)


def _between(known: "array[float]", wanted: "array[float]", value: float) -> float:
    """Interpolates for one value, at a cost that does not grow with the weld."""
    index = bisect_left(known, value)
    if not 0 < index < len(known):
        return wanted[min(index, len(known) - 1)]
    share = (value - known[index - 1]) / (known[index] - known[index - 1])
    return wanted[index - 1] + share * (wanted[index] - wanted[index - 1])
