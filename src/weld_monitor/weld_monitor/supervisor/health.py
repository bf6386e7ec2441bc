"""Whether one sensor can be relied on."""

import math

from weld_monitor.core.evidence import Evidence, Status

_PERIOD_SAMPLES = 20
# Doubt drains more slowly than it builds, so a sense that is mostly unsure still faults.
_DOUBT_DRAIN = 0.5


class SensorHealth:
    """Goes by arrival times alone: a sensor's own stamps may be zero or off."""

    def __init__(self, name: str, required: bool, timeout_s: float, doubt_s: float) -> None:
        self.name, self.required = name, required
        self.timeout_s, self._doubt_limit_s = timeout_s, doubt_s
        self._heard_s = -math.inf
        self._working_s = -math.inf
        self._intervals = 0
        self._doubt_s = 0.0
        self._detail = ""
        self._newest: Evidence | None = None
        # The smoothed time between samples, which bursts and single gaps hardly move.
        self.period_s = 0.0
        self.waited_s = 0.0

    @property
    def ever_heard(self) -> bool:
        return self._heard_s > -math.inf

    def hear(self, evidence: Evidence, now_s: float, judging: bool) -> None:
        """`judging` says whether the sense should be able to judge the weld just now."""
        if self.ever_heard:
            self._intervals = min(self._intervals + 1, _PERIOD_SAMPLES)
            self.waited_s = min(now_s - self._heard_s, self.timeout_s)
            self.period_s += (self.waited_s - self.period_s) / self._intervals
        self._heard_s = now_s
        if evidence.status != Status.BROKEN:
            self._working_s, self._newest = now_s, evidence
        if evidence.status != Status.OK:
            self._detail = evidence.detail or "no reason given"
        if not judging:
            self._doubt_s = 0.0
        elif evidence.status == Status.OK:
            self._doubt_s = max(self._doubt_s - _DOUBT_DRAIN * self.period_s, 0.0)
        else:
            self._doubt_s = min(self._doubt_s + self.period_s, 1.5 * self._doubt_limit_s)

    def newest(self, now_s: float) -> Evidence | None:
        """What it last said while it worked, unless that is stale."""
        return self._newest if now_s - self._working_s <= self.timeout_s else None

    def fault(self, now_s: float) -> str:
        """What is wrong, or nothing."""
        if now_s - self._heard_s > self.timeout_s:
            return f"{self.name} is silent"
        if now_s - self._working_s > self.timeout_s:
            return f"{self.name} is broken ({self._detail})"
        if self._doubt_s > self._doubt_limit_s:
            return f"{self.name} cannot judge the weld ({self._detail})"
        return ""
