"""The keys that the servers for cell controllers share."""

import errno
from ipaddress import IPv4Address

from pydantic import Field

from weld_monitor.core.errors import InputError
from weld_monitor.core.settings import LinkSection

LOOPBACK = IPv4Address("127.0.0.1")


class ServerSection(LinkSection):
    address: IPv4Address = LOOPBACK
    """The address to listen on."""
    port: int
    cell_state: bool = True
    """Whether the cell's state may come this way. Turn it off if something else reports it."""
    timeout_s: float = Field(0.3, gt=0, le=60)
    """How long either heartbeat may stand still."""
    follow_rehearsal: bool = False
    """Whether a rehearsal's permit is shown to other machines. Never set it in a real cell."""

    @property
    def shows_rehearsal(self) -> bool:
        return self.follow_rehearsal or self.address.is_loopback

    def cannot_listen(self, section: str, error: OSError) -> InputError:
        remedy = f"give {section}.address an address of this machine"
        if error.errno == errno.EADDRINUSE:
            remedy = f"the port is in use; end the program that has it, or change {section}.port"
        elif error.errno == errno.EACCES:
            remedy = f"a port below 1024 needs privileges; raise {section}.port"
        return InputError(f"cannot listen on {self.address}:{self.port}: {remedy}")
