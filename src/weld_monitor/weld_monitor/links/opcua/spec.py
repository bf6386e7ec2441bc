"""The kind `opcua`."""

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.specs import LinkPlace, LinkSpec
from weld_monitor.links.opcua.settings import OpcUaSettings


def _build(bus: Bus, settings: OpcUaSettings, place: LinkPlace) -> Component:
    from weld_monitor.links.opcua.link import OpcUaLink

    return OpcUaLink(bus, settings, place.section)


OPCUA = LinkSpec(
    OpcUaSettings,
    "opcua_server",
    "Serves the command and the results over OPC UA, and takes the cell's state from it.",
    _build,
)
