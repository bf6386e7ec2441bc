"""Picks the mapped signals out of ROS messages, live or from a bag."""

from collections.abc import Iterator
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.sensors.cell import fields
from weld_monitor.sensors.cell.quantities import SignalName, converted
from weld_monitor.sensors.cell.settings import CellSettings, Signal
from weld_monitor.sensors.cell.source import Heard
from weld_monitor.sensors.cell.transforms import TransformTree

_STATIC = "_static"


class TopicSignals:
    """`topics` has the signals on each topic. `optional` topics may well not exist."""

    def __init__(self, settings: CellSettings) -> None:
        self.topics: dict[str, dict[SignalName, Signal]] = {}
        self.optional: set[str] = set()
        for name, signal in settings.signals.items():
            if signal.source_topic:
                self.topics.setdefault(signal.source_topic, {})[name] = signal
            if signal.frame:
                self.optional.add(signal.source_topic + _STATIC)
                self.topics[signal.source_topic + _STATIC] = {name: signal}
        self._tree = TransformTree()
        # Why the frame cannot be placed yet. Its links may come from several publishers.
        self.missing_link = ""

    def read(self, topic: str, message: Any) -> Iterator[Heard]:
        for name, signal in self.topics[topic].items():
            try:
                heard = self._heard(name, signal, message)
            except InputError as error:
                raise type(error)(f"cell.signals.{name}: {topic}: {error}") from None
            if heard:
                yield heard

    def check_type(self, topic: str, blank: Any) -> None:
        """Refuses a wrong field before the topic has sent anything."""
        try:
            list(self.read(topic, blank))
        except fields.NoSuchFieldError:
            raise
        except InputError:
            pass  # an empty message's arrays have no items

    def check(self, topic: str, message: Any) -> None:
        """Refuses a field that the message lacks, or that holds the wrong kind of thing."""
        for heard in self.read(topic, message):
            try:
                converted(
                    heard.signal, heard.value, 1.0, self.topics[topic][heard.signal].on_values
                )
            except InputError as error:
                raise InputError(f"cell.signals.{heard.signal}: {topic}: {error}") from None

    def _heard(self, name: SignalName, signal: Signal, message: Any) -> Heard | None:
        if signal.frame:
            return self._placed(signal, fields.value_at(message, "transforms"))
        if name == "position":
            return Heard(name, fields.point_at(message, signal.parts), fields.frame_of(message))
        return Heard(name, fields.scalar_at(message, signal.parts[0]))

    def _placed(self, signal: Signal, transforms: Any) -> Heard | None:
        moved, frame = self._tree.update(transforms), signal.frame.lstrip("/")
        base = signal.relative_to.lstrip("/") or self._tree.ancestry(frame)[-1]
        try:
            up, down = self._tree.chains(frame, base)
        except InputError as error:
            self.missing_link = f"cell.signals.position: {signal.source_topic}: {error}"
            return None
        self.missing_link = ""
        if moved.isdisjoint([*up, *down]):
            return None
        return Heard("position", self._tree.origin(up, down), base)
