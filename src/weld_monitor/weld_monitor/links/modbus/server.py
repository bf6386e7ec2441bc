"""Modbus over TCP. It is our own, since pymodbus's server drops the second of two requests."""

import asyncio
import socket
import struct
import time
from contextlib import suppress
from dataclasses import dataclass

from weld_monitor.links.modbus.protocol import Device, answer
from weld_monitor.links.modbus.settings import GatewaySettings

MAX_CONNECTIONS = 32
_HEADER = struct.Struct(">HHHB")  # transaction, protocol, the length from the unit on, unit
_MODBUS = 0
_LONGEST_REQUEST = 253
# A peer that has vanished is noticed after about 20 s.
_KEEPALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 3, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 20_000}


@dataclass(eq=False)
class _Connection:
    stream: asyncio.StreamWriter
    peer: str
    may_write: bool
    active_s: float
    has_spoken: bool = False


class ModbusServer:
    def __init__(self, settings: GatewaySettings, device: Device) -> None:
        self._settings, self._device = settings, device
        self._writers = {str(address) for address in settings.writers}
        self.connections: set[_Connection] = set()

    async def start(self) -> None:
        address, port = str(self._settings.address), self._settings.port
        self._server = await asyncio.start_server(self._serve, address, port)

    async def stop(self) -> None:
        self._server.close()
        for connection in self.connections:
            connection.stream.transport.abort()

    async def _serve(self, reader: asyncio.StreamReader, stream: asyncio.StreamWriter) -> None:
        peer = (stream.get_extra_info("peername") or [""])[0]
        connection = _Connection(stream, peer, peer in self._writers, time.monotonic())
        try:
            with suppress(asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
                if self._make_room(connection):
                    self.connections.add(connection)
                    _keep_alive(stream.get_extra_info("socket"))
                    await self._converse(reader, connection)
        finally:
            self.connections.discard(connection)
            stream.close()

    def _make_room(self, newcomer: _Connection) -> bool:
        """Closes the idlest connection, but never a writer's for one that can only read."""
        if len(self.connections) < MAX_CONNECTIONS:
            return True
        idlest = min(self.connections, key=lambda c: (c.may_write, c.has_spoken, c.active_s))
        if idlest.may_write and not newcomer.may_write:
            return False
        self.connections.remove(idlest)
        idlest.stream.transport.abort()
        return True

    async def _converse(self, reader: asyncio.StreamReader, connection: _Connection) -> None:
        while True:
            header = await reader.readexactly(_HEADER.size)
            transaction, protocol, length, unit = _HEADER.unpack(header)
            if not 1 <= length - 1 <= _LONGEST_REQUEST:
                return  # there is no telling where the next request begins
            request = await reader.readexactly(length - 1)
            if protocol == _MODBUS:
                connection.has_spoken, connection.active_s = True, time.monotonic()
                reply = answer(self._device, request, connection.peer)
                header = _HEADER.pack(transaction, _MODBUS, len(reply) + 1, unit)
                connection.stream.write(header + reply)
                await connection.stream.drain()
            await asyncio.sleep(0)  # a client with many requests queued must not hold up the rest


def _keep_alive(connection: socket.socket) -> None:
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEPALIVE.items():
        connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
