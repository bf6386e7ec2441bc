"""A tack is over before any suspicion could last for its hold, so it is judged as a whole."""

from collections import defaultdict
from statistics import median

from weld_monitor.core.evidence import Evidence
from weld_monitor.supervisor.along import AlongWatch, Reading, beyond
from weld_monitor.supervisor.fusion import Alarm

# How many times shorter or longer than the recipe's a tack may burn.
DURATION_FACTOR = 1.5


class Tack:
    """Takes the samples of the main phase. What most of a sense's samples show is found."""

    def __init__(self, tack_s: float, along: AlongWatch) -> None:
        self._tack_s, self._along = tack_s, along
        self._samples: dict[str, list[Evidence]] = defaultdict(list)

    def add(self, evidence: Evidence, time_s: float) -> None:
        if time_s <= 2 * DURATION_FACTOR * self._tack_s:
            self._samples[evidence.sense].append(evidence)

    def alarms(self, end_mm: float) -> list[Alarm]:
        return [
            Alarm(defect, (sense,), 0.0, end_mm, detail)
            for sense, samples in self._samples.items()
            for defect, detail in self._defects(sense, samples).items()
        ]

    def _defects(self, sense: str, samples: list[Evidence]) -> dict[str, str]:
        found = {}
        for defect in dict.fromkeys(name for each in samples for name in each.defects):
            if (usual := median(each.defects.get(defect, 0.0) for each in samples)) > 0.5:
                reasons = [each.reasons[defect] for each in samples if defect in each.reasons]
                seen = f"{sense} sees {defect} (p={usual:.2f})"
                found[defect] = f"{sense}: {reasons[-1]}" if reasons else seen
        names = {name for each in samples for name in each.measures}
        measures = {n: median(s.measures[n] for s in samples if n in s.measures) for n in names}
        for followed, value, band in self._along.bands(Reading(sense, 0.0, 0.0, measures)):
            if not band.low <= value <= band.high:
                found[followed.defect] = f"{sense}: {beyond(followed, value, band)}"
        return found

    def doubt(self, burnt_s: float) -> str:
        if self._tack_s / DURATION_FACTOR <= burnt_s <= self._tack_s * DURATION_FACTOR:
            return ""
        return f"the arc burned {burnt_s:.2f} s, where the recipe's tack takes {self._tack_s:g} s"
