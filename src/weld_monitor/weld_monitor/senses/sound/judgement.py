"""What a sound model makes of one window."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from weld_monitor.core.evidence import GOOD, exceedance

_SOFTNESS = 0.05  # of a limit


@dataclass(frozen=True, slots=True)
class SoundJudgement:
    """`anomaly_score` is above 1 for sound that is unlike all that the model learnt from.

    `doubt` says why the label is unknown.
    """

    label: str
    anomaly_score: float = math.nan
    probabilities: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    doubt: str = ""
    measures: dict[str, float] = field(default_factory=dict)

    @property
    def defects(self) -> dict[str, float]:
        return {name: p for name, p in self.probabilities.items() if name != GOOD}


@dataclass(frozen=True, slots=True)
class Check:
    what: str
    unit: str
    value: float
    limit: float
    side: int = 1  # -1 for a lower limit

    @property
    def probability(self) -> float:
        return exceedance(self.side * self.value, self.side * self.limit, _SOFTNESS * self.limit)

    @property
    def score(self) -> float:
        """Above 1 beyond the limit."""
        return 1 + self.side * (self.value - self.limit) / self.limit

    def words(self) -> str:
        side = "above" if self.side > 0 else "below"
        value, limit = f"{self.value:.2f}{self.unit}", f"{self.limit:.2f}{self.unit}"
        return f"{self.what} {value}, {side} its limit of {limit}"


def score_check(score: float, limit: float) -> Check:
    return Check("distance from the taught sound", "", score, limit)


def judged_by(checks: Mapping[str, Sequence[Check]], score: float) -> SoundJudgement:
    """Each defect is as likely as its worst check. The first that is likely gives the label."""
    worst = {name: max(own, key=lambda check: check.probability) for name, own in checks.items()}
    defects = {name: check.probability for name, check in worst.items()}
    reasons = {name: worst[name].words() for name, p in defects.items() if p > 0.5}
    probabilities = {GOOD: 1 - max(defects.values()), **defects}
    return SoundJudgement(next(iter(reasons), GOOD), score, probabilities, reasons)
