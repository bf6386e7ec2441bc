"""Notices the senders that no claim can show: those on other machines, and recordings."""

import math
import time

from rclpy.node import Node

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.core.watchdog import RIVAL_HOLD_S, follows, is_old
from weld_monitor.ros.command_tap import CommandTap

# Several of the announcements by which DDS finds another machine.
_LISTEN_S, _POLL_S = 2.0, 0.05


def _is_running_monitor(command: WeldCommand) -> bool:
    return bool(command.sender) and not is_old(command) and command.cause != "shutdown"


def _refusal(command: WeldCommand) -> InputError:
    kind = "rehearsal" if command.rehearsal else "monitor"
    return InputError(
        f"a {kind} ({printable(command.sender)}) already sends commands in this namespace: "
        "end it, or give this one another namespace:="
    )


def listen_first(node: Node, heeds_rehearsals: bool) -> None:
    """Refuses to go on beside another machine's monitor, before anything has been published."""
    tap, deadline_s = CommandTap(node), time.monotonic() + _LISTEN_S
    while time.monotonic() < deadline_s:
        for command in tap.take():
            if _is_running_monitor(command) and (heeds_rehearsals or not command.rehearsal):
                raise _refusal(command)
        time.sleep(_POLL_S)
    tap.close()


class Rivals:
    """For the process that sends the commands. A rehearsal gives way to a live monitor."""

    def __init__(self, node: Node, sender: str, rehearsal: bool) -> None:
        self._tap, self._rehearsal = CommandTap(node), rehearsal
        self._own = WeldCommand(sender=sender)
        self._name, self._heard_s = "", -math.inf

    def current(self, now_s: float) -> str:
        for command in self._tap.take():
            if follows(self._own, command):
                self._own = command
                continue
            if command.sender == self._own.sender:
                self._name = "a recording of this monitor"
            elif self._rehearsal and not command.rehearsal and _is_running_monitor(command):
                raise _refusal(command)
            else:
                self._name = printable(command.sender[:80]) or "a recording or an older monitor"
            self._heard_s = now_s
        return self._name if now_s - self._heard_s <= RIVAL_HOLD_S else ""
