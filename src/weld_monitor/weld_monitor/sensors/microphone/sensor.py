"""A microphone, from the keys of the sense that listens to it."""

from collections.abc import Iterator
from threading import Event

from weld_monitor.core.specs import Report, Sensor
from weld_monitor.core.topics import Topic
from weld_monitor.samples import Sound


def microphone(name: str, topic: str, source: str, channel: int | None) -> Sensor:
    def read(stop: Event, report: Report) -> Iterator[Sound]:
        from weld_monitor.sensors.microphone.sources import live_sound

        return live_sound(source, channel, stop, report)

    return Sensor(name, Topic(topic, Sound, foreign=True), read if source else None)
