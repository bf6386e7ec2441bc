import math
import socket
import struct
import zlib
from contextlib import ExitStack
from dataclasses import replace

import pytest
from counterparts import PATIENCE_S, mbpoll, wait_for
from hypothesis import given
from hypothesis import strategies as st
from link_cell import PERMIT, LinkCell
from ports import free_port
from pymodbus.client import ModbusTcpClient
from rig import recipe

from weld_monitor.core.bus import Bus, Caller
from weld_monitor.core.decisions import Action, Trims, Verdict
from weld_monitor.core.errors import InputError
from weld_monitor.core.session import ControllerSession
from weld_monitor.links.modbus.gateway import Gateway, RegisterMap
from weld_monitor.links.modbus.protocol import answer
from weld_monitor.links.modbus.server import MAX_CONNECTIONS
from weld_monitor.samples import Arc


@pytest.fixture
def cell():
    settings = recipe(gateway={"port": free_port(), "timeout_s": 1.0}).gateway
    bus = LinkCell(lambda bus: Gateway(bus, settings))
    bus.settings, bus.port, bus.commands = settings, settings.port, [PERMIT]
    wait_for(lambda: bus.link.command().sender, "the supervisor")
    yield bus
    bus.end()


def client(cell, source="127.0.0.1"):
    return ModbusTcpClient("127.0.0.1", port=cell.port, source_address=(source, 0), timeout=30)


def connect(cell, source="127.0.0.1"):
    return socket.create_connection(("127.0.0.1", cell.port), PATIENCE_S, (source, 0))


def frame(transaction, request, protocol=0):
    request = bytes.fromhex(request)
    return struct.pack(">HHHB", transaction, protocol, len(request) + 1, 9) + request


def receive(plc):
    with plc.makefile("rb", buffering=0) as stream:
        transaction, _, length, unit = struct.unpack(">HHHB", stream.read(7))
        assert unit == 9
        return transaction, stream.read(length - 1).hex(" ")


def words(text, count):
    return list(struct.unpack(f">{count}H", text.encode().ljust(2 * count, b"\0")))


def test_map_version_1_works_as_it_did(cell):
    cell.commands = [replace(PERMIT, action=Action.ADJUST, trims=Trims(-2.5, 4), cause="drift")]
    beats = iter(range(1, 60_000))
    with client(cell) as plc:

        def cycle():
            plc.write_registers(100, [next(beats), 2, 7, 2105, 2350, 0xFFFF, 1000, 0, 0, 1, 2, 3])
            values = plc.read_input_registers(0, count=36).registers
            return values[3] == Action.ADJUST and values

        values = wait_for(cycle, "the trims")
    assert (values[0], values[2], values[10:12]) == (1, 1, [65536 - 250, 400])
    assert values[20:] == words("drift", 16)
    state = wait_for(lambda: cell.states, "the state")[0]
    assert (state.arc, state.job, state.part, state.seam) == (Arc.ON, 7, "65538", "3")
    assert (state.current_a, state.voltage_v) == pytest.approx((210.5, 23.5))
    assert math.isnan(state.wire_feed_m_min) and not state.has_gas_flow


def test_mbpoll_writes_signed_readings_and_text_and_reads_the_part(cell):
    numbers = [1, 2, 0, 65536 - 1500, 1200, 0x8000, 65536 - 800, 0, 0, 0, 42, 1]
    mbpoll(cell.port, "-r", 100, values=[*numbers, *words("Ü-7/b ", 32), *words("root", 16), 1250])
    (state,) = wait_for(lambda: cell.states, "the state")
    assert (state.part, state.seam, math.isnan(state.wire_feed_m_min)) == ("Ü-7/b", "root", True)
    readings = state.current_a, state.travel_speed_mm_s, state.gas_flow_l_min
    assert readings == pytest.approx((-150, -8, 12.5))
    verdict = {"last_part": "Ü-7/b", "last_part_verdict": Verdict.NOT_OK, "part_verdicts": 3}
    cell.commands = [replace(PERMIT, **verdict)]
    expected = [2, 3, *divmod(zlib.crc32(b"live"), 65536), *words("Ü-7/b", 32)]
    wait_for(lambda: mbpoll(cell.port, "-t", 3, "-r", 36, "-c", 36) == expected, expected)


def test_mbpoll_runs_a_cell_on_bits_alone(cell):
    cell.commands = [replace(PERMIT, last_verdict=Verdict.OK, last_part_verdict=Verdict.NOT_OK)]
    blinks = set()

    def cycle():
        for level in 1, 0:
            mbpoll(cell.port, "-t", 0, "-r", 100, values=[level, 1, level])
        permit, blink, *rest = mbpoll(cell.port, "-t", 1, "-r", 0, "-c", 13)
        blinks.add(blink)
        return permit and len(blinks) == 2 and cell.calls and rest

    assert wait_for(cycle, "the permit") == [0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0]
    assert (cell.states[-1].arc, cell.calls[0][1]) == (Arc.ON, Caller("modbus", "127.0.0.1"))
    assert mbpoll(cell.port, "-t", 0, "-r", 100, "-c", 4) == [0, 1, 0, 0]
    with pytest.raises(RuntimeError, match="Illegal data address"):
        mbpoll(cell.port, "-t", 0, "-r", 0, values=[1])


