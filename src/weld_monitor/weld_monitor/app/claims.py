"""Who runs what on this machine, so that a cell has one monitor.

A claim is a Unix socket with an abstract name. It needs no disk, is seen by every user and by
containers on the host's network, and goes with its process however that ends. Nothing connects
to it. The launch file imports this with the system's Python, so it uses the standard library alone.
"""

import hashlib
import os
import secrets
import socket
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from weld_monitor.core.errors import InputError

# The processes of a launcher that was killed need a moment to end.
PATIENCE_S = 5.0
_RETRY_S = 0.1
_SOCKETS = Path("/proc/net/unix")


class Holder(NamedTuple):
    kind: str  # "monitor" or "rehearsal"
    pid: str
    token: str  # since containers repeat process ids


def domain_id() -> str:
    return os.environ.get("ROS_DOMAIN_ID", "").strip().lstrip("0") or "0"


def _key(resource: str) -> str:
    return hashlib.sha256(resource.encode()).hexdigest()[:16]


class Claims:
    """One process's claims in one cell."""

    def __init__(self, namespace: str, rehearsal: bool) -> None:
        self.namespace = f"/{namespace.strip('/')}"
        kind = "rehearsal" if rehearsal else "monitor"
        self._me = Holder(kind, str(os.getpid()), secrets.token_hex(4))
        self._prefix = f"weld-monitor:{domain_id()}:"
        self._held: dict[str, socket.socket] = {}

    def take(
        self, roles: Iterable[str], topics: Iterable[str] = (), patience_s: float = PATIENCE_S
    ) -> None:
        """A role has one holder. The cell and `topics` are shared, but only with the same kind."""
        sole = {self._role(role) for role in roles}
        places = dict.fromkeys([*sorted(sole), self.namespace], f"in namespace {self.namespace}")
        places |= {f"topic {topic}": f"on the topic {topic}" for topic in topics}
        deadline_s = time.monotonic() + patience_s
        while True:
            # Looking first, a process that will be refused never stands in another's way.
            if not (refusal := self._refusal(places, sole)):
                new = places.keys() - self._held.keys()
                self._hold(new)
                if not (refusal := self._refusal(places, sole)):
                    return
                self._release(new)
            if time.monotonic() >= deadline_s:
                raise InputError(refusal)
            time.sleep(_RETRY_S * (1 + secrets.randbelow(100) / 100))

    def mark(self, role: str) -> None:
        """Lets others see a role that needs no check."""
        self._hold({self._role(role)} - self._held.keys())

    def unmark(self, role: str) -> None:
        self._release({self._role(role)} & self._held.keys())

    def holders(self, roles: Iterable[str]) -> dict[str, Holder]:
        """The other processes that hold any of these roles."""
        keys = {_key(self._role(role)): role for role in roles}
        return {keys[key]: holder for key, holder in self._others() if key in keys}

    def live_monitor(self) -> Holder | None:
        """A process of one, in any namespace of this domain."""
        return next((holder for _, holder in self._others() if holder.kind == "monitor"), None)

    def close(self) -> None:
        self._release(list(self._held))

    def _role(self, role: str) -> str:
        return f"{self.namespace} {role}"

    def _hold(self, resources: Iterable[str]) -> None:
        for resource in resources:
            claim = self._held[resource] = socket.socket(socket.AF_UNIX)
            claim.bind(f"\0{self._prefix}{':'.join([_key(resource), *self._me])}")

    def _release(self, resources: Iterable[str]) -> None:
        for resource in resources:
            self._held.pop(resource).close()

    def _others(self) -> list[tuple[str, Holder]]:
        lines = _SOCKETS.read_text(errors="replace").splitlines()
        names = (line.partition(f" @{self._prefix}")[2].split(":") for line in lines)
        claims = ((name[0], Holder(*name[1:])) for name in names if len(name) == 4)
        return [(key, holder) for key, holder in claims if holder != self._me]

    def _refusal(self, places: dict[str, str], sole: set[str]) -> str:
        others = self._others()
        for resource, place in places.items():
            wanted = _key(resource)
            for key, holder in others:
                if key == wanted and (resource in sole or holder.kind != self._me.kind):
                    setting = "ROS_DOMAIN_ID" if resource.startswith("topic") else "namespace:="
                    return (
                        f"a {holder.kind} (process {holder.pid}) already runs {place} of domain "
                        f"{domain_id()}: end it, or give this one another {setting}"
                    )
        return ""
