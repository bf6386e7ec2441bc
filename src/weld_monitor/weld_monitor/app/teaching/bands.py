"""Fits the limits of one measure along a seam, from the good welds' places and values."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from weld_monitor.core.along import Row
from weld_monitor.core.traits import Followed

_CELL_S, _MOST_CELLS = 0.05, 4000
_SIGMAS = 3.5
# A band's room is its reach to either side of the nominal. Each measure has a least room.
# A steady measure only has to tell its seam from the others, so it gets more room.
_STEADY_ROOMS = 1.3
# Welds that differ by more than this many times the least room agree on no course.
_WIDEST = 4.0
# A weld may run this much early or late. A step is given more, which costs little.
_SHIFT_S, _STEP_SHIFT_S = 0.2, 0.5
# A step is a change within this time that neither the stretch before nor the one after shows.
_STEP_S = 0.6
_SPIKE_SAMPLES = 5
_ODD_SPREADS = 4.0
# A programmed course spans this many least rooms, and most welds keep within this many of it.
_PROGRAMME_SPAN, _PROGRAMME_SCATTER = 2.0, 0.75
_SIMPLIFIED_SHARE = 0.1  # of the room


class Courses:
    """The welds' values on one grid of places. Each weld is rows of place and value."""

    def __init__(
        self, followed: Followed, welds: Sequence[np.ndarray], length_mm: float, speed_mm_s: float
    ) -> None:
        self._followed = followed
        cells = int(np.clip(length_mm / speed_mm_s / _CELL_S, 2, _MOST_CELLS))
        self._places = np.linspace(0, length_mm, cells + 1)
        self._cells_a_second = speed_mm_s * cells / length_mm
        self._values, self._lows, self._highs = np.stack([self._on_grid(w) for w in welds], axis=1)
        self._nominal = np.median(self._values, axis=0)

    def _on_grid(self, weld: np.ndarray) -> np.ndarray:
        """Its value, and its lowest and highest, which differ where the torch stood."""
        places, values = weld[:, 0], median_filter(weld[:, 1], _SPIKE_SAMPLES, mode="nearest")
        cells = np.clip(np.round(places / self._places[1]).astype(int), 0, len(self._places) - 1)
        course = np.interp(self._places, places, values)
        lows, highs = course.copy(), course.copy()
        np.minimum.at(lows, cells, values)
        np.maximum.at(highs, cells, values)
        return np.array([course, lows, highs])

    def _least_room(self, values: np.ndarray) -> np.ndarray:
        least = np.maximum(self._followed.least_share * np.abs(values), self._followed.least_amount)
        return np.maximum(least, 1e-6)

    def _cells(self, seconds: float) -> int:
        return max(round(seconds * self._cells_a_second), 1)

    @property
    def varies(self) -> bool:
        """Whether the course says more than a constant would, apart from ignition and crater."""
        ends = min(len(self._nominal) // 10, self._cells(1.0))
        middle = self._nominal[ends : len(self._nominal) - ends]
        return bool(np.ptp(middle) > self._least_room(np.median(middle)))

    @property
    def is_programmed(self) -> bool:
        """Whether the welds rise and fall together, by more than an ignition or a crater does."""
        low, middle, high = np.quantile(self._nominal, (0.1, 0.5, 0.9))
        is_wide = high - low > _PROGRAMME_SPAN * self._least_room(middle)
        return bool(is_wide and np.median(self._departures()) < _PROGRAMME_SCATTER)

    def _departures(self) -> np.ndarray:
        """Each weld's root mean square departure from the nominal, in least rooms."""
        departures = (self._values - self._nominal) / self._least_room(self._nominal)
        calm = ~maximum_filter1d(self._steps(), 2 * self._cells(_STEP_SHIFT_S) + 1)
        return np.sqrt(np.mean(departures[:, calm if calm.any() else ~calm] ** 2, axis=1))

    def oddness(self) -> np.ndarray:
        departures = self._departures()
        return departures / max(1.0, _ODD_SPREADS * float(np.median(departures)))

    def _steps(self) -> np.ndarray:
        """The cells in and about each step."""
        half = self._cells(_STEP_S / 2)
        padded = np.pad(self._nominal, 3 * half, mode="edge")
        changes = np.abs(padded[2 * half :] - padded[: -2 * half])
        before, here, after = (
            changes[: -4 * half],
            changes[2 * half : -2 * half],
            changes[4 * half :],
        )
        is_step = here - np.maximum(before, after) > self._least_room(self._nominal)
        return maximum_filter1d(is_step, 2 * half + 1)

    def rows(self, spread_s: float) -> list[Row]:
        """Empty if the welds agree on no course. `spread_s` is how their durations scatter."""
        count = len(self._values)
        scatter = np.sqrt(np.sum(self._departures() ** 2) / max(count - 1, 1))
        factor = max(1.0 if self.varies else _STEADY_ROOMS, _SIGMAS * float(scatter))
        if factor > _WIDEST:
            return []
        shift = 2 * self._cells(max(_SHIFT_S, 2 * spread_s)) + 1
        step_shift = 2 * self._cells(max(_STEP_SHIFT_S, 3 * spread_s)) + 1
        nominal, room = self._nominal, factor * self._least_room(self._nominal)
        lows, highs = self._lows.min(axis=0), self._highs.max(axis=0)
        # A step, an ignition or a crater may come a little early or late in the next weld.
        is_event = self._steps() | (lows < nominal - room) | (highs > nominal + room)
        event_lows = np.where(is_event, lows - factor * self._least_room(lows), np.inf)
        event_highs = np.where(is_event, highs + factor * self._least_room(highs), -np.inf)
        low = np.min(
            [
                nominal - room,
                lows - room / 3,
                minimum_filter1d(nominal, shift) - room / 2,
                minimum_filter1d(event_lows, step_shift),
            ],
            axis=0,
        )
        high = np.max(
            [
                nominal + room,
                highs + room / 3,
                maximum_filter1d(nominal, shift) + room / 2,
                maximum_filter1d(event_highs, step_shift),
            ],
            axis=0,
        )
        curves = np.array([low, nominal, high])
        corners = _corners(curves, _SIMPLIFIED_SHARE * room)
        return [_row(self._places[index], curves[:, index]) for index in corners]


def tack_rows(followed: Followed, values: Sequence[float]) -> list[Row]:
    """One row, from each tack's median. Half of a tack says less than a seam, so it gets room."""
    nominal = float(np.median(values))
    least = 2 * max(followed.least_share * abs(nominal), followed.least_amount)
    room = max(least, _SIGMAS * float(np.std(values, ddof=1)))
    return [_row(0.0, np.array([nominal - room, nominal, nominal + room]))]


def _corners(curves: np.ndarray, allowed: np.ndarray) -> list[int]:
    """Few cells whose straight lines stay near the curves, after Douglas and Peucker."""
    last = curves.shape[1] - 1
    corners, spans = {0, last}, [(0, last)]
    while spans:
        first, last = spans.pop()
        lines = np.linspace(curves[:, first], curves[:, last], last - first + 1, axis=1)
        errors = np.abs(curves[:, first : last + 1] - lines).max(axis=0) / allowed[first : last + 1]
        if errors.max() > 1:
            corners.add(worst := first + int(errors.argmax()))
            spans += [(first, worst), (worst, last)]
    return sorted(corners)


def _row(place_mm: float, band: np.ndarray) -> Row:
    low, nominal, high = (float(f"{value:.4g}") for value in band)
    return round(float(place_mm), 2), low, nominal, high
