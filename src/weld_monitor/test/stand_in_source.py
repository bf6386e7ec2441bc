"""An OPC UA server with the node ids of a Fronius TPS/i, which can play one of its logs."""

import asyncio
import csv
import time

from asyncua import Server, ua
from ports import free_port

from weld_monitor.core.loop_thread import LoopThread

COLUMNS = {
    "ACTUAL_CURRENT": "ArcCurrent",
    "ACTUAL_VOLTAGE": "ArcVoltage",
    "ACTUAL_WFS": "WireFeedSpeed",
    "PROCESS_ACTIVE": "ProcessActive",
}


class StandInFronius:
    def __init__(self, port=None):
        self.port = port or free_port()
        self.address, self.thread = f"opc.tcp://127.0.0.1:{self.port}", LoopThread()
        self.thread.run(self._start())

    async def _start(self):
        self._server = server = Server()
        await server.init()
        await server.set_application_uri("urn:stand-in")
        server.set_endpoint(self.address)
        server.set_security_policy([ua.SecurityPolicyType.NoSecurity])
        for name in COLUMNS:
            await server.nodes.objects.add_variable(ua.NodeId(name, 1), name, _variant(name, 0))
        await server.start()

    def set(self, name, value, status=ua.StatusCodes.Good):
        self.thread.run(self._set(name, value, status))

    async def _set(self, name, value, status=ua.StatusCodes.Good):
        shown = ua.DataValue(_variant(name, value), ua.StatusCode(status))
        await self._server.write_attribute_value(ua.NodeId(name, 1), shown)

    def play(self, log, from_s, until_s):
        with log.open() as file:
            rows = [row for row in csv.DictReader(file) if from_s <= float(row["time"]) <= until_s]
        self.thread.run(self._play(rows, time.monotonic() - from_s))

    async def _play(self, rows, start_s):
        shown = {}
        for row in rows:
            for name, column in COLUMNS.items():
                if shown.get(name) != row[column]:
                    await asyncio.sleep(start_s + float(row["time"]) - time.monotonic())
                    shown[name] = row[column]
                    await self._set(name, float(row[column]))

    def close(self):
        if not self.thread.loop.is_closed():
            self.thread.run(self._server.stop())
            self.thread.close()


def _variant(name, value):
    if name == "PROCESS_ACTIVE":
        return ua.Variant(bool(value))
    return ua.Variant(float(value), ua.VariantType.Float)
