"""The recipe's `gateway` section."""

from ipaddress import IPv4Address
from typing import Literal

from pydantic import Field

from weld_monitor.core.settings import LinkSection


class GatewaySettings(LinkSection):
    """The Modbus TCP server, which runs only with the launch argument `modbus:=true`."""

    kind: Literal["gateway"] = "gateway"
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
