"""The recipe's `cell` and `gateway` sections."""

from ipaddress import IPv4Address

from pydantic import Field

from weld_monitor.core.settings import Section


class CellSettings(Section):
    """The cell controller's state messages."""

    required: bool = False
    """Whether to withhold the permit until the first one. Losing them is always a fault."""
    timeout_s: float = Field(0.3, gt=0, le=60)
    """The longest silence that is not a fault."""


class GatewaySettings(Section):
    """The Modbus TCP server, which runs only with the launch argument `modbus:=true`."""

    address: IPv4Address = IPv4Address("127.0.0.1")
    """The address to listen on."""
    port: int = Field(5020, ge=1, le=65535)
    """The port to listen on."""
    writers: list[IPv4Address] = Field([IPv4Address("127.0.0.1")], max_length=64)
    """The only addresses that may write."""
    cell_state: bool = True
    """Whether the cell's state comes over Modbus. Turn it off if a ROS node publishes it."""
    timeout_s: float = Field(0.3, gt=0, le=60)
    """How long either heartbeat may stand still."""
