"""The kind `gateway`."""

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.specs import LinkPlace, LinkSpec
from weld_monitor.links.modbus.settings import GatewaySettings


def _build(bus: Bus, settings: GatewaySettings, place: LinkPlace) -> Component:
    from weld_monitor.links.modbus.gateway import Gateway

    return Gateway(bus, settings, place.section)


MODBUS = LinkSpec(
    GatewaySettings,
    "cell_gateway",
    "Serves the command over Modbus TCP, and takes the cell's state from it.",
    _build,
)
