"""A power source's waveform, from the keys of the sense that measures it."""

from weld_monitor.core.specs import Sensor
from weld_monitor.core.topics import Topic
from weld_monitor.samples import Waveform

WAVEFORM_TOPIC = "weld/waveform"


def waveform_sensor(name: str, topic: str) -> Sensor:
    return Sensor(name, Topic(topic, Waveform, foreign=True))
