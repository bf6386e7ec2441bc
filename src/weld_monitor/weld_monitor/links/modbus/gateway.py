"""Lets a PLC or robot controller that has no ROS take part, over Modbus TCP."""

import math
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.datastore.context import ModbusBaseDeviceContext

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import Action, Trims, WeldCommand
from weld_monitor.core.watchdog import Watchdog
from weld_monitor.links.modbus import registers
from weld_monitor.links.modbus.server import ModbusThread
from weld_monitor.links.modbus.settings import GatewaySettings
from weld_monitor.samples import Arc

_REQUESTS = {
    registers.ACKNOWLEDGE: topics.ACKNOWLEDGE_SERVICE,
    registers.INSPECT: topics.INSPECT_SERVICE,
}


class Panel(ModbusBaseDeviceContext):
    """The registers. The permit is worked out as it is read, so that it is never stale."""

    def __init__(self, timeout_s: float, rehearsal: bool) -> None:
        self.supervisor = Watchdog(timeout_s, follows_rehearsal=rehearsal)
        self._timeout_s = timeout_s
        self._inputs = registers.blank_inputs()
        self._beat_s = -math.inf
        self._released: set[int] = set()
        self.beats: deque[list[int]] = deque(maxlen=1)
        self.requests: deque[str] = deque(maxlen=8)

    def controller_is_alive(self, now_s: float) -> bool:
        return now_s - self._beat_s <= self._timeout_s

    def command(self, now_s: float) -> WeldCommand:
        command = self.supervisor.command(now_s)
        if self.controller_is_alive(now_s) or command.shadow or not command.permit:
            return command
        return replace(
            command, permit=False, action=Action.STOP, trims=Trims(), cause="controller_silent"
        )

    def getValues(self, func_code: int, address: int, count: int = 1) -> Any:
        inputs = self._inputs
        values = registers.from_command(self.command(time.monotonic()), inputs[0]) + inputs
        wanted = values[address : address + count]
        return wanted if len(wanted) == count else ExcCodes.ILLEGAL_ADDRESS

    def setValues(self, func_code: int, address: int, values: Any) -> ExcCodes | None:
        first, before = address - registers.WRITABLE_AT, self._inputs
        if first < 0 or first + len(values) > len(before):
            return ExcCodes.ILLEGAL_ADDRESS
        after = [*before[:first], *values, *before[first + len(values) :]]
        if after[registers.ARC] > max(Arc):
            return ExcCodes.ILLEGAL_VALUE
        # Only an edge counts: a stuck button must not clear a stop, not even after a restart.
        for at in _REQUESTS.keys() & range(first, first + len(values)):
            if not after[at]:
                self._released.add(at)
            elif at in self._released:
                self._released.remove(at)
                self.requests.append(_REQUESTS[at])
        self._inputs = after
        if after[registers.HEARTBEAT] != before[registers.HEARTBEAT]:
            self._beat_s = time.monotonic()
            self.beats.append(after)
        return None


class Gateway(Component):
    period_s = 0.01

    def __init__(self, bus: Bus, settings: GatewaySettings) -> None:
        super().__init__(bus)
        self._settings = settings
        self._panel = Panel(settings.timeout_s, bus.rehearsal)
        self.inputs[topics.COMMAND] = self._panel.supervisor.hear
        self.urgent = [topics.COMMAND]
        self.outputs = [topics.CELL_STATE] if settings.cell_state else []
        self.calls = list(_REQUESTS.values())
        self._server = ModbusThread(settings, self._panel)

    def tick(self, now_s: float) -> None:
        if self._panel.beats and self.outputs:
            cell = registers.to_cell_state(self._panel.beats.pop(), self.bus.header(now_s))
            self.bus.publish(topics.CELL_STATE, cell, now_s)
        while self._panel.requests:
            self.bus.call(self._panel.requests.popleft())

    def describe(self) -> Mapping[str, str]:
        facts = {"address": f"{self._settings.address}:{self._settings.port}"}
        if not self._panel.controller_is_alive(time.monotonic()):
            facts["warning"] = "the controller's heartbeat in register 100 stands still"
        return facts

    def close(self, now_s: float) -> None:
        self._server.close()
