"""Whether one sensor can be relied on."""

import math

from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Header
from weld_monitor.supervisor.lateness import Lateness

_PERIOD_SAMPLES = 20
# Doubt drains more slowly than it builds, so a sense that is mostly unsure still faults.
_DOUBT_DRAIN = 0.5
# A sample may always be this late, or as late as its sensor may be silent.
_LATE_S = 0.5


class SensorHealth:
    """Silence goes by arrival times alone: a sensor's own stamps may be zero or off."""

    def __init__(self, name: str, required: bool, timeout_s: float, doubt_s: float) -> None:
        self.name = name
        self.ever_heard = False
        self.late_s = 0.0
        self.set_limits(required, timeout_s, doubt_s)
        self._lateness = Lateness(timeout_s)
        self._heard_s = -math.inf
        self._working_s = -math.inf
        self._intervals = 0
        self._doubt_s = 0.0
        self._should_judge = False
        self._detail = ""
        self._newest: Evidence | None = None
        # The smoothed time between samples, which bursts and single gaps hardly move.
        self.period_s = 0.0
        self.waited_s = 0.0

    def set_limits(self, required: bool, timeout_s: float, doubt_s: float) -> None:
        self.required, self.timeout_s, self._doubt_limit_s = required, timeout_s, doubt_s
        self.late_limit_s = max(timeout_s, _LATE_S)
        self.is_in_time = self.late_s <= self.late_limit_s

    def hear(self, evidence: Evidence, now_s: float, header: Header | None = None) -> None:
        """`header` has the sample's stamp, if the evidence does not."""
        if self.ever_heard:
            if self._intervals < _PERIOD_SAMPLES:
                self._intervals += 1
            self.waited_s = min(now_s - self._heard_s, self.timeout_s)
            self.period_s += (self.waited_s - self.period_s) / self._intervals
        self.ever_heard, self._heard_s, self._should_judge = True, now_s, False
        self.late_s = self._lateness.hear((header or evidence.header).stamp_ns, now_s)
        self.is_in_time = self.late_s <= self.late_limit_s
        if evidence.status != Status.BROKEN:
            self._working_s, self._newest = now_s, evidence
        if evidence.status != Status.OK:
            self._detail = evidence.detail or "no reason given"

    def expect_judgement(self, evidence: Evidence) -> None:
        """Says that the sample just heard shows the main phase. No other changes the doubt."""
        self._should_judge = True
        if evidence.status == Status.OK:
            if self._doubt_s:
                self._doubt_s = max(self._doubt_s - _DOUBT_DRAIN * self.period_s, 0.0)
        elif evidence.status != Status.SET_POINT:
            self._doubt_s = min(self._doubt_s + self.period_s, 1.5 * self._doubt_limit_s)

    def forget_doubt(self) -> None:
        self._doubt_s = 0.0

    def newest(self, now_s: float) -> Evidence | None:
        """What it last said while it worked, unless that is stale."""
        is_fresh = now_s - self._working_s <= self.timeout_s and self.is_in_time
        return self._newest if is_fresh else None

    def fault(self, now_s: float) -> str:
        """What is wrong, or nothing."""
        if now_s - self._heard_s > self.timeout_s:
            return f"{self.name} is silent"
        if now_s - self._working_s > self.timeout_s:
            return f"{self.name} is broken ({self._detail})"
        if not self.is_in_time:
            return f"{self.name} is {self.late_s:.1f} s behind, by its stamps"
        if self._should_judge and self._doubt_s > self._doubt_limit_s:
            return f"{self.name} cannot judge the weld ({self._detail})"
        return ""
