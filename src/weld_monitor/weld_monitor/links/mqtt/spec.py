"""The kind `mqtt`."""

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.specs import LinkPlace, LinkSpec
from weld_monitor.links.mqtt.settings import MqttSettings


def _build(bus: Bus, settings: MqttSettings, place: LinkPlace) -> Component:
    from weld_monitor.links.mqtt.link import MqttLink

    return MqttLink(bus, settings, place)


MQTT = LinkSpec(
    MqttSettings,
    "mqtt_client",
    "Sends each result to an MQTT broker, and keeps it until the broker has it.",
    _build,
)
