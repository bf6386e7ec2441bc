"""Plays a bag's sensors to the live nodes."""

import math
from pathlib import Path

from weld_monitor.app.replay.sensors import read_sensors
from weld_monitor.app.wiring import Setting
from weld_monitor.bags.reader import Bag
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.topics import sensor_topics

# A sense subscribes once its models are warm. This is for the other processes to follow.
_SETTLE_S = 1.0
_PATIENCE_S = 60.0


class BagPlayer(Component):
    period_s = 0.002

    def __init__(self, bus: Bus, setting: Setting) -> None:
        super().__init__(bus)
        self._topics = sensor_topics(setting.book.base)
        self._samples = read_sensors(Bag(Path(setting.parameters["bag"])), setting.book)
        self.outputs = [self._topics[kind] for kind in self._samples.topics]
        self._next = next(self._samples, None)
        self._first_s = self._start_s = math.inf

    def tick(self, now_s: float) -> None:
        self._first_s = min(self._first_s, now_s)
        if self._start_s == math.inf and (
            all(map(self.bus.is_watched, self.outputs)) or now_s > self._first_s + _PATIENCE_S
        ):
            self._start_s = now_s + _SETTLE_S
        while self._next and self._start_s + self._next[0] <= now_s:
            sample = self._next[1]
            self.bus.publish(self._topics[type(sample)], sample, now_s)
            self._next = next(self._samples, None)
        self.finished = self._next is None
