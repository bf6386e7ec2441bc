"""A process's place in its cell. It outlives the nodes, which may start afresh."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rclpy.node import Node

from weld_monitor.app.claims import Claims, Holder, domain_id
from weld_monitor.app.graph import EXECUTABLES, SUBNET
from weld_monitor.app.registry import KINDS
from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import LinkSpec
from weld_monitor.ros.rivals import listen_first

_CHECK_S = 0.1
_RUNNING = {f"running {executable}": executable for executable in EXECUTABLES}


class Membership:
    def __init__(self, executable: str, network: str) -> None:
        self._executable, self.network = executable, network
        self._claims = Claims("", rehearsal=False)
        self._has_joined = False
        self._elders: dict[str, Holder] = {}
        self._check_s = math.inf

    def join(
        self, node: Node, rehearsal: bool, nodes: Iterable[str], sensors: Iterable[str]
    ) -> None:
        """Call before anything is published. It refuses a place that another process has."""
        is_first, self._has_joined = not self._has_joined, True
        if is_first:
            self._claims = Claims(node.get_namespace(), rehearsal)
        self._claims.take(nodes, map(node.resolve_topic_name, sensors))
        links = {spec.node for spec in KINDS.values() if isinstance(spec, LinkSpec)}
        if rehearsal and self._executable in links:
            self._check_s = -math.inf
            self.check(0.0)
        is_sender = self._executable == "supervisor"
        if is_first and self.network == SUBNET and (rehearsal or is_sender):
            listen_first(node, heeds_rehearsals=is_sender)

    def check(self, now_s: float) -> None:
        """A link's port lies in no namespace, so a real controller could reach a rehearsal's."""
        if now_s >= self._check_s:
            self._check_s = now_s + _CHECK_S
            if live := self._claims.live_monitor():
                raise InputError(
                    f"a rehearsal serves no controller beside a live monitor (process {live.pid}, "
                    f"domain {domain_id()}): give it another ROS_DOMAIN_ID and a port of its own"
                )

    @contextmanager
    def running(self) -> Iterator[None]:
        """While it can be expected to answer."""
        self._elders = self._claims.holders(_RUNNING)
        self._claims.mark(f"running {self._executable}")
        try:
            yield
        finally:
            self._claims.unmark(f"running {self._executable}")

    def elders(self) -> set[str]:
        """The executables on this machine that have been running since before this one."""
        now = self._claims.holders(self._elders) if self._elders else {}
        self._elders = {role: who for role, who in self._elders.items() if now.get(role) == who}
        return {_RUNNING[role] for role in self._elders}
