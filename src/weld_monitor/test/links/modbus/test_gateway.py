import math
import time
from concurrent.futures import Future

import pytest
from ports import free_port
from pymodbus.client import ModbusTcpClient
from rig import recipe

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Caller, Component
from weld_monitor.core.decisions import Action, Trims, WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.links.modbus.gateway import Gateway
from weld_monitor.samples import Arc

PERMIT = 2
TIMEOUT_S = 1.0


class Cell(Bus):
    def __init__(self):
        super().__init__()
        self.port, self.called, self.states = free_port(), [], []
        settings = {"port": self.port, "timeout_s": TIMEOUT_S}
        self.settings = recipe(gateway=settings).gateway
        self.add("cell_gateway", Gateway(self, self.settings))
        listener = Component(self)
        listener.inputs[topics.CELL_STATE] = lambda state, _: self.states.append(state)
        self.add("listener", listener)

    def call(self, service, caller=None):
        self.called.append(caller)
        return Future()

    def say(self, **fields):
        for heartbeat in (1, 2):
            command = WeldCommand(heartbeat=heartbeat, permit=True, **fields)
            self.publish(topics.COMMAND, command, time.monotonic())

    def client(self, source="127.0.0.1"):
        return ModbusTcpClient("127.0.0.1", port=self.port, source_address=(source, 0))


@pytest.fixture
def cell():
    bus = Cell()
    yield bus
    bus.close(0)


def test_the_command_and_the_cell_state_cross(cell):
    with cell.client() as plc:
        plc.write_registers(100, [1, 2, 7, 2105, 2350, 0xFFFF, 1000, 0, 0, 1, 2, 3])
        cell.say(action=Action.ADJUST, trims=Trims(-2.5, 4), cause="bead_drift")
        values = plc.read_input_registers(0, count=36).registers
    assert values[:4] == [1, 2, 1, 2]
    assert values[10:12] == [65536 - 250, 400]
    assert b"".join(v.to_bytes(2, "big") for v in values[20:]).rstrip(b"\0") == b"bead_drift"
    cell.tick(0)
    (state,) = cell.states
    assert (state.arc, state.job, state.part, state.seam) == (Arc.ON, 7, "65538", "3")
    assert (state.current_a, state.voltage_v) == pytest.approx((210.5, 23.5))
    assert math.isnan(state.wire_feed_m_min)


@pytest.mark.parametrize("silent", ["controller", "supervisor"])
def test_the_permit_needs_both_heartbeats(cell, silent):
    with cell.client() as plc:
        plc.write_register(100, 1)
        cell.say(action=Action.CONTINUE)
        assert plc.read_holding_registers(PERMIT).registers == [1]
        time.sleep(TIMEOUT_S + 0.05)
        plc.write_register(100, 1 if silent == "controller" else 2)
        if silent == "controller":
            cell.say(action=Action.CONTINUE)
        assert plc.read_holding_registers(PERMIT).registers == [0]


def test_only_a_rising_edge_acknowledges(cell):
    with cell.client() as plc:
        for value in (1, 1, 0, 1, 1, 0, 1):
            plc.write_register(107, value)
    cell.tick(0)
    assert cell.called == [Caller("modbus", "127.0.0.1")] * 2


def test_an_unlisted_address_may_read_but_not_write(cell):
    with cell.client(source="127.0.0.2") as stranger:
        assert stranger.read_input_registers(0).registers == [1]
        assert stranger.write_register(107, 1).isError()
        assert stranger.write_registers(107, [1]).isError()
        assert stranger.mask_write_register(address=107, or_mask=1).isError()
        assert stranger.readwrite_registers(read_count=1, write_address=107, values=[1]).isError()
    cell.tick(0)
    assert cell.called == []


def test_a_bad_request_is_refused_and_changes_nothing(cell):
    with cell.client() as plc:
        assert plc.write_register(PERMIT, 1).isError()
        assert plc.write_registers(100, [5, 9]).isError()
        assert plc.read_holding_registers(110, count=9).isError()
        assert plc.read_holding_registers(100, count=2).registers == [0, 0]


def test_a_port_in_use_is_named(cell):
    with pytest.raises(InputError, match=f"127.0.0.1:{cell.port}"):
        Gateway(Bus(), cell.settings)
