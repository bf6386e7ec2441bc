"""Keeps what the senses said of a recording, so that other settings can decide on it again."""

from functools import partial
from typing import Any

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.replay.offline import OfflineMonitor
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.core import topics
from weld_monitor.core.bus import Component
from weld_monitor.core.decisions import WeldSummary
from weld_monitor.core.topics import Topic


class Tape(Component):
    """All that a monitor's supervisor hears, and each moment at which it may decide.

    The senses do not run again, so only settings that the supervisor reads can be varied.
    """

    def __init__(self, monitor: OfflineMonitor) -> None:
        super().__init__(monitor.bus)
        self._whole_weld = monitor.whole_weld
        self.events: list[tuple[float, Topic | None, Any]] = []  # with no topic, a tick
        self._end_s = 0.0
        evidence = (topics.evidence_topic(sense.name) for sense in monitor.layout.senses_in_use)
        for topic in (topics.CELL_STATE, topics.PLAYBACK, *evidence):
            self.inputs[topic] = partial(self._keep, topic)
        monitor.bus.add("tape", self)

    def _keep(self, topic: Topic, item: Any, now_s: float) -> None:
        self.events.append((now_s, topic, item))

    def tick(self, now_s: float) -> None:
        self.events.append((now_s, None, None))

    def close(self, now_s: float) -> None:
        self._end_s = now_s

    def decide(self, book: RecipeBook) -> list[tuple[float, WeldSummary]]:
        """Each weld with the time at which it began."""
        monitor = OfflineMonitor(RunSettings(book), 0, self._whole_weld, with_stages=False)
        for now_s, topic, item in self.events:
            if topic is None:
                monitor.bus.tick(now_s)
            else:
                monitor.bus.publish(topic, item, now_s)
        monitor.bus.close(self._end_s)
        return monitor.welds
