"""Learns the limits that warn, and the signature that stops, from good welds."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Taught
from weld_monitor.samples import CellState, Moment, Waveform
from weld_monitor.senses.electrical.faults import sensitivities
from weld_monitor.senses.electrical.good_weld import GoodWeld, Series
from weld_monitor.senses.electrical.meter import HEAT_INPUT, INSTABILITY
from weld_monitor.senses.electrical.quantities import FEED
from weld_monitor.senses.electrical.settings import RANGES, SIGNATURE_HOLD_S, ElectricalSettings
from weld_monitor.senses.electrical.signature import UNUSUAL_SHARE, Ranges, Signature
from weld_monitor.senses.electrical.transfer import PULSES

_GAS = "gas_flow_l_min"
# The least room beyond all that good welds showed, as a share. That of the feed allows for trims.
_MARGINS = {"current_a": 0.04, "voltage_v": 0.03, FEED: 0.22, _GAS: 0.2}
# Where no feed is reported for the limits to follow, they leave room for trims themselves.
_UNTRACKED_MARGINS = _MARGINS | {"current_a": 0.2, "voltage_v": 0.1}
_SIGMAS = 2.5  # of the welds' own means, where that is more room
_LEAST_INSTABILITY_FACTOR = 1.3
# In points. How the samples fall on the pulses' flanks changes with a trimmed pulse rate.
_PULSED_INSTABILITY_ROOM = 1.5
# A reading below this is a meter that is not connected.
_LEAST_USUAL = {_GAS: 1.0}
_LIMITS_OUTSIDE, _SIGNATURE_OUTSIDE = 0.005, 0.1
_LASTING_S = 0.75
_DEPARTURE_ROOM = 1.2
_WELDS_WITH_EXCERPTS = 3


class ElectricalTeacher:
    def __init__(self, settings: ElectricalSettings, context: Context = Context()) -> None:
        self._settings, self._context = settings, context
        self._welds: dict[int, GoodWeld] = {}

    def study(self, weld: int, sample: CellState | Waveform, moment: Moment) -> None:
        if weld not in self._welds:
            keeps_excerpt = len(self._welds) < _WELDS_WITH_EXCERPTS
            self._welds[weld] = GoodWeld(self._settings, self._context.procedure, keeps_excerpt)
        try:
            self._welds[weld].study(sample, moment)
        except InputError:
            return  # a bad chunk is dropped, as it is live

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        count = max(self._welds, default=-1) + 1
        welds = {number: weld for number, weld in self._welds.items() if weld.measures.times_s}
        if len(welds) < 2:
            note = "The cell reports no live current or voltage, so none is checked."
            return Taught({"enabled": False}, [0.0] * count, [note])
        lesson = _Lesson(list(welds.values()))
        oddness = dict(zip(welds, lesson.oddness(), strict=True))
        kept = [weld for number, weld in welds.items() if keep_all or oddness[number] <= 1]
        # If fewer than two welds are alike, there is no telling which are odd, so all are kept.
        kept = kept if len(kept) >= 2 else list(welds.values())
        usual = [weld for number, weld in welds.items() if oddness[number] <= 1]
        limit = lesson.max_departure(kept, usual)
        trials = [
            (
                weld.excerpt,
                self._settings.model_copy(update=lesson.settings(_others(kept, weld), limit)),
            )
            for weld in kept
            if weld.excerpt
        ]
        return Taught(
            lesson.settings(kept, limit),
            [oddness.get(number, math.inf) for number in range(count)],
            _heat_notes(kept),
            sensitivities(trials, self._context),
        )


class _Lesson:
    """Works out each weld's extents once, as every weld is left out in turn."""

    def __init__(self, welds: Sequence[GoodWeld]) -> None:
        self._welds = welds
        self._levels = {weld: _levels(weld.measures) for weld in welds}
        self._measures = {w: _extents(w.measures, _LIMITS_OUTSIDE, SIGNATURE_HOLD_S) for w in welds}
        self._features = {w: _extents(w.features, _SIGNATURE_OUTSIDE, _LASTING_S) for w in welds}

    def settings(self, welds: Sequence[GoodWeld], max_departure: float) -> dict[str, Any]:
        extents, settings = self._common(self._measures, welds), dict[str, Any]()
        margins = _MARGINS if FEED in extents else _UNTRACKED_MARGINS
        for name in RANGES.keys() & extents.keys():
            levels = [self._levels[weld][name] for weld in welds]
            room = max(margins[name] * np.mean(levels), _SIGMAS * np.std(levels))
            low, high = extents[name]
            settings[f"min_{name}"] = _rounded(max(low - room, 0))
            settings[f"max_{name}"] = _rounded(high + room)
        if INSTABILITY in extents and (high := extents[INSTABILITY][1]):
            # Where it comes in bursts, the next weld's worst may be far above this one's.
            usual = max(np.median([self._levels[weld][INSTABILITY] for weld in welds]), high / 4)
            factor = max(_LEAST_INSTABILITY_FACTOR, high / usual)
            least = high + _PULSED_INSTABILITY_ROOM if PULSES in extents else 0.0
            settings[f"max_{INSTABILITY}"] = _rounded(min(max(factor * high, least), 200))
        if feed := self._nominal_feed(welds):
            settings[f"nominal_{FEED}"] = feed
        signature = {"signature": self._signature(welds), "max_departure": max_departure}
        return dict(sorted(settings.items())) | signature

    def oddness(self) -> list[float]:
        """By its levels, in tolerances; then by its lasting departure from the others."""
        oddness = dict.fromkeys(self._welds, 0.0)
        margins = _MARGINS if self._nominal_feed(self._welds) else _UNTRACKED_MARGINS
        for name, margin in margins.items():
            levels = {w: own[name] for w, own in self._levels.items() if name in own}
            values = np.array(list(levels.values()))
            if not levels or (usual := float(np.median(values))) <= _LEAST_USUAL.get(name, 0):
                continue
            tolerance = max(1.5 * margin * usual, 6 * float(np.median(np.abs(values - usual))))
            for weld, level in levels.items():
                oddness[weld] = max(oddness[weld], abs(level - usual) / tolerance)
        alike = [weld for weld in self._welds if oddness[weld] <= 1]
        if len(alike) > 2:
            for weld in alike:
                _, lasting = self._peaks(weld, _others(alike, weld))
                oddness[weld] = max(oddness[weld], lasting)
        return list(oddness.values())

    def max_departure(self, kept: Sequence[GoodWeld], usual: Sequence[GoodWeld]) -> float:
        """So that no usual weld would stop if left out, and no kept weld is even unusual."""
        peaks = [self._peaks(weld, _others(kept, weld))[0] for weld in usual]
        for weld in kept:
            quick, lasting = self._peaks(weld, kept)
            peaks += [quick, lasting / UNUSUAL_SHARE]
        return _rounded(min(max(1.0, _DEPARTURE_ROOM * max(peaks)), 100))

    def _peaks(self, weld: GoodWeld, teachers: Sequence[GoodWeld]) -> tuple[float, float]:
        """The largest quick and lasting departures that held for the supervisor's hold."""
        signature = Signature(self._signature(teachers), self._nominal_feed(teachers))
        departures = [signature.departure(row, now_s) for now_s, row in weld.features.rows()]
        quick, lasting = (
            float(weld.features.windows(sizes, SIGNATURE_HOLD_S).min(axis=1).max())
            for sizes in np.array([(each.quick, each.lasting) for each in departures]).T
        )
        return quick, lasting

    def _signature(self, welds: Sequence[GoodWeld]) -> Ranges:
        extents = self._common(self._features, welds)
        if PULSES in extents and not extents[PULSES][0]:
            del extents[PULSES]  # the process is not pulsed
        return {name: (_rounded(max(a, 0)), _rounded(b)) for name, (a, b) in extents.items()}

    def _nominal_feed(self, welds: Sequence[GoodWeld]) -> float | None:
        feeds = [self._levels[weld].get(FEED, 0) for weld in welds]
        return _rounded(np.median(feeds)) if min(feeds) > 0 else None

    def _common(
        self, extents: dict[GoodWeld, Ranges], welds: Sequence[GoodWeld]
    ) -> dict[str, tuple[float, float]]:
        """What every one of the welds has, with the extent that holds them all."""
        common = {}
        for name in sorted(set.intersection(*(set(extents[weld]) for weld in welds))):
            usual = min(self._levels[weld].get(name, 0) for weld in welds)
            if name not in RANGES or usual > _LEAST_USUAL.get(name, 0):
                lows, highs = zip(*(extents[weld][name] for weld in welds), strict=True)
                common[name] = min(lows), max(highs)
        return common


def _others(welds: Sequence[GoodWeld], weld: GoodWeld) -> list[GoodWeld]:
    return [other for other in welds if other is not weld]


def _levels(series: Series) -> dict[str, float]:
    """The mean of the middle half. A median would jump with the timing of a step in mid-weld."""
    ordered = {name: np.sort(values) for name, values in series.values.items()}
    return {
        name: float(x[len(x) // 4 : len(x) - len(x) // 4].mean()) for name, x in ordered.items()
    }


def _extents(series: Series, outside: float, lasting_s: float) -> Ranges:
    return {name: series.extent(name, outside, lasting_s) for name in series.values}


def _heat_notes(welds: Sequence[GoodWeld]) -> list[str]:
    if not all(HEAT_INPUT in weld.measures.values for weld in welds):
        return []
    heats = np.concatenate([weld.measures.values[HEAT_INPUT] for weld in welds])
    low, high = np.quantile(heats, (_LIMITS_OUTSIDE, 1 - _LIMITS_OUTSIDE))
    return [
        f"Heat input was {low:.2f} to {high:.2f} kJ/mm. Its limits come from the welding "
        "procedure: set them under `procedure`."
    ]


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
