"""Keeps short runs of frames, evenly spread over a weld of any length."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from weld_monitor.senses.vision.look_fitting import Burst

_BURST_FRAMES = 5
_FIRST_SPACING_S = 0.2
# The reduced crops of one frame, by region.
Crops = Mapping[str, Sequence[np.ndarray]]


class Bursts:
    def __init__(self, most: int) -> None:
        self._most, self._spacing_s = most, _FIRST_SPACING_S
        self._due_s = self._began_s = -math.inf
        self._whole: list[list[Crops]] = []
        self._growing: list[Crops] = []

    def __bool__(self) -> bool:
        return bool(self._whole)

    def wants(self, now_s: float) -> bool:
        return now_s >= self._due_s

    def add(self, crops: Crops, now_s: float) -> None:
        if not self._growing:
            self._began_s = now_s
        self._growing.append(crops)
        if len(self._growing) < _BURST_FRAMES:
            return
        self._whole.append(self._growing)
        if len(self._whole) > self._most:
            self._spacing_s = max(2 * self._spacing_s, 2 * (now_s - self._began_s))
            self._whole = self._whole[::2]
        self._growing, self._due_s = [], self._began_s + self._spacing_s

    def of(self, region: str) -> list[Burst]:
        """A still that a recording repeats counts once."""
        found: dict[bytes, Burst] = {}
        for frames in self._whole:
            by_crop = defaultdict(list)
            for crops in frames:
                for number, pixels in enumerate(crops[region]):
                    by_crop[number].append(pixels)
            for own in by_crop.values():
                burst = np.stack(own)
                if (burst == burst[0]).all():
                    burst = burst[:1]
                found[burst.tobytes()] = burst
        return list(found.values())
