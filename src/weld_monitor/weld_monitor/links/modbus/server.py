"""A Modbus TCP server that takes writes only from listed addresses."""

import asyncio
import threading
from collections.abc import Collection
from typing import Any

from pymodbus.constants import ExcCodes
from pymodbus.datastore import ModbusServerContext
from pymodbus.datastore.context import ModbusBaseDeviceContext
from pymodbus.pdu import ExceptionResponse
from pymodbus.server import ModbusTcpServer
from pymodbus.server.requesthandler import ServerRequestHandler

from weld_monitor.core.errors import InputError
from weld_monitor.links.modbus.settings import GatewaySettings

_READS = (3, 4)
_WRITES = (6, 16, 23)


class _Connection(ServerRequestHandler):
    async def handle_request(self) -> None:
        request, transport = self.last_pdu, self.transport
        if not (request and transport):
            return
        may_write = transport.get_extra_info("peername")[0] in self.server.writers
        if request.function_code in _READS or (may_write and request.function_code in _WRITES):
            self.server.device.peer = transport.get_extra_info("peername")[0]
            await super().handle_request()
            return
        refusal = ExceptionResponse(request.function_code, ExcCodes.ILLEGAL_FUNCTION)
        refusal.transaction_id, refusal.dev_id = request.transaction_id, request.dev_id
        self.server_send(refusal, self.last_addr)


class _Server(ModbusTcpServer):
    writers: Collection[str] = ()
    device: Any = None

    def callback_new_connection(self) -> Any:
        return _Connection(self, None, None, None)


class ModbusThread:
    """Serves from a thread of its own, so that a stalled ROS loop still gets its stop across."""

    def __init__(self, settings: GatewaySettings, device: ModbusBaseDeviceContext) -> None:
        self._loop = asyncio.new_event_loop()
        try:
            self._server = self._loop.run_until_complete(self._listen(settings, device))
        except RuntimeError:
            self._loop.close()
            raise InputError(
                f"cannot listen on {settings.address}:{settings.port}: give gateway.address an "
                "address of this machine, and gateway.port a free port"
            ) from None
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    @staticmethod
    async def _listen(settings: GatewaySettings, device: ModbusBaseDeviceContext) -> _Server:
        context = ModbusServerContext(devices=device, single=True)
        server = _Server(context, address=(str(settings.address), settings.port))
        server.writers = {str(address) for address in settings.writers}
        server.device = device
        await server.serve_forever(background=True)
        return server

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._server.shutdown(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
