"""Lets a PLC or robot controller that has no ROS take part, over Modbus TCP."""

from collections.abc import Mapping
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.datastore.context import ModbusBaseDeviceContext

from weld_monitor.core.bus import Bus
from weld_monitor.core.session import Button, ControllerSession
from weld_monitor.links.modbus import registers
from weld_monitor.links.modbus.server import ModbusThread
from weld_monitor.links.modbus.settings import GatewaySettings
from weld_monitor.samples import Arc


class Panel(ModbusBaseDeviceContext):
    def __init__(self, session: ControllerSession) -> None:
        self.peer = ""
        self._session = session
        self._inputs = registers.blank_inputs()
        self._acknowledge, self._inspect = Button(), Button()

    def getValues(self, func_code: int, address: int, count: int = 1) -> Any:
        values = registers.from_command(self._session.command(), self._inputs[0]) + self._inputs
        wanted = values[address : address + count]
        return wanted if len(wanted) == count else ExcCodes.ILLEGAL_ADDRESS

    def setValues(self, func_code: int, address: int, values: Any) -> ExcCodes | None:
        first, before = address - registers.WRITABLE_AT, self._inputs
        if first < 0 or first + len(values) > len(before):
            return ExcCodes.ILLEGAL_ADDRESS
        after = [*before[:first], *values, *before[first + len(values) :]]
        if after[registers.ARC] > max(Arc):
            return ExcCodes.ILLEGAL_VALUE
        self._inputs = after
        self._session.report(after[registers.HEARTBEAT], registers.to_cell_state(after))
        written = {at: bool(value) for at, value in enumerate(values, first)}
        at = registers.ACKNOWLEDGE
        if at in written and self._acknowledge.is_pressed(written[at]):
            self._session.acknowledge(self.peer)
        if registers.INSPECT in written and self._inspect.is_pressed(written[registers.INSPECT]):
            self._session.inspect()
        return None


class Gateway(ControllerSession):
    def __init__(self, bus: Bus, settings: GatewaySettings) -> None:
        super().__init__(
            bus,
            "modbus",
            settings.timeout_s,
            needs_heartbeat=True,
            publishes_cell_state=settings.cell_state,
        )
        self._address = f"{settings.address}:{settings.port}"
        self._server = ModbusThread(settings, Panel(self))

    def describe(self) -> Mapping[str, str]:
        return {"address": self._address, **super().describe()}

    def close(self, now_s: float) -> None:
        self._server.close()
        super().close(now_s)
