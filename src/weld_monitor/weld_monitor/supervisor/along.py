"""Holds one weld's measures to the limits that the recipe gives for each place."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from weld_monitor.core.along import Band, Row, band_at
from weld_monitor.core.decisions import Trims
from weld_monitor.core.text import beyond_limit
from weld_monitor.core.traits import Followed
from weld_monitor.supervisor.fusion import Alarm
from weld_monitor.supervisor.plan import Plan

# A measure must stay beyond its limit for this long or this far, and for three samples.
_HOLD_S, _HOLD_MM = 0.25, 3.0
_LARGEST_STEP = 0.4
_CEILING = 1.5
# One volt moves a low arc voltage by about this share.
_SHARE_A_VOLT = 0.07


class Reading(NamedTuple):
    """One sample's measures, with the spot that they show. Times count from the weld's start."""

    sense: str
    time_s: float
    place_mm: float
    measures: Mapping[str, float]
    is_main: bool = False  # whether the spot is judged in full
    steady_from_s: float = -math.inf  # since when feed, speed and trims have stayed the same


@dataclass(slots=True)
class _Departure:
    start_mm: float
    end_mm: float = 0.0
    level: float = 0.0
    worst: float = 0.0
    words: str = ""
    is_raised: bool = False


class AlongWatch:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._hold_s = min(_HOLD_S, _HOLD_MM / plan.procedure.travel_speed_mm_s)
        self._departures: dict[tuple[str, Followed], _Departure] = {}
        self._unchecked = {(sense, name) for sense in plan.senses for name in self._tables(sense)}
        self._heard: set[str] = set()
        self._trim_share = 0.0

    def _tables(self, sense: str) -> Mapping[str, list[Row]]:
        return self._plan.along.get(sense, {})

    def checks(self, sense: str, measures: Mapping[str, float]) -> bool:
        return not self._tables(sense).keys().isdisjoint(measures)

    def note_trims(self, trims: Trims) -> None:
        """The power source follows the trims, so its limits give way by the largest so far."""
        share = abs(trims.wire_feed_percent) / 100 + abs(trims.voltage_v) * _SHARE_A_VOLT
        self._trim_share = max(self._trim_share, share + abs(trims.travel_speed_percent) / 100)

    def bands(self, reading: Reading) -> Iterator[tuple[Followed, float, Band]]:
        """Each measure of the reading that has limits, with its value and its limits there."""
        tables = self._tables(reading.sense)
        self._heard.add(reading.sense)
        for followed in self._plan.senses[reading.sense].traits.followed if tables else ():
            if followed.measure in tables and followed.measure in reading.measures:
                self._unchecked.discard((reading.sense, followed.measure))
                low, nominal, high = band_at(tables[followed.measure], reading.place_mm)
                room = self._trim_share * abs(nominal) if followed.follows_trims else 0.0
                band = Band(low - room, nominal, high + room)
                yield followed, reading.measures[followed.measure], band

    def add(self, reading: Reading, period_s: float) -> None:
        if reading.sense not in self._plan.along:
            return
        step = min(period_s / self._hold_s, _LARGEST_STEP)
        for followed, value, band in self.bands(reading):
            key, excess = (reading.sense, followed), max(band.low - value, value - band.high)
            if excess > 0:
                departure = self._departures.setdefault(key, _Departure(reading.place_mm))
                departure.level = min(departure.level + step, _CEILING)
                departure.end_mm = reading.place_mm
                departure.is_raised |= departure.level >= 1
                if excess > departure.worst:
                    departure.worst = excess
                    departure.words = (
                        f"{beyond(followed, value, band)} at {reading.place_mm:.0f} mm"
                    )
            elif key in self._departures:
                self._departures[key].level -= step
                if self._departures[key].level <= 0:
                    del self._departures[key]

    def alarms(self) -> list[Alarm]:
        return [
            Alarm(followed.defect, (sense,), each.start_mm, each.end_mm, f"{sense}: {each.words}")
            for (sense, followed), each in self._departures.items()
            if each.is_raised
        ]

    def doubt(self) -> str:
        for sense, measure in sorted(self._unchecked):
            if self._plan.senses[sense].settings.required or sense in self._heard:
                return f"{sense} gave no {measure}, which the recipe limits along the seam"
        return ""


def beyond(followed: Followed, value: float, band: Band) -> str:
    """As in "current 171 A, below its limit of 196 A"."""
    limit = band.low if value < band.low else band.high
    return beyond_limit(followed.words, value, limit, f" {followed.unit}")
