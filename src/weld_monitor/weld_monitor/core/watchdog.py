"""A controller's side of the heartbeat."""

import math

from weld_monitor.core.decisions import WeldCommand

_SILENT = WeldCommand(cause="heartbeat_lost", reason="the supervisor's heartbeat stands still")


class Watchdog:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._command: WeldCommand | None = None
        self._beat_s = -math.inf

    def hear(self, command: WeldCommand, now_s: float) -> None:
        # One message alone may be the last that a frozen supervisor left behind.
        if self._command and command.heartbeat != self._command.heartbeat:
            self._beat_s = now_s
        self._command = command

    def command(self, now_s: float) -> WeldCommand:
        """The command to obey: a stop, unless the heartbeat is moving."""
        alive = now_s - self._beat_s <= self._timeout_s
        return self._command if self._command and alive else _SILENT
