"""The server, as node-opcua meets it."""

import asyncio
import math
import socket
import stat
from dataclasses import replace
from types import SimpleNamespace

import pytest
from counterparts import NodeOpcUa, wait_for
from link_cell import PERMIT, LinkCell, part, weld
from ports import free_port
from rig import recipe

from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Caller
from weld_monitor.core.decisions import ScanPass, Trims, Verdict
from weld_monitor.core.errors import InputError
from weld_monitor.links.opcua import access
from weld_monitor.links.opcua.link import OpcUaLink
from weld_monitor.samples import Arc

PASSWORD = "pässword 7"
USERS = [{"user": "plc", "password_env": "PLC_PASSWORD"}]
BEAT = {"Cell.Heartbeat": ["UInt32", 1]}


@pytest.fixture(scope="module")
def node_process(tmp_path_factory):
    client = NodeOpcUa(tmp_path_factory.mktemp("node"))
    yield client
    client.close()


@pytest.fixture
def client(node_process):
    node_process.changes.clear()
    node_process.events.clear()
    yield node_process
    node_process.disconnect()


def settings(**keys):
    return recipe(opcua={"port": free_port(), "timeout_s": 1.0, **keys}).opcua


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("PLC_PASSWORD", PASSWORD)
    cells = []

    def start(rehearsal=False, **keys):
        section = settings(**keys)
        cells.append(LinkCell(lambda bus: OpcUaLink(bus, section), rehearsal))
        cells[-1].port, cells[-1].commands = section.port, [replace(PERMIT, rehearsal=rehearsal)]
        wait_for(lambda: cells[-1].link.command().permit, "the permit")
        return cells[-1]

    yield start
    for cell in cells:
        cell.end()


def test_values_cross_and_go_bad_with_the_supervisor(client, serve):
    cell = serve()
    assert client.connect(cell.port) == "Good"
    cell.commands = [
        replace(PERMIT, trims=Trims(-2.5), last_part="Ü-7", last_part_verdict=Verdict.NOT_OK)
    ]
    wait_for(lambda: client.read("LastPart") == ["Ü-7", "Good"], "the part")
    names = "Permit", "TrimTravelSpeed", "LastPartVerdict", "Sender", "Rehearsal"
    assert [client.read(name)[0] for name in names] == [True, -2.5, 2, "live", False]
    assert client.read("Cell.Current.EngineeringUnits")[0]["unitId"] == 4279632
    client.watch(["Permit", "LastPartVerdict"], 10)
    cell.commands = []
    for change in ["Permit", False, "Good"], ["LastPartVerdict", None, "BadNoCommunication"]:
        wait_for(lambda wanted=change: wanted in (seen[:3] for seen in client.changes), change)
    assert client.read("Cause") == ["heartbeat_lost", "Good"]
    assert client.read("Heartbeat") == [None, "BadNoCommunication"]


def test_a_controller_reports_asks_and_must_keep_beating(client, serve):
    cell = serve()
    client.connect(cell.port)
    state = {
        "Cell.Arc": ["Int32", 2],
        "Cell.Part": ["String", "SN/7"],
        "Cell.Scan": ["Boolean", True],
    }
    assert client.write(BEAT | state | {"Cell.Current": ["Double", -150]}) == ["Good"] * 5
    (heard,) = wait_for(lambda: cell.states, "the state")
    assert (heard.arc, heard.part, heard.current_a, heard.scan) == (Arc.ON, "SN/7", -150, True)
    assert math.isnan(heard.voltage_v)
    wait_for(lambda: client.read("Cause")[0] == "controller_silent", "the stop")
    assert client.read("Permit") == [False, "Good"]

    cell.answer = False, "the weld is not over"
    assert client.call("Acknowledge") == ["Good", *cell.answer]
    cell.answer = None
    assert client.call("Inspect")[0] == "GoodCompletesAsynchronously"
    for level in True, True, False, True:
        client.write({"Cell.Acknowledge": ["Boolean", level]})
    asked = (topics.ACKNOWLEDGE_AS_SERVICE, Caller("opcua", "127.0.0.1"))
    wait_for(lambda: len(cell.calls) == 3, "the calls")
    assert cell.calls == [asked, (topics.INSPECT_SERVICE, None), asked]

    bad = {
        "Permit": ["Boolean", True],
        "Cell.Arc": ["Int32", 3],
        "Cell.Job": ["String", "7"],
        "Cell.Part": ["String", "x" * 257],
    }
    refusals = ["BadNotWritable", "BadOutOfRange", "BadTypeMismatch", "BadOutOfRange"]
    assert client.write(bad) == refusals
    assert [client.read(name)[0] for name in bad] == [False, 2, 0, "SN/7"]


@pytest.mark.parametrize("rehearsal", [False, True])
def test_each_weld_and_part_of_the_monitor_is_an_event(client, serve, rehearsal):
    cell = serve(rehearsal)
    client.connect(cell.port)
    client.listen(["ResultId", "ResultEvaluation", "PartId", "IsSimulated", "Welds"])
    strangers = weld(8, sender="other"), weld(9, finished=False)
    cell.give(*strangers, weld(1, result="not_ok"), part(1, 2))
    wait_for(lambda: len(client.events) >= 2, "the events")
    prefix = "rehearsal: " if rehearsal else ""
    assert client.events == [
        [f"{prefix}weld 1 is not_ok", "live/weld/1", 2, "SN-1", rehearsal, None],
        [f"{prefix}part SN-1 is ok", "live/part/1-2", 1, "SN-1", rehearsal, [1, 2]],
    ]
    assert client.read("Rehearsal") == [rehearsal, "Good"]


