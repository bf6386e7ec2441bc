"""Which senses judged each stretch of one weld in time."""

import math
from collections import defaultdict

import numpy as np

from weld_monitor.supervisor.course import Course
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.seam_map import STEP_S, ZONES, SeamMap


class _Spans:
    def __init__(self) -> None:
        self._spans: list[list[float]] = []

    def add(self, start_s: float, end_s: float) -> None:
        if self._spans and start_s <= self._spans[-1][1] + 1e-9:
            last = self._spans[-1]
            if start_s < last[0]:
                last[0] = start_s
            if end_s > last[1]:
                last[1] = end_s
        else:
            self._spans.append([start_s, end_s])

    def mask(self, steps: int) -> np.ndarray:
        mask = np.zeros(steps, bool)
        for start_s, end_s in self._spans:
            mask[max(round(start_s / STEP_S), 0) : max(round(end_s / STEP_S), 0)] = True
        return mask


class Coverage:
    """Times are those at which the torch passed the spot that a sample shows."""

    def __init__(self, plan: Plan, course: Course) -> None:
        self._plan, self._course = plan, course
        self._shown_s = dict.fromkeys(plan.senses, -math.inf)
        self._vouching = {name for name, sense in plan.senses.items() if sense.settings.can_vouch}
        self._judged: dict[str, _Spans] = defaultdict(_Spans)
        self._vouched: dict[str, _Spans] = defaultdict(_Spans)

    def add(self, name: str, shown_s: float, judged: bool, looked_for_defects: bool) -> None:
        """A sample speaks for the time since the one before, up to half its sense's timeout."""
        sense, before_s = self._plan.senses[name], self._shown_s[name]
        if shown_s > before_s:
            self._shown_s[name] = shown_s
        if not judged:
            return
        reach_s = sense.settings.timeout_s / 2
        start_s = before_s
        if before_s < shown_s - reach_s:
            start_s = shown_s - reach_s
            if sense.traits.lag_mm:
                # One profile shows a spot, however long the torch stood there.
                reach_mm = reach_s * self._plan.procedure.travel_speed_mm_s
                from_s = self._course.time_at(self._course.place_at(shown_s) - reach_mm)
                start_s = max(before_s, min(start_s, from_s))
        start_s = min(start_s, shown_s - sense.traits.window_s)
        self._judged[name].add(start_s, shown_s)
        if looked_for_defects and name in self._vouching:
            self._vouched[name].add(start_s, shown_s)

    def disown(self, name: str) -> None:
        """For a sense that turns out to have been too late all along."""
        self._judged.pop(name, None)
        self._vouched.pop(name, None)

    def has_seen(self, name: str, time_s: float) -> bool:
        return self._shown_s[name] >= time_s

    def close(self, end_s: float) -> SeamMap:
        steps = max(round(end_s / STEP_S), 1)
        zones = np.zeros(steps, int)
        for zone, start_s, until_s in self._course.stretches():
            zones[round(start_s / STEP_S) : round(until_s / STEP_S)] = ZONES.index(zone)
        names = [name for name, sense in self._plan.senses.items() if not sense.traits.per_part]
        return SeamMap(
            self._plan,
            self._course.places_at(np.arange(steps + 1) * STEP_S),
            zones,
            {name: self._judged[name].mask(steps) for name in names},
            {name: self._vouched[name].mask(steps) for name in names},
        )