@pytest.mark.parametrize("silent", ["controller", "supervisor"])
def test_the_permit_needs_both_heartbeats(cell, silent):
    beats = iter(range(1, 60_000))
    with client(cell) as plc:

        def permit(beat):
            if beat:
                plc.write_register(100, next(beats))
            return plc.read_holding_registers(2).registers[0]

        wait_for(lambda: permit(True), "the permit")
        if silent == "supervisor":
            cell.commands = []
        wait_for(lambda: not permit(silent == "supervisor"), "the stop")


def test_only_a_rising_edge_acknowledges(cell):
    with client(cell) as plc:
        for value in (1, 1, 0, 1, 1, 0, 1):
            plc.write_register(107, value)
        plc.write_register(100, 1)
    wait_for(lambda: cell.states, "the next tick")
    cell.end()
    assert [caller for _, caller in cell.calls] == [Caller("modbus", "127.0.0.1")] * 2


def test_an_unlisted_address_may_read_but_not_write(cell, caplog):
    with client(cell, source="127.0.0.2") as stranger:
        assert stranger.read_input_registers(0).registers == [1]
        assert stranger.write_register(100, 1).isError()
        assert stranger.write_registers(100, [1]).isError()
        assert stranger.write_coil(100, True).isError()
        assert stranger.write_coils(100, [True]).isError()
        assert stranger.readwrite_registers(read_count=1, write_address=100, values=[1]).isError()
        assert stranger.read_input_registers(100).registers == [0]
    assert caplog.messages == ["modbus refused a write from 127.0.0.2: list it in gateway.writers"]
    assert cell.link.describe()["refused"] == "5"


def test_requests_count_however_they_are_cut(cell):
    requests = b"".join(frame(n, f"06 0064 {n:04x}") for n in range(1, 41))
    with connect(cell) as plc:
        plc.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        plc.sendall(frame(99, "06 0064 0063", protocol=1) + requests[:-15])
        assert [receive(plc)[0] for _ in range(38)] == list(range(1, 39))
        for byte in requests[-15:]:
            plc.send(bytes([byte]))
        assert [receive(plc) for _ in range(2)] == [(39, "06 00 64 00 27"), (40, "06 00 64 00 28")]
    wait_for(lambda: len(cell.states) == 40, "each heartbeat")


def test_the_controller_starts_a_scan_by_a_register_or_a_coil(cell):
    with client(cell) as plc:
        plc.write_register(161, 1)
        plc.write_register(100, 2)
        plc.write_coils(100, [True, False, False, False, False])
        plc.write_coils(100, [False, False, False, False, True])
    wait_for(lambda: len(cell.states) == 3, "the states")
    assert [state.scan for state in cell.states] == [True, False, True]


REFUSED = {
    "41": "c1 01",
    "2b 0e 01 00": "ab 01",
    "03 0000 0000": "83 03",
    "04 0000 007e": "84 03",
    "03 ffff 007e": "83 03",
    "03 00a1 0002": "83 02",
    "03 0000": "83 03",
    "01 0000 07d1": "81 03",
    "02 0069 0001": "82 02",
    "05 0064 0001": "85 03",
    "06 0002 0001": "86 02",
    "0f 0064 0009 01 ff": "8f 03",
    "10 0064 0000 00": "90 03",
    "10 0064 0002 02 0005": "90 03",
    "10 0064 0002 04 0005 0009": "90 03",
    "17 00a1 0002 0064 0001 02 0005": "97 02",
    "17 0000 007e 0064 0001 02 0005": "97 03",
}


def test_a_bad_request_gets_its_exception_and_changes_nothing(cell):
    with connect(cell) as plc:
        for transaction, (request, refusal) in enumerate(REFUSED.items(), 1):
            plc.sendall(frame(transaction, request))
            assert receive(plc) == (transaction, refusal), request
        plc.sendall(frame(0, "17 0064 0003 0066 0001 02 0007"))
        assert receive(plc)[1] == "17 06 00 00 00 00 00 07"
        plc.sendall(struct.pack(">HHHB", 1, 0, 300, 9))
        assert plc.recv(1) == b""


@given(st.sampled_from([1, 2, 3, 4, 5, 6, 15, 16, 23]), st.binary(max_size=20))
def test_any_request_gets_an_answer(function, data):
    panel = RegisterMap(ControllerSession(Bus(), "modbus", 1), "gateway", recipe().gateway)
    assert answer(panel, bytes([function]) + data, "127.0.0.1")[0] & 0x7F == function


@pytest.mark.parametrize("source", ["127.0.0.1", "127.0.0.2"])
def test_idle_connections_lock_out_neither_the_plc_nor_a_newcomer(cell, source):
    with ExitStack() as stack:
        plc = stack.enter_context(connect(cell))
        plc.sendall(frame(1, "03 0000 0001"))
        receive(plc)
        idle = [stack.enter_context(connect(cell, source)) for _ in range(2 * MAX_CONNECTIONS)]
        for each in stack.enter_context(connect(cell)), plc:
            each.sendall(frame(2, "03 0000 0001"))
            assert receive(each) == (2, "03 02 00 01")
        assert idle[0].recv(1) == b""
        assert cell.link.describe()["clients"] == str(MAX_CONNECTIONS)


def test_a_port_in_use_is_named(cell):
    with pytest.raises(InputError, match=f"127.0.0.1:{cell.port}: the port is in use"):
        Gateway(Bus(), cell.settings)
