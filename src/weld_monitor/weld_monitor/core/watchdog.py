"""A controller's side of the heartbeat."""

import math
import time

from weld_monitor.core.decisions import WeldCommand

# A second sender is remembered for this long, so that a slow one cannot make the permit flap.
RIVAL_HOLD_S = 2.0
_OLDEST_COMMAND_NS = 10 * 10**9
_SILENT = WeldCommand(cause="heartbeat_lost", reason="the supervisor's heartbeat stands still")
TWO_SENDERS = WeldCommand(cause="two_senders", reason="commands come from two senders")
_REHEARSAL = WeldCommand(cause="rehearsal", reason="the commands are a rehearsal's", rehearsal=True)
_OLD = WeldCommand(
    cause="old_command", reason="the commands are over 10 s old: a recording, or a wrong clock"
)


def is_stand_in(command: WeldCommand) -> bool:
    """Whether it is the watchdog's own stop, which says nothing of the weld or the latch."""
    return any(command is each for each in (_SILENT, TWO_SENDERS, _REHEARSAL, _OLD))


def follows(previous: WeldCommand, command: WeldCommand) -> bool:
    """Whether one supervisor can have sent them in this order. A recording of it lags behind."""
    beats = (command.heartbeat - previous.heartbeat) % 2**32
    return command.sender == previous.sender and beats < 2**31


def is_old(command: WeldCommand) -> bool:
    stamp_ns = command.header.stamp_ns
    return stamp_ns != 0 and time.time_ns() - stamp_ns > _OLDEST_COMMAND_NS


class Watchdog:
    def __init__(self, timeout_s: float, follows_rehearsal: bool = False) -> None:
        self._timeout_s, self._follows_rehearsal = timeout_s, follows_rehearsal
        self._last: WeldCommand | None = None
        self._obeyed = _SILENT
        self._heard_s = self._beat_s = self._rival_s = -math.inf

    def hear(self, command: WeldCommand, now_s: float) -> None:
        last, self._last = self._last, command
        silence_s, self._heard_s = now_s - self._heard_s, now_s
        # One message alone may be the last that a frozen supervisor left behind.
        if last is None:
            return
        if not follows(last, command):
            # After a silence, it is the supervisor's successor.
            if silence_s <= self._timeout_s:
                self._rival_s = now_s
        elif command.rehearsal and not self._follows_rehearsal:
            self._obeyed, self._beat_s = _REHEARSAL, now_s
        elif is_old(command):
            # A step of the clock makes a command or two look old; the timeout outlasts that.
            if self._obeyed is _OLD or now_s - self._beat_s > self._timeout_s:
                self._obeyed, self._beat_s = _OLD, now_s
        else:
            self._obeyed = command
            if command.heartbeat != last.heartbeat:
                self._beat_s = now_s

    def command(self, now_s: float) -> WeldCommand:
        """The command to obey: a stop, unless the heartbeat of one live sender is moving."""
        if now_s - self._rival_s <= RIVAL_HOLD_S:
            return TWO_SENDERS
        return self._obeyed if now_s - self._beat_s <= self._timeout_s else _SILENT
