"""Names the results that links pass on to the plant, and keeps out those of strangers."""

import logging
from collections import deque

from weld_monitor.core.decisions import PartSummary, WeldCommand, WeldSummary
from weld_monitor.core.text import printable
from weld_monitor.core.watchdog import TWO_SENDERS, is_stand_in

Result = WeldSummary | PartSummary
# A result can overtake its sender's first commands, since they travel on different topics.
HOLD_S = 10.0
_MOST_HELD = 4096
_log = logging.getLogger(__name__)


def result_id(result: Result) -> str:
    """The same however often it is sent. A part's revised verdict has a new one."""
    if isinstance(result, WeldSummary):
        return f"{result.sender}/weld/{result.weld}"
    numbers = [weld.weld for weld in result.welds] or [0]
    return f"{result.sender}/part/{numbers[0]}-{numbers[-1]}"


class ResultGate:
    """Lets through the results of a supervisor that the link has obeyed, and no others."""

    def __init__(self) -> None:
        self._obeyed: deque[str] = deque(maxlen=8)
        self._held: deque[tuple[Result, float]] = deque(maxlen=_MOST_HELD)
        self._last_stranger: str | None = None

    def offer(self, result: Result, now_s: float) -> None:
        self._held.append((result, now_s))

    def release(self, command: WeldCommand, now_s: float) -> list[Result]:
        """`command` is the session's."""
        if not is_stand_in(command) and command.sender not in self._obeyed:
            self._obeyed.append(command.sender)
        passed = []
        for _ in range(len(self._held)):
            result, heard_s = self._held.popleft()
            if result.sender in self._obeyed:
                passed.append(result)
            elif command is not TWO_SENDERS and now_s - heard_s <= HOLD_S:
                self._held.append((result, heard_s))
            elif result.sender != self._last_stranger:
                self._last_stranger = result.sender
                _log.warning(
                    "the results of '%s' are not passed on: it is not the cell's one live monitor",
                    printable(result.sender[:100]),
                )
        return passed
