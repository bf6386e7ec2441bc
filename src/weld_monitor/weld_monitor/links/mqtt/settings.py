"""The recipe's `mqtt` section."""

import re
from ipaddress import ip_address
from typing import Literal

from pydantic import Field, model_validator

from weld_monitor.core.credentials import Login
from weld_monitor.core.settings import LinkSection, Resource

_HOST = re.compile(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*")


class MqttSettings(Login, LinkSection):
    """Sends results to an MQTT broker, but only with the launch argument `mqtt:=true`."""

    kind: Literal["mqtt"] = "mqtt"
    host: str = "127.0.0.1"
    """The broker's name or address."""
    port: int | None = Field(None, ge=1, le=65535)
    """The broker's port: 8883 with TLS, and 1883 without."""
    topic: str = Field("", max_length=200)
    """How this cell's topics begin: weld-monitor/HOST/DOMAIN/NAMESPACE unless it is given."""
    version: Literal[5, "3.1.1"] = 5
    """The version of MQTT. With 3.1.1, a broker cannot say that it has refused a result."""
    tls: bool | None = None
    """Whether to use TLS. Unless this is given, only a broker on loopback goes without."""
    ca_certificate: Resource = ""
    """The PEM file of the broker's certificate authority, if the system lacks it."""
    certificate: Resource = ""
    """The monitor's own certificate in PEM form, if the broker asks for one."""
    private_key: Resource = ""
    """The key of that certificate, in PEM form."""

    @property
    def uses_tls(self) -> bool:
        if self.tls is not None:
            return self.tls
        return bool(self.ca_certificate or self.certificate) or not _is_loopback(self.host)

    @property
    def broker_port(self) -> int:
        return self.port or (8883 if self.uses_tls else 1883)

    @model_validator(mode="after")
    def _can_connect(self) -> "MqttSettings":
        # Checked here, where the message does not repeat the value: a URL may hold a password.
        if not _HOST.fullmatch(self.host):
            raise ValueError("give host a bare name or address, with no scheme, login or port")
        if re.search(r"[+#]|^[$/]|/$", self.topic) or not self.topic.isprintable():
            raise ValueError("give a topic such as plant/cell-7, with no + or #, nor / at an end")
        if bool(self.certificate) != bool(self.private_key):
            raise ValueError("certificate and private_key go together: give both or neither")
        if self.tls is False and (self.ca_certificate or self.certificate):
            raise ValueError("certificates need TLS: leave them out, or leave out tls: false")
        return self


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
