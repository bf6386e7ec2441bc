"""The whole monitor in one process, on the clock of its input."""

from collections.abc import Callable, Collection
from typing import Any

from weld_monitor.app.graph import SENSE_NODES
from weld_monitor.app.wiring import NODES, Setting
from weld_monitor.core import topics
from weld_monitor.core.bus import PERIOD_S, Bus, Component, Handler
from weld_monitor.core.decisions import WeldCommand, WeldSummary
from weld_monitor.samples import Frame

# After this much silence every sensor has timed out, so a longer gap need not be stepped through.
_LONGEST_GAP_S = 130.0


class OfflineMonitor(Component):
    """`welds` holds each finished weld with the time at which it began."""

    def __init__(
        self, setting: Setting, epoch_ns: int = 0, nodes: Collection[str] = SENSE_NODES
    ) -> None:
        super().__init__(Bus(epoch_ns))
        self._sensors = topics.sensor_topics(setting.book.base)
        self._now_s = self._ticked_s = self._began_s = 0.0
        self._begun = 0
        self.command = WeldCommand()
        self.welds: list[tuple[float, WeldSummary]] = []
        self.inputs = {topics.COMMAND: self._on_command, topics.SUMMARY: self._on_summary}
        self.bus.add("offline", self)
        for name in ("supervisor", *nodes):
            self.bus.add(name, NODES[name].build(self.bus, setting))

    def listen(self, topic: topics.Topic, handler: Handler) -> None:
        self.bus.listeners[topic.name].append((self, handler))

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        self.command = command

    def _on_summary(self, summary: WeldSummary, now_s: float) -> None:
        if summary.weld != self._begun:
            self._begun, self._began_s = summary.weld, now_s
        if summary.finished:
            self.welds.append((self._began_s, summary))

    def feed(self, now_s: float, sample: Any) -> None:
        """As live, the supervisor decides after each frame, or else once a period."""
        self.advance(now_s)
        self.bus.publish(self._sensors[type(sample)], sample, now_s)
        if isinstance(sample, Frame):
            self._tick(now_s)

    def advance(self, now_s: float) -> None:
        last_s = min(now_s, self._now_s + _LONGEST_GAP_S)
        while self._ticked_s + PERIOD_S <= last_s:
            self._tick(self._ticked_s + PERIOD_S)
        self._now_s, self._ticked_s = now_s, max(self._ticked_s, now_s - PERIOD_S)

    def _tick(self, now_s: float) -> None:
        self._ticked_s = now_s
        self.bus.tick(now_s)

    def call(self, service: str) -> tuple[bool, str]:
        answers: dict[str, Callable[[float], tuple[bool, str]]] = {}
        for component in self.bus.components.values():
            answers |= component.services
        return answers[service](self._now_s)

    def finish(self) -> None:
        self.advance(self._now_s + PERIOD_S)
        self.bus.close(self._now_s)
