import threading

import pytest
from asyncua import ua
from counterparts import wait_for
from link_cell import PERMIT, LinkCell
from ports import free_port
from rig import recipe
from stand_in_source import StandInFronius

from weld_monitor.app.cell_signals import open_sources
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.errors import InputError
from weld_monitor.links.opcua.link import OpcUaLink
from weld_monitor.records.provenance import provenance
from weld_monitor.sensors.cell.source import Heard, Lost, Present

CURRENT, VOLTAGE = "ns=1;s=ACTUAL_CURRENT", "nsu=urn:stand-in;s=ACTUAL_VOLTAGE"


@pytest.fixture
def fronius():
    source = StandInFronius()
    yield source
    source.close()


@pytest.fixture
def read(request):
    """Gives a function that waits for the next update that suits."""

    def start(address, server=None, **nodes):
        signals = {name: {"opcua": address, "node": node} for name, node in nodes.items()}
        servers = [{"address": address, **(server or {})}]
        (source,) = open_sources(recipe(cell={"signals": signals, "opcua_servers": servers}).cell)
        request.addfinalizer(source.close)
        return lambda suits: wait_for(lambda: next(filter(suits, source.poll()), None), "an update")

    return start


def lost(words):
    return lambda update: isinstance(update, Lost) and words in update.reason


def test_a_bad_status_a_freeze_and_a_restart_are_silence(fronius, read, request):
    until = read(fronius.address, current=CURRENT, position=[CURRENT, VOLTAGE])
    until(lambda update: update == Heard("position", [0, 0]))
    for status in "BadSensorFailure", "UncertainLastUsableValue":
        fronius.set("ACTUAL_CURRENT", 90, getattr(ua.StatusCodes, status))
        until(lost(status))
    fronius.set("ACTUAL_CURRENT", 120)
    until(lambda update: update == Heard("current", 120))

    thaw = threading.Event()
    fronius.thread.loop.call_soon_threadsafe(thaw.wait)
    try:
        until(lambda update: isinstance(update, Lost) and update.signal == "current")
    finally:
        thaw.set()
    until(lambda update: update in (Present("current"), Heard("current", 120)))

    fronius.close()
    until(lost("does not answer"))
    request.addfinalizer(StandInFronius(fronius.port).close)
    until(lambda update: update == Heard("current", 0))


def test_a_wrong_node_id_is_named(fronius, read):
    until = read(fronius.address, current="ns=1;s=CURRENT")
    assert "give cell.signals.current.node an id" in until(lost("'ns=1;s=CURRENT'")).reason
    siemens = "http://www.siemens.com/simatic-s7-opcua"
    read(fronius.address, current=f'nsu={siemens};s="Weld"."Amps"')(
        lost(f"no namespace '{siemens}'")
    )
    for text in "ACTUAL_CURRENT", "ns=x;s=A", "ns=1;i=A", "ns=1":
        with pytest.raises(InputError, match="is no node id: write it like"):
            read(fronius.address, current=text)


def test_it_logs_in_over_an_encrypted_channel(read, request, monkeypatch, caplog):
    monkeypatch.setenv("RIGHT", "s3cret")
    monkeypatch.setenv("WRONG", "guess")
    login = {"user": "monitor", "password_env": "RIGHT"}
    keys = {"port": free_port(), "secure_loopback": True, "users": [login], "timeout_s": 10}
    cell = LinkCell(lambda bus: OpcUaLink(bus, recipe(opcua=keys).opcua))
    request.addfinalizer(cell.end)
    cell.commands, facts = [PERMIT], cell.link.describe()
    server = login | {"certificate": facts["certificate"]}
    node = "nsu=urn:weld-monitor;s=Sender"
    read(facts["address"], server, part=node)(lambda update: update == Heard("part", "live"))
    wrong = read(facts["address"], server | {"password_env": "WRONG"}, part=node)
    plain = read(facts["address"], part=node)
    said = f"{wrong(lost('refuses the login'))}{plain(lost('the security that it needs'))}"
    assert not any(word in said + caplog.text for word in ("s3cret", "guess"))
    with pytest.raises(InputError, match="certificate 'gone' is missing"):
        read(facts["address"], {"certificate": "gone"}, part=node)


@pytest.mark.parametrize(
    "text",
    [
        "cell: {signals: {arc: {opcua: 'opc.tcp://me:s3cret@source', node: i=1}}}",
        "cell: {opcua_servers: [{address: 'opc.tcp://me:s3cret@source'}]}",
        "cell: {opcua_servers: [{address: 'opc.tcp://source', user: me, password: s3cret}]}",
        "opcua: {users: [{user: me, password: s3cret}]}",
        "mqtt: {user: me, password: s3cret}",
        "mqtt: {host: 'mqtt://me:s3cret@broker'}",
    ],
)
def test_a_password_in_a_recipe_is_refused_and_not_repeated(tmp_path, text):
    (tmp_path / "job.yaml").write_text(text)
    with pytest.raises(InputError, match="give") as refusal:
        RecipeBook.load(str(tmp_path / "job.yaml"))
    assert "s3cret" not in str(refusal.value)


def test_not_even_a_password_files_hash_reaches_a_record(tmp_path):
    (tmp_path / "secret").write_text("s3cret")
    address = "opc.tcp://source.invalid"
    cell = {"signals": {"arc": {"opcua": address, "node": "i=1"}}}
    login = {"user": "me", "password_file": str(tmp_path / "secret")}
    server = {"address": address, "allow_plain_login": True, **login}
    with_logins = recipe(cell=cell | {"opcua_servers": [server]}, mqtt=login)
    assert provenance("job", with_logins) == provenance("job", recipe(cell=cell))
