"""The whole monitor in one process, on the clock of its input."""

from collections.abc import Collection, Iterable
from typing import Any

from weld_monitor.app.layout import Layout
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.wiring import all_nodes, stage_nodes
from weld_monitor.core import topics
from weld_monitor.core.bus import PERIOD_S, Bus, Component, Handler
from weld_monitor.core.decisions import PartSummary, WeldCommand, WeldSummary
from weld_monitor.core.specs import Sensor
from weld_monitor.core.topics import Flow, Playback, Topic
from weld_monitor.recordings.recording import Recording

# After this much silence every sensor has timed out, so a longer gap need not be stepped through.
_LONGEST_GAP_S = 130.0
# A sample's time and sensor, with the sample or what stages have made of it, each on its topic.
Arrival = tuple[float, Sensor, Iterable[tuple[Topic, Any]]]


def dropped_messages(recording: Recording, bus: Bus) -> int:
    """How many messages could not be decoded or judged."""
    tallies = (tally for each in bus.components.values() for tally in each.tallies.values())
    return sum(recording.dropped.values()) + sum(tally.dropped for tally in tallies)


class OfflineMonitor(Component):
    """`welds` holds each finished weld with the time at which it began.

    It keeps records if `run` names a folder for them. Without stages, publish evidence to it.
    `without` names the nodes of stages that run elsewhere.
    """

    def __init__(
        self,
        run: RunSettings,
        epoch_ns: int = 0,
        whole_weld: bool = False,
        with_stages: bool = True,
        without: Collection[str] = (),
    ) -> None:
        super().__init__(Bus(epoch_ns))
        self.layout = Layout(run.book)
        self.whole_weld = whole_weld
        self._now_s = self._ticked_s = self._began_s = 0.0
        self._begun = 0
        self.command = WeldCommand()
        self.welds: list[tuple[float, WeldSummary]] = []
        self.parts: dict[int, PartSummary] = {}  # the latest word on each, by its first weld
        self.inputs = {
            topics.COMMAND: self._on_command,
            topics.SUMMARY: self._on_summary,
            topics.PART: self._on_part,
        }
        self.bus.add("offline", self)
        nodes, names = all_nodes(self.layout), ["supervisor"]
        if with_stages:
            names += [name for name in stage_nodes(self.layout) if name not in without]
        if run.records_folder:
            names.append("recorder")
        for name in names:
            self.bus.add(name, nodes[name].build(self.bus, run))
        self._announce(ended=False)

    def listen(self, topic: Topic, handler: Handler) -> None:
        self.bus.listeners[topic.name].append((self, handler))

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        self.command = command

    def _on_summary(self, summary: WeldSummary, now_s: float) -> None:
        if summary.weld != self._begun:
            self._begun, self._began_s = summary.weld, now_s
        if summary.finished:
            self.welds.append((self._began_s, summary))

    def _on_part(self, part: PartSummary, now_s: float) -> None:
        self.parts[part.welds[0].weld] = part

    def feed(self, now_s: float, sensor: Sensor, sample: Any) -> None:
        self.receive(now_s, sensor, [(sensor.topic, sample)])

    def receive(self, now_s: float, sensor: Sensor, items: Iterable[tuple[Topic, Any]]) -> None:
        """As live, the supervisor decides after each frame, or else once a period."""
        self.advance(now_s)
        for topic, item in items:
            self.bus.publish(topic, item, now_s)
        if sensor.topic.flow == Flow.FRAMES:
            self._tick(now_s)

    def feed_alike(self, now_s: float, sample: Any) -> None:
        """Feeds every sensor that takes such samples."""
        for sensor in self.layout.sensors.values():
            if sensor.topic.carries is type(sample):
                self.feed(now_s, sensor, sample)

    def advance(self, now_s: float) -> None:
        last_s = min(now_s, self._now_s + _LONGEST_GAP_S)
        while self._ticked_s + PERIOD_S <= last_s:
            self._tick(self._ticked_s + PERIOD_S)
        self._now_s, self._ticked_s = now_s, max(self._ticked_s, now_s - PERIOD_S)

    def _tick(self, now_s: float) -> None:
        self._ticked_s = now_s
        self.bus.tick(now_s)

    def _announce(self, ended: bool) -> None:
        playback = Playback(self.bus.header(self._now_s), self.whole_weld, ended)
        self.bus.publish(topics.PLAYBACK, playback, self._now_s)

    def finish(self, cut_short: bool = False) -> None:
        self.whole_weld &= not cut_short
        self.advance(self._now_s + PERIOD_S)
        self._announce(ended=True)
        self.bus.close(self._now_s)
