"""Plays a recording's sensors to the live nodes."""

import math

from weld_monitor.app.layout import Layout
from weld_monitor.app.mapped_recording import open_mapped
from weld_monitor.app.streams import SensorStreams
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.topics import PLAYBACK, Playback, evidence_topic

# A sense connects once its models are warm. This is for the other processes to follow.
_SETTLE_S = 1.0
_PATIENCE_S = 60.0
# The evidence of the last samples comes before the end is announced, and the verdict after it.
_ANNOUNCE_END_S, _LEAVE_S = 0.05, 0.5


class Player(Component):
    period_s = 0.002

    def __init__(self, bus: Bus, layout: Layout, path: str) -> None:
        super().__init__(bus)
        self._recording = open_mapped(layout.cell, path)
        streams = SensorStreams(self._recording, layout)
        self.outputs = [PLAYBACK, *(layout.sensors[name].topic for name in streams.names)]
        # The recorder takes the sensors' topics too, so a subscriber alone shows no sense ready.
        self._awaited = [evidence_topic(sense.name) for sense in layout.senses_in_use]
        self._samples = iter(streams)
        self._next = next(self._samples, None)
        self._first_s = self._start_s = self._played_s = math.inf
        self._has_ended = False

    def tick(self, now_s: float) -> None:
        self._first_s = min(self._first_s, now_s)
        if self._start_s == math.inf and (
            self._all_are_ready() or now_s > self._first_s + _PATIENCE_S
        ):
            self._start_s = self._played_s = now_s + _SETTLE_S
            self._announce(now_s)
        while self._next and self._start_s + self._next[0] <= now_s:
            _, sensor, sample = self._next
            self.bus.publish(sensor.topic, sample, now_s)
            self._next, self._played_s = next(self._samples, None), now_s
        if self._next is None:
            if not self._has_ended and now_s > self._played_s + _ANNOUNCE_END_S:
                self._has_ended = True
                self._announce(now_s)
            self.finished = now_s > self._played_s + _LEAVE_S

    def _all_are_ready(self) -> bool:
        is_watched = all(map(self.bus.is_watched, self.outputs))
        return is_watched and all(map(self.bus.is_published, self._awaited))

    def _announce(self, now_s: float) -> None:
        is_whole = self._recording.holds_whole_weld
        playback = Playback(self.bus.header(now_s), is_whole, self._has_ended)
        self.bus.publish(PLAYBACK, playback, now_s)
