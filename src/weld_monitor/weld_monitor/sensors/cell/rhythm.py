"""Learns when a source sends, so that its silence can be told from its loss."""

import math
from collections import deque
from typing import Any

from weld_monitor.sensors.cell.quantities import SignalName
from weld_monitor.sensors.cell.settings import Signal

# These never stand still in a weld, so a source that sends them on change sends all the time too.
_RESTLESS = ("current", "voltage", "position")
# These are often carried by a message that comes only now and then, and stay true between.
_LABELS = ("job", "part", "seam")
_LONGEST_GAP_S = 2.0
_GAPS_KEPT = 20
_FEWEST_MESSAGES = 5
_MISSED_MESSAGES = 5
# Longer than any post-flow or run-out, through which a source that is only on for welds may send.
_STEADY_IDLE_S = 10.0
_SPEAKING_IDLE_S = 1.0


class Rhythm:
    """A source may be steady while welding, between welds, in both or in neither."""

    def __init__(self, name: SignalName, signal: Signal, least_timeout_s: float) -> None:
        self._name, self._signal, self._least_timeout_s = name, signal, least_timeout_s
        self.heard_s = -math.inf
        self.is_steady_welding = signal.sent in ("steadily", "while_welding")
        self.is_steady_idle = self.speaks_when_idle = signal.sent == "steadily"
        self._gaps_s: deque[float] = deque(maxlen=_GAPS_KEPT)
        self._value: Any = None
        self._was_welding = False
        self._run_from_s, self._messages, self._repeats = 0.0, 0, 0

    def hear(self, value: Any, is_welding: bool, now_s: float) -> None:
        gap_s, self.heard_s = now_s - self.heard_s, now_s
        if gap_s <= _LONGEST_GAP_S:
            self._gaps_s.append(gap_s)
        if gap_s > _LONGEST_GAP_S or is_welding != self._was_welding:
            self._run_from_s, self._messages, self._repeats = now_s, 0, 0
        self._messages += 1
        if value == self._value:
            self._repeats += 1
        self._value, self._was_welding = value, is_welding
        # An OPC UA subscription sends only changes, and its source reports its own loss.
        if self._signal.sent is None and not self._signal.opcua and self._name not in _LABELS:
            self._learn(is_welding, now_s - self._run_from_s)

    def _learn(self, is_welding: bool, run_s: float) -> None:
        needless = self._messages if self._name in _RESTLESS else self._repeats
        if needless < _FEWEST_MESSAGES:
            return
        if is_welding:
            self.is_steady_welding = True
            return
        self.speaks_when_idle |= run_s >= _SPEAKING_IDLE_S
        if run_s >= _STEADY_IDLE_S:
            self.is_steady_idle = self.is_steady_welding = True

    @property
    def timeout_s(self) -> float:
        if self._signal.timeout_s:
            return self._signal.timeout_s
        usual_s = sum(self._gaps_s) / len(self._gaps_s) if self._gaps_s else _LONGEST_GAP_S / 5
        return max(self._least_timeout_s, _MISSED_MESSAGES * usual_s)

    def is_fresh(self, now_s: float) -> bool:
        return now_s - self.heard_s <= self.timeout_s
