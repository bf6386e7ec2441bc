"""Lets a PLC or robot controller that has no ROS take part, over Modbus TCP."""

from collections.abc import Mapping, Sequence

from weld_monitor.core.bus import Bus
from weld_monitor.core.loop_thread import LoopThread
from weld_monitor.core.session import Button, ControllerSession
from weld_monitor.links.modbus import registers
from weld_monitor.links.modbus.protocol import (
    ILLEGAL_ADDRESS,
    ILLEGAL_FUNCTION,
    ILLEGAL_VALUE,
    Refusal,
)
from weld_monitor.links.modbus.server import ModbusServer
from weld_monitor.links.modbus.settings import GatewaySettings
from weld_monitor.samples import Arc


class RegisterMap:
    """The session, as bits and registers."""

    def __init__(self, session: ControllerSession, section: str, settings: GatewaySettings) -> None:
        self._session, self._section = session, section
        self._writers = {str(address) for address in settings.writers}
        self._inputs = registers.blank_inputs()
        # Each writer has its own, or one that holds a button and one that does not would press it.
        self._buttons = {writer: (Button(), Button()) for writer in self._writers}

    def bits(self) -> Sequence[bool]:
        coils = [self._inputs[at] == on for at, _, on in registers.COILS]
        return registers.bits_from_command(self._session.command()) + coils

    def registers(self) -> Sequence[int]:
        heartbeat = self._inputs[registers.HEARTBEAT]
        return registers.from_command(self._session.command(), heartbeat) + self._inputs

    def check_writer(self, peer: str) -> None:
        if peer not in self._writers:
            self._session.refuse(f"a write from {peer}", f"list it in {self._section}.writers")
            raise Refusal(ILLEGAL_FUNCTION)

    def write_bits(self, address: int, levels: Sequence[bool], peer: str) -> None:
        places = _places(address, len(levels), len(registers.COILS))
        written: dict[int, int] = {}
        for place, level in zip(places, levels, strict=True):
            at, off, on = registers.COILS[place]
            written[at] = on if level else off
        self._write(written, peer)

    def write_registers(self, address: int, values: Sequence[int], peer: str) -> None:
        places = _places(address, len(values), registers.WRITABLE_REGISTERS)
        self._write(dict(zip(places, values, strict=True)), peer)

    def _write(self, written: Mapping[int, int], peer: str) -> None:
        if written.get(registers.ARC, 0) > max(Arc):
            raise Refusal(ILLEGAL_VALUE)
        for at, value in written.items():
            self._inputs[at] = value
        state = registers.to_cell_state(self._inputs)
        self._session.report(self._inputs[registers.HEARTBEAT], state)
        acknowledge, inspect = self._buttons[peer]
        if acknowledge.is_pressed(written.get(registers.ACKNOWLEDGE)):
            self._session.acknowledge(peer)
        if inspect.is_pressed(written.get(registers.INSPECT)):
            self._session.inspect()


def _places(address: int, count: int, size: int) -> range:
    first = address - registers.WRITABLE_AT
    if first < 0 or first + count > size:
        raise Refusal(ILLEGAL_ADDRESS)
    return range(first, first + count)


class Gateway(ControllerSession):
    def __init__(self, bus: Bus, settings: GatewaySettings, section: str = "gateway") -> None:
        super().__init__(
            bus,
            "modbus",
            settings.timeout_s,
            needs_heartbeat=True,
            publishes_cell_state=settings.cell_state,
            follows_rehearsal=settings.shows_rehearsal,
        )
        self._address = f"{settings.address}:{settings.port}"
        self._server = ModbusServer(settings, RegisterMap(self, section, settings))
        self._thread = LoopThread()
        try:
            self._thread.run(self._server.start())
        except OSError as error:
            self._thread.close()
            raise settings.cannot_listen(section, error) from None

    def describe(self) -> Mapping[str, str]:
        clients = str(len(self._server.connections))
        return {"address": self._address, "clients": clients, **super().describe()}

    def close(self, now_s: float) -> None:
        self._thread.run(self._server.stop())
        self._thread.close()
        super().close(now_s)
