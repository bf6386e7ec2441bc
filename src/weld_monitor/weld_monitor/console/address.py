"""Where the console listens, and what an address other than loopback needs."""

import ipaddress
import ssl
from dataclasses import dataclass

from weld_monitor.console.accounts import console_home, read_accounts
from weld_monitor.core.errors import InputError


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True)
class Address:
    host: str
    port: int  # 0 lets the system choose

    @classmethod
    def parse(cls, host: str, port: str) -> "Address":
        if not (port.isdecimal() and len(port) <= 5 and int(port) <= 65535):
            raise InputError(f"the console's port is '{port}': give a number up to 65535")
        if not host:
            raise InputError("the console's host is empty: give an address, such as 127.0.0.1")
        return cls(host, int(port))

    @property
    def is_public(self) -> bool:
        return not is_loopback(self.host)

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.is_public else 'http'}://{host}:{self.port}/"

    def tls(self) -> ssl.SSLContext | None:
        """Refuses an address that others could reach with no login, or listen in on."""
        has_accounts = bool(read_accounts())
        if not self.is_public:
            return None
        if not has_accounts:
            raise InputError(
                f"the console needs accounts to listen on {self.host}: add one with "
                "'weld console --add-user NAME --role engineer'"
            )
        certificate, key = console_home() / "tls.crt", console_home() / "tls.key"
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(certificate, key, password="")
        except OSError as error:
            raise InputError(
                f"the console needs TLS to listen on {self.host} ({error.strerror}): put a PEM "
                f"certificate in {certificate}, and its key, with no password, in {key}"
            ) from None
        return context