def test_writing_needs_encryption_and_a_login(client, serve, caplog, weld_home):
    cell = serve(secure_loopback=True, users=USERS)
    assert client.connect(cell.port).startswith("failed")
    assert "BadUserAccessDenied" in client.connect(cell.port, True, "plc", "wrong")
    assert client.connect(cell.port, True) == "Good"
    assert client.read("Permit") == [True, "Good"]
    assert client.write(BEAT) == client.call("Acknowledge") == ["BadUserAccessDenied"]
    assert (cell.states, cell.calls) == ([], [])
    assert "refused a write from 127.0.0.1: log in as one of opcua.users" in caplog.text
    assert "refused a login from 127.0.0.1" in caplog.text

    assert client.connect(cell.port, True, "plc", PASSWORD) == "Good"
    assert client.call("Acknowledge") == ["Good", True, "done"]
    assert cell.calls[0][1] == Caller("opcua", "plc at 127.0.0.1")
    assert PASSWORD not in f"{caplog.text}{cell.link.describe()}"
    (key,) = weld_home.rglob("*.pem")
    assert stat.S_IMODE(key.stat().st_mode) == 0o600


def test_the_controller_signals_a_scan_and_an_event_carries_its_result(serve):
    from asyncua import Client, ua

    cell, events = serve(), []
    scanned = weld(
        1, scans=(ScanPass("bead", "forward", 20.5, 3, {}),), measures={"fill_percent": 98}
    )

    async def scan():
        async with Client(f"opc.tcp://127.0.0.1:{cell.port}", timeout=60) as plc:
            index = await plc.get_namespace_index("urn:weld-monitor")

            def node(name):
                return plc.get_node(ua.NodeId(name, index))

            await node("Cell.Scan").write_value(True)
            await node("Cell.Heartbeat").write_value(1, ua.VariantType.UInt32)
            listener = SimpleNamespace(event_notification=events.append)
            subscription = await plc.create_subscription(10, listener)
            await subscription.subscribe_events(evtypes=node("WeldResultEventType"))
            cell.give(scanned)
            await asyncio.to_thread(wait_for, lambda: events and cell.states, "the event")

    asyncio.run(scan())
    assert cell.states[0].scan and (events[0].ScannedMm, events[0].FillPercent) == (20.5, 98)
    assert math.isnan(events[0].LayerHeightMm)


def test_a_client_that_ignores_the_endpoints_gets_no_plain_session(serve, caplog):
    from asyncua import Client, ua

    cell = serve(secure_loopback=True)

    async def activate():
        plain = Client(f"opc.tcp://127.0.0.1:{cell.port}", timeout=60)
        await plain.connect_sessionless()
        try:
            await plain.uaclient.create_session(ua.CreateSessionParameters())
            await plain.uaclient.activate_session(ua.ActivateSessionParameters())
        finally:
            plain.disconnect_socket()

    with pytest.raises(ua.uaerrors.BadSecurityPolicyRejected):
        asyncio.run(activate())
    assert "connect with SignAndEncrypt" in caplog.text


def test_an_unlisted_address_may_not_write_even_with_a_login(client, serve, caplog):
    cell = serve(users=USERS, writers=["127.0.0.2"])
    assert client.connect(cell.port, True, "plc", PASSWORD) == "Good"
    assert client.write(BEAT) == ["BadUserAccessDenied"]
    assert "from plc at 127.0.0.1: list its address in opcua.writers" in caplog.text


def test_an_address_that_keeps_guessing_must_wait(client, serve, caplog, monkeypatch):
    monkeypatch.setattr(access, "MOST_WRONG_LOGINS", 1)
    monkeypatch.setattr(access, "_WRONG_LOGINS_S", 1000)
    cell = serve(users=USERS)
    for password in "wrong", PASSWORD:
        assert "BadUserAccessDenied" in client.connect(cell.port, False, "plc", password)
    assert "too many were wrong" in caplog.text


def test_any_other_address_is_secured_and_shows_no_rehearsal():
    plant = settings(address="192.168.10.2")
    assert (plant.needs_encryption, plant.needs_login, plant.shows_rehearsal) == (True, True, False)


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ({"certificate": "gone.der", "private_key": "gone.pem"}, "'gone.der' is missing.*copy it"),
        ({"certificate": __file__, "private_key": __file__}, "is no certificate: give one"),
        ({"users": USERS}, "plc has no password: put it into"),
        ({}, "the port is in use; end the program that has it, or change opcua.port"),
    ],
)
def test_a_server_that_cannot_start_says_why(keys, line):
    section = settings(**keys)
    with socket.create_server(("127.0.0.1", section.port)), pytest.raises(InputError, match=line):
        OpcUaLink(Bus(), section)
