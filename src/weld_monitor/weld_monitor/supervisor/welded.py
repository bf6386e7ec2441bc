"""The stretches of a finished seam on which the arc burned, and values along them."""

from array import array
from collections.abc import Sequence

import numpy as np

from weld_monitor.core.decisions import SeamStretch
from weld_monitor.supervisor.course import Zone


class Welded:
    """One stretch, or one for each stitch. It may have none."""

    def __init__(self, seam_map: Sequence[SeamStretch]) -> None:
        self._spans_mm: list[list[float]] = []
        for each in seam_map:
            if each.zone == Zone.UNWELDED.value:
                continue
            if self._spans_mm and each.start_mm <= self._spans_mm[-1][1]:
                self._spans_mm[-1][1] = each.end_mm
            else:
                self._spans_mm.append([each.start_mm, each.end_mm])
        self.start_mm = self._spans_mm[0][0] if self._spans_mm else 0.0
        self.end_mm = self._spans_mm[-1][1] if self._spans_mm else 0.0
        self.length_mm = self.end_mm - self.start_mm

    def inner_length_mm(self, margin_mm: float) -> float:
        return sum(max(end - start - 2 * margin_mm, 0.0) for start, end in self._spans_mm)

    def has_gap(self, from_mm: float, to_mm: float) -> bool:
        """Whether a later stitch begins between the two places."""
        return any(from_mm < start_mm <= to_mm for start_mm, _ in self._spans_mm[1:])

    def holds(self, places_mm: np.ndarray, margin_mm: float) -> np.ndarray:
        """Which of the places are welded, and this far from any ignition or crater."""
        inside = np.zeros(len(places_mm), bool)
        for start_mm, end_mm in self._spans_mm:
            inside |= (places_mm >= start_mm + margin_mm) & (places_mm <= end_mm - margin_mm)
        return inside


class Series:
    """One measure along the seam."""

    def __init__(self) -> None:
        self._places_mm, self._values = array("d"), array("d")

    def add(self, place_mm: float, value: float) -> None:
        self._places_mm.append(place_mm)
        self._values.append(value)

    def medians(self, piece_mm: float, welded: Welded, margin_mm: float) -> dict[float, float]:
        """By the start of each piece of seam. A median outvotes spatter and stray profiles."""
        places_mm, values = np.array(self._places_mm), np.array(self._values)
        wanted = welded.holds(places_mm, margin_mm)
        starts_mm, values = places_mm[wanted] // piece_mm * piece_mm, values[wanted]
        order = np.lexsort((values, starts_mm))
        starts_mm, firsts, counts = np.unique(
            starts_mm[order], return_index=True, return_counts=True
        )
        middles = values[order[firsts + (counts - 1) // 2]] + values[order[firsts + counts // 2]]
        return dict(zip(starts_mm.tolist(), (middles / 2).tolist(), strict=True))
