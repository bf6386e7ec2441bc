"""Learns limits on current, voltage, wire feed and stability from good welds."""

import math
from array import array
from collections import defaultdict
from pathlib import Path

import numpy as np

from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Taught
from weld_monitor.samples import CellState, Moment
from weld_monitor.senses.electrical.meter import HEAT_INPUT, INSTABILITY, Meter
from weld_monitor.senses.electrical.settings import RANGES, ElectricalSettings

_PERIOD_S = 0.1
_FEED = "wire_feed_m_min"
# The least room beyond all that good welds showed, as a share. That of the feed allows for trims.
_MARGINS = {"current_a": 0.04, "voltage_v": 0.03, _FEED: 0.22, INSTABILITY: 0.3}
# Where no feed is reported for the limits to follow, they leave room for trims themselves.
_UNTRACKED_MARGINS = {"current_a": 0.16, "voltage_v": 0.1}
_SIGMAS = 2.5  # of the welds' own means, where that is more room


class ElectricalTeacher:
    def __init__(self, settings: ElectricalSettings, context: Context = Context()) -> None:
        self._settings, self._procedure = settings, context.procedure
        self._welds: dict[int, dict[str, array]] = {}

    def study(self, weld: int, sample: CellState, moment: Moment) -> None:
        if weld not in self._welds:
            self._welds[weld] = defaultdict(lambda: array("f"))
            self._meter = Meter(self._settings, self._procedure)
            self._noted_s = -math.inf
        self._meter.read(sample, moment.now_s)
        if moment.now_s - self._noted_s >= _PERIOD_S:
            self._noted_s = moment.now_s
            for measure, value in self._meter.measures().items():
                self._welds[weld][measure].append(value)

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        welds = [self._welds.get(weld, {}) for weld in range(max(self._welds, default=-1) + 1)]
        if sum(map(bool, welds)) < 2:
            note = "The cell reports no live current or voltage, so none is checked."
            return Taught({"enabled": False}, [0.0] * len(welds), [note])
        oddness = _oddness(welds)
        kept = [weld for weld, odd in zip(welds, oddness, strict=True) if odd <= 1]
        seen = {
            measure: [np.array(weld[measure]) for weld in kept]
            for measure in (*_MARGINS, HEAT_INPUT)
            if kept and all(measure in weld and np.median(weld[measure]) > 0 for weld in kept)
        }
        settings = {}
        for measure in RANGES.keys() & seen.keys():
            margin = (_MARGINS if _FEED in seen else _UNTRACKED_MARGINS)[measure]
            settings[f"min_{measure}"], settings[f"max_{measure}"] = _limits(seen[measure], margin)
        if INSTABILITY in seen:
            settings[f"max_{INSTABILITY}"] = _limits(seen[INSTABILITY], _MARGINS[INSTABILITY])[1]
        if _FEED in seen:
            settings[f"nominal_{_FEED}"] = _rounded(np.median(np.concatenate(seen[_FEED])))
        notes = []
        if HEAT_INPUT in seen:
            low, high = _limits(seen[HEAT_INPUT], 0.0)
            notes.append(
                f"Heat input was {low:.2f} to {high:.2f} kJ/mm. Its limits come from the welding "
                "procedure: set them under `procedure`."
            )
        return Taught(dict(sorted(settings.items())), oddness, notes)


def _oddness(welds: list[dict[str, array]]) -> list[float]:
    """How far each weld's median lies from that of the usual weld, in tolerances."""
    oddness = [0.0 if weld else math.inf for weld in welds]
    for measure, margin in _MARGINS.items():
        medians = {i: float(np.median(w[measure])) for i, w in enumerate(welds) if measure in w}
        values = np.array(list(medians.values()))
        if not medians or (usual := float(np.median(values))) <= 0:
            continue
        tolerance = max(1.5 * margin * usual, 6 * float(np.median(np.abs(values - usual))))
        for index, median in medians.items():
            oddness[index] = max(oddness[index], abs(median - usual) / tolerance)
    return oddness


def _limits(welds: list[np.ndarray], margin: float) -> tuple[float, float]:
    low, high = np.quantile(np.concatenate(welds), (0.005, 0.995))
    medians = [np.median(weld) for weld in welds]
    room = max(margin * np.mean(medians), _SIGMAS * np.std(medians) if margin else 0)
    return _rounded(max(low - room, 0)), _rounded(high + room)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
