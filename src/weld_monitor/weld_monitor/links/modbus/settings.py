"""The recipe's `gateway` section."""

from ipaddress import IPv4Address
from typing import Literal

from pydantic import Field

from weld_monitor.core.server_settings import LOOPBACK, ServerSection


class GatewaySettings(ServerSection):
    """The Modbus TCP server, which runs only with the launch argument `modbus:=true`."""

    kind: Literal["gateway"] = "gateway"
    port: int = Field(5020, ge=1, le=65535)
    """The port to listen on."""
    writers: list[IPv4Address] = Field([LOOPBACK], max_length=64)
    """The only addresses that may write."""
