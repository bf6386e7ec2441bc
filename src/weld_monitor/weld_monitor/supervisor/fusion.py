"""Accumulates the senses' evidence into alarms.

Each sense has a CUSUM of clipped log-odds for each defect, scaled so that certainty reaches 1 in
the defect's hold time. The levels of the senses add up, and an alarm is a sum of 1 or more.
Adding levels, not log-odds, means that a sense that is blind to a defect cannot veto another.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

from weld_monitor.core.evidence import ANOMALY
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.settings import SYMPTOMS

_SURE = 0.95
_SURE_LOG_ODDS = math.log(_SURE / (1 - _SURE))
# At least three samples, whatever the hold and the sensor's rate.
_LARGEST_STEP = 0.4
# A sample stands in for those lost just before it, but one alone must never stop a weld.
_MOST_STANDING_IN = 1.5
_CEILING = 1.5
_RELEASE = 0.3
_MOST_SUPPORT = 0.5
_LAPSE_S = 0.5
_UNSETTLED, _UNSETTLED_WINDOWS = 0.25, 0.6
# A sense below this has seen a flash or a spark, and is not named in a finding.
_WITNESS_LEVEL = 0.2
_SUPPORTING = frozenset((ANOMALY, *SYMPTOMS))
# All defects that stop, taken together: for senses that agree that it is bad but not on its name.
POOLED = ""


class _Sample(NamedTuple):
    sense: str
    period_s: float
    gain: float
    at_mm: float
    reasons: Mapping[str, str]


@dataclass(slots=True)
class _Cusum:
    level: float
    start_mm: float
    end_mm: float
    defect: str
    probability: float
    reason: str = ""
    samples: int = 0

    def words(self, sense: str) -> str:
        if self.reason:
            return f"{sense}: {self.reason}"
        return f"{sense} sees {self.defect} (p={self.probability:.2f})"


@dataclass(frozen=True, slots=True)
class Alarm:
    defect: str
    senses: tuple[str, ...]
    start_mm: float
    end_mm: float
    detail: str


class Fusion:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._settings = plan, plan.supervisor
        self._rising: dict[str, dict[str, _Cusum]] = {}  # by defect, then by sense
        self._raised: set[str] = set()
        self._judged_s: dict[str, float] = {}

    def add(
        self,
        sense: str,
        defects: Mapping[str, float],
        reasons: Mapping[str, str],
        health: SensorHealth,
        at_mm: float,
        now_s: float,
    ) -> None:
        """Takes one sample's probabilities. `health` knows its sense's pace."""
        self._judged_s[sense], period_s = now_s, health.period_s
        if not self._rising and sum(defects.values()) <= 0.5:  # not likely, even when pooled
            return
        gain = min(max(health.waited_s / period_s, 1.0), _MOST_STANDING_IN) if period_s else 1.0
        sample = _Sample(sense, period_s, gain, at_mm, reasons)
        suspects = {name: p for name, p in defects.items() if p > 1 - _SURE}
        for defect in suspects.keys() | self._rising.keys() - {POOLED}:
            self._step(defect, defect, suspects.get(defect, 0.0), sample)
        stopping = [(p, d) for d, p in suspects.items() if self._settings.reaction(d) == "stop"]
        likeliest = nlargest(2, stopping) or [(0.0, ANOMALY)]
        self._step(POOLED, likeliest[0][1], sum(p for p, _ in likeliest), sample)

    def _step(self, key: str, defect: str, probability: float, sample: _Sample) -> None:
        sense, period_s, gain, at_mm, reasons = sample
        cusum = self._rising.get(key, {}).get(sense)
        if probability > 0.5:
            if cusum is None:
                cusum = _Cusum(0.0, at_mm, at_mm, defect, 0.0)
                self._rising.setdefault(key, {})[sense] = cusum
            cusum.end_mm, cusum.defect, cusum.probability = at_mm, defect, min(probability, 1.0)
            cusum.reason = reasons.get(defect, "")
            cusum.samples += 1
        elif cusum is None:
            return
        clipped = min(max(probability, 1 - _SURE), _SURE)
        weight = math.log(clipped / (1 - clipped)) / _SURE_LOG_ODDS
        step = gain * min(period_s / self._plan.hold_s(sense, cusum.defect), _LARGEST_STEP)
        cusum.level = min(cusum.level + weight * step, _CEILING)
        if cusum.level <= 0:
            self._forget(key, sense)

    def _forget(self, key: str, sense: str) -> None:
        self._rising[key].pop(sense, None)
        if not self._rising[key]:
            del self._rising[key]

    def forget_silent(self, now_s: float) -> None:
        """A sense that no longer judges cannot take its suspicion back, so it lapses."""
        if not self._rising:
            return
        for sense, judged_s in list(self._judged_s.items()):
            if now_s - judged_s > max(self._plan.senses[sense].settings.timeout_s, _LAPSE_S):
                del self._judged_s[sense]
                for key in list(self._rising):
                    self._forget(key, sense)

    def unsettled(self, before_mm: float) -> str:
        """A suspicion of a defect that stops, which began before that place and still stands."""
        for sense, cusum in self._rising.get(POOLED, {}).items():
            # The last windows of such a sense hold the arc's going out.
            windowed = self._plan.senses[sense].traits.window_s > 0
            stands = cusum.level >= (_UNSETTLED_WINDOWS if windowed else _UNSETTLED)
            if stands and cusum.samples > 1 and cusum.start_mm < before_mm:
                return cusum.words(sense)
        return ""

    def _support(self, key: str) -> dict[str, _Cusum]:
        """For each other sense that finds the weld off and names no defect, its strongest sign."""
        if key in SYMPTOMS:
            return {}
        signs: dict[str, _Cusum] = {}
        for symptom in sorted(_SUPPORTING.intersection(self._rising)):
            for sense, cusum in self._rising[symptom].items():
                if sense not in self._rising[key] and cusum.level >= signs.get(sense, cusum).level:
                    signs[sense] = cusum
        return signs

    def _score(self, key: str) -> float:
        own = sum(cusum.level for cusum in self._rising[key].values())
        support = sum(cusum.level for cusum in self._support(key).values())
        return own * (1 + _MOST_SUPPORT * min(support, 1.0))

    def alarms(self) -> list[Alarm]:
        """The defects that are now established, strongest first."""
        if not self._rising:
            self._raised.clear()
            return []
        scores = {key: self._score(key) for key in self._rising}
        self._raised = {
            key
            for key, score in scores.items()
            if score >= 1 or (key in self._raised and self._strongest(key).level > _RELEASE)
        }
        named = sorted(self._raised - {POOLED}, key=lambda key: (-scores[key], key))
        if POOLED in self._raised and all(self._settings.reaction(d) != "stop" for d in named):
            named.insert(0, POOLED)
        return [self._alarm(key) for key in named]

    def _strongest(self, key: str) -> _Cusum:
        return max(self._rising[key].values(), key=lambda cusum: cusum.level)

    def _alarm(self, key: str) -> Alarm:
        lead = self._strongest(key)
        least = min(_WITNESS_LEVEL, lead.level)
        cusums = {s: c for s, c in sorted(self._rising[key].items()) if c.level >= least}
        signs = {s: c for s, c in sorted(self._support(key).items()) if c.level >= least}
        witnesses = cusums | signs
        return Alarm(
            defect=lead.defect,
            senses=tuple(witnesses),
            start_mm=lead.start_mm,
            end_mm=max(cusum.end_mm for cusum in cusums.values()),
            detail="; ".join(cusum.words(sense) for sense, cusum in witnesses.items()),
        )
