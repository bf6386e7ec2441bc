"""The rules that every link to a controller or an operator follows, whatever its protocol."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, replace

from weld_monitor.core import topics
from weld_monitor.core.bus import Answer, Bus, Caller, Component
from weld_monitor.core.decisions import Action, Trims, WeldCommand
from weld_monitor.core.text import printable
from weld_monitor.core.watchdog import Watchdog
from weld_monitor.samples import CellState

ANSWER_WITHIN_S = 10.0
MAX_OPEN_REQUESTS = 8
_LOG_EVERY_S = 10.0
_MOST_LOGGED = 16
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    service: str
    caller: Caller | None
    answer: Future[Answer]
    deadline_s: float


class Button:
    """Only a rising edge counts: a stuck button must not clear a stop, not even after a restart."""

    def __init__(self) -> None:
        self._was_released = False

    def is_pressed(self, level: int | None) -> bool:
        """None stands for a write that leaves the button alone."""
        if level is None:
            return False
        pressed, self._was_released = bool(level) and self._was_released, not level
        return pressed


class ControllerSession(Component):
    """A link extends it. The link's own threads may call `command`, `report` and the requests.

    The permit needs the supervisor's heartbeat. It needs the controller's too: from the start with
    `needs_heartbeat`, and otherwise from the first `report` on.
    """

    period_s = 0.01

    def __init__(
        self,
        bus: Bus,
        link: str,
        timeout_s: float,
        *,
        needs_heartbeat: bool = False,
        publishes_cell_state: bool = False,
        follows_rehearsal: bool = True,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """A rehearsal is followed only by a link that was started with it."""
        super().__init__(bus)
        self.link = link
        self.controller_heartbeat = 0
        self._timeout_s, self._clock = timeout_s, clock
        self._supervisor = Watchdog(timeout_s, bus.rehearsal and follows_rehearsal)
        self._needs_heartbeat = needs_heartbeat
        self._beat_s = -math.inf
        self._states: deque[CellState] = deque(maxlen=64)
        self._unsent: deque[_Request] = deque()
        self._sent: list[tuple[_Request, Future[Answer]]] = []
        self._refusals = 0
        self._logged_s: dict[str, float] = {}
        self.inputs[topics.COMMAND] = self.hear
        self.urgent = [topics.COMMAND]
        self.outputs = [topics.CELL_STATE] if publishes_cell_state else []
        self.calls = [topics.ACKNOWLEDGE_AS_SERVICE, topics.INSPECT_SERVICE]

    def hear(self, command: WeldCommand, now_s: float) -> None:
        self._supervisor.hear(command, now_s)

    def command(self) -> WeldCommand:
        """The command to obey. It is worked out as it is read, so that it is never stale."""
        command = self._supervisor.command(self._clock())
        if command.shadow or not command.permit or not self.controller_is_silent():
            return command
        return replace(
            command,
            permit=False,
            action=Action.STOP,
            trims=Trims(),
            cause="controller_silent",
            reason="the controller's heartbeat stands still",
        )

    def controller_is_silent(self) -> bool:
        return self._needs_heartbeat and self._clock() - self._beat_s > self._timeout_s

    def report(self, heartbeat: int, state: CellState) -> None:
        """The state counts only if the heartbeat has changed: else it may be a frozen copy."""
        if heartbeat != self.controller_heartbeat:
            self.controller_heartbeat, self._beat_s = heartbeat, self._clock()
            self._needs_heartbeat = True
            self._states.append(state)

    def acknowledge(self, by: str) -> Future[Answer]:
        """`by` is the person, login or address. It is recorded together with the link."""
        return self._request(topics.ACKNOWLEDGE_AS_SERVICE, Caller(self.link, by))

    def inspect(self) -> Future[Answer]:
        return self._request(topics.INSPECT_SERVICE, None)

    def refuse(self, what: str, remedy: str) -> None:
        """Counts each refusal, and logs a few different ones every ten seconds."""
        self._refusals += 1
        now_s, line = self._clock(), printable(f"refused {what[:200]}: {remedy}")
        self._logged_s = {k: at for k, at in self._logged_s.items() if now_s - at < _LOG_EVERY_S}
        if line not in self._logged_s and len(self._logged_s) < _MOST_LOGGED:
            self._logged_s[line] = now_s
            _log.warning("%s %s", self.link, line)

    def _request(self, service: str, caller: Caller | None) -> Future[Answer]:
        """The future always gets an answer."""
        answer: Future[Answer] = Future()
        answer.set_running_or_notify_cancel()  # from now on, a waiter cannot cancel it
        if len(self._unsent) + len(self._sent) >= MAX_OPEN_REQUESTS:
            answer.set_result((False, f"{MAX_OPEN_REQUESTS} requests are open: wait for them"))
        else:
            self._unsent.append(_Request(service, caller, answer, self._clock() + ANSWER_WITHIN_S))
        return answer

    def tick(self, now_s: float) -> None:
        # The state goes first: a stop is cleared only once the arc is known to be out.
        while self._states:
            state = replace(self._states.popleft(), header=self.bus.header(now_s))
            if topics.CELL_STATE in self.outputs:
                self.bus.publish(topics.CELL_STATE, state, now_s)
        while self._unsent:
            request = self._unsent.popleft()
            self._sent.append((request, self.bus.call(request.service, request.caller)))
        self._sent = [sent for sent in self._sent if not self._settle(*sent)]

    def _settle(self, request: _Request, call: Future[Answer]) -> bool:
        if self._clock() > request.deadline_s and call.cancel():
            detail = f"{request.service} gave no answer in {ANSWER_WITHIN_S:g} s: try again"
            request.answer.set_result((False, detail))
        elif call.done():
            request.answer.set_result(call.result())
        return request.answer.done()

    def describe(self) -> Mapping[str, str]:
        facts = {"refused": str(self._refusals)}
        if self.controller_is_silent():
            facts["warning"] = "the controller's heartbeat stands still"
        return facts

    def close(self, now_s: float) -> None:
        for request in (*self._unsent, *(request for request, _ in self._sent)):
            request.answer.set_result((False, "the monitor is shutting down"))
        self._unsent.clear()
        self._sent = []
