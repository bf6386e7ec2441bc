"""Finds where the recording machine's clock was set, from the order in which it wrote.

Disorder alone proves nothing: converters write one topic after another. The clock has stepped
back only once a single topic's own times do.
"""

import math
from typing import NamedTuple

Place = tuple[int, int]  # a file's number, and a position in it
_JITTER_NS = 5 * 10**6
# The time that is taken to have passed during a step, at most.
_MAX_PERIOD_NS = 10**8
# A sensor may be silent for this long, by default.
_LEAST_SILENCE_NS = 2 * 10**8
_MOST_SILENCES = 20
# A shorter silence may be real. It stays one, unless the sensors' own stamps deny it.
_MAX_SILENCE_NS = 24 * 3600 * 10**9
# Simulated time is zero until the first /clock message.
_MAX_SILENCE_AFTER_ZERO_NS = 60 * 10**9


class Jump(NamedTuple):
    """From `place` on, the clock reads `size_ns` more than it would have."""

    place: Place
    size_ns: int


class Silence(NamedTuple):
    """A gap in all topics from `time_ns` on. `last` places each fast topic's message before it."""

    place: Place
    time_ns: int
    size_ns: int
    last: dict[str, Place]


class _Drop(NamedTuple):
    """A message with an earlier time than the one before it."""

    place: Place
    depth_ns: int
    earliest_ns: float  # of the messages before it


class Clock:
    def __init__(self) -> None:
        self.jumps: list[Jump] = []
        self.silences: list[Silence] = []
        self._earliest_ns = math.inf
        self._all_zero = True
        self._last_ns: int | None = None
        self._second_last_ns = 0
        self._drop: _Drop | None = None
        self._topics: dict[str, tuple[Place, int, int]] = {}  # last place, time and period

    @property
    def first_shift_ns(self) -> int:
        """A clock that ends up ahead was not yet set, so its later dates are true."""
        return max(sum(jump.size_ns for jump in self.jumps), 0)

    @property
    def start_ns(self) -> int:
        return 0 if self._last_ns is None else int(self._earliest_ns) + self.first_shift_ns

    def observe(self, place: Place, topic: str, time_ns: int) -> None:
        last_ns = time_ns if self._last_ns is None else self._last_ns
        if abs(time_ns - last_ns) > _JITTER_NS:
            self._check_step(place, time_ns, time_ns - last_ns)
        before, before_ns, period_ns = self._topics.get(topic, (place, time_ns, 0))
        drop = self._drop
        if drop and before < drop.place and time_ns < before_ns - _JITTER_NS:
            self._earliest_ns = drop.earliest_ns
            # The topic's rhythm tells how much time passed during the step.
            passed_ns = before_ns + period_ns - time_ns - drop.depth_ns
            self._add(drop.place, -drop.depth_ns - min(max(passed_ns, 0), _MAX_PERIOD_NS))
        self._topics[topic] = place, time_ns, max(time_ns - before_ns, 0)
        self._second_last_ns, self._last_ns = last_ns, time_ns
        if time_ns:
            self._all_zero = False
        if time_ns < self._earliest_ns and not self.jumps:
            self._earliest_ns = time_ns

    def _check_step(self, place: Place, time_ns: int, step_ns: int) -> None:
        is_leap = abs(step_ns) > (_MAX_SILENCE_AFTER_ZERO_NS if self._all_zero else _MAX_SILENCE_NS)
        if self._undoes_last_jump(step_ns, is_leap):
            self._add(place, -self.jumps[-1].size_ns)
        elif is_leap:
            self._add(place, step_ns)
        elif step_ns < 0 and time_ns < self._second_last_ns:  # or the last message was a stray
            self._drop = _Drop(place, -step_ns, self._earliest_ns)
        elif step_ns > _LEAST_SILENCE_NS and len(self.silences) < _MOST_SILENCES:
            self._note_silence(place, time_ns - step_ns, step_ns)
        elif step_ns < 0 and self.silences and self.silences[-1].time_ns == self._second_last_ns:
            self.silences.pop()  # that was one stray time

    def _note_silence(self, place: Place, from_ns: int, size_ns: int) -> None:
        last = {
            topic: before
            for topic, (before, time_ns, period_ns) in self._topics.items()
            if 0 < period_ns <= _MAX_PERIOD_NS and 0 <= from_ns - time_ns <= _LEAST_SILENCE_NS
        }
        if last:
            self.silences.append(Silence(place, from_ns, size_ns, last))

    def _undoes_last_jump(self, step_ns: int, is_leap: bool) -> bool:
        """Whether the clock is back where it was, as it is after a few stray times."""
        if not self.jumps:
            return False
        size_ns = self.jumps[-1].size_ns
        left_ns = abs(size_ns + step_ns)
        if is_leap:
            return left_ns < _MAX_SILENCE_NS < abs(size_ns)
        return step_ns > 0 and left_ns <= min(_MAX_PERIOD_NS, step_ns // 2)

    def _add(self, place: Place, size_ns: int) -> None:
        self.jumps.append(Jump(place, size_ns))
        self._drop = None
        self._topics.clear()
