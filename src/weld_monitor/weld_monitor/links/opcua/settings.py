"""The recipe's `opcua` section."""

from ipaddress import IPv4Address
from typing import Literal

from pydantic import Field, model_validator

from weld_monitor.core.credentials import Login
from weld_monitor.core.server_settings import ServerSection
from weld_monitor.core.settings import Resource


class OpcUaSettings(ServerSection):
    """The OPC UA server, which runs only with the launch argument `opcua:=true`."""

    kind: Literal["opcua"] = "opcua"
    port: int = Field(4840, ge=1, le=65535)
    """The port to listen on."""
    users: list[Login] = Field([], max_length=64)
    """The logins that may write, each with `user`, and `password_env` or `password_file`."""
    writers: list[IPv4Address] = Field([], max_length=64)
    """If any are listed, the only addresses that may write."""
    secure_loopback: bool = False
    """Whether encryption and a login are needed on a loopback address too."""
    certificate: Resource = ""
    """The server's certificate, in DER or PEM form. Without one, it makes its own."""
    private_key: Resource = ""
    """The key of that certificate, in PEM form."""

    @property
    def needs_encryption(self) -> bool:
        return self.secure_loopback or not self.address.is_loopback

    @property
    def offers_encryption(self) -> bool:
        return self.needs_encryption or bool(self.users or self.certificate)

    @property
    def needs_login(self) -> bool:
        return self.needs_encryption or bool(self.users)

    @model_validator(mode="after")
    def _is_whole(self) -> "OpcUaSettings":
        if bool(self.certificate) != bool(self.private_key):
            raise ValueError("certificate and private_key go together: give both or neither")
        names = {login.user for login in self.users}
        if "" in names or len(names) < len(self.users):
            raise ValueError("each of the users needs a name of its own: give each a `user`")
        return self
