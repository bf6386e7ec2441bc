"""The link, between a scripted supervisor and Mosquitto."""

import datetime
import subprocess
from dataclasses import replace
from ipaddress import IPv4Address

import pytest
from counterparts import Mosquitto, program, wait_for
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from link_cell import PERMIT, LinkCell, part, weld
from pydantic import ValidationError
from rig import recipe

from weld_monitor.core.bus import Bus
from weld_monitor.core.decisions import Finding
from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import LinkPlace
from weld_monitor.links.mqtt import link, outbox, payloads
from weld_monitor.links.mqtt.link import MqttLink

PLACE = LinkPlace("mqtt", "0/cell_1")
HOLE = Finding("burn_through", False, ("vision",), "stop", 10, 12, 1.2, "a hole")


@pytest.fixture
def broker(request, tmp_path):
    def make(*settings):
        made = Mosquitto(tmp_path, *settings)
        request.addfinalizer(made.close)
        return made

    return make


@pytest.fixture
def monitor(request):
    def start(broker, rehearsal=False, sender="live", **keys):
        settings = recipe(mqtt={"port": broker.port, "topic": "cell", **keys}).mqtt
        cell = LinkCell(lambda bus: MqttLink(bus, settings, PLACE), rehearsal)
        request.addfinalizer(cell.end)
        cell.commands = [replace(PERMIT, rehearsal=rehearsal, sender=sender)]
        wait_for(lambda: cell.link.command().permit, "the permit")
        return cell

    return start


def results(heard):
    return [(topic, body) for topic, body in heard if body["type"] != "state"]


def warning(cell, words):
    return wait_for(lambda: words in cell.link.describe().get("warning", ""), words)


@pytest.mark.parametrize("version", [5, "3.1.1"])
def test_each_stop_weld_and_part_is_sent_once(broker, monitor, version):
    mosquitto = broker().start()
    heard, cell = mosquitto.listen(), monitor(mosquitto, version=version)
    stopped = weld(1, result="not_ok", stop_s=1.2, stop_mm=12, findings=(HOLE,))
    cell.give(weld(1, finished=False), replace(stopped, finished=False), stopped, stopped)
    cell.give(part(1, finished=False), weld(2, sender="other"), weld(3), part(1, 3))
    wait_for(lambda: len(results(heard)) >= 4, "the results")
    assert [(topic, body["id"]) for topic, body in results(heard)] == [
        ("cell/stop", "live/weld/1/stop"),
        ("cell/weld", "live/weld/1"),
        ("cell/weld", "live/weld/3"),
        ("cell/part", "live/part/1-3"),
    ]
    stop, bad, good, whole = (body for _, body in results(heard))
    assert (stop["version"], stop["cause"], stop["stop_mm"]) == (1, "burn_through", 12)
    assert (bad["result"], bad["findings"][0]["end_mm"], good["stop_s"]) == ("not_ok", 12, None)
    assert (whole["part"], whole["rehearsal"], len(whole["welds"])) == ("SN-1", False, 2)


def test_the_state_is_retained_and_says_when_the_monitor_has_gone(broker, monitor):
    mosquitto = broker().start()
    early, cell = mosquitto.listen(), monitor(mosquitto)
    wait_for(lambda: early and early[-1][1]["permit"], "the state")
    late = mosquitto.listen()
    assert wait_for(lambda: late, "the retained state")[0][0] == "cell/state"
    cell.commands = [PERMIT, replace(PERMIT, sender="other")]
    wait_for(lambda: late[-1][1]["cause"] == "two_senders", "the doubt")
    assert late[-1][1]["permit"] is False and "latched" not in late[-1][1]
    cell.end()
    wait_for(lambda: not late[-1][1]["online"], "the farewell")


def test_a_rehearsal_has_its_own_topics_and_outbox(broker, monitor):
    mosquitto = broker()
    live = monitor(mosquitto)
    live.give(weld(1))
    live.end()
    heard = mosquitto.start().listen()
    monitor(mosquitto, rehearsal=True).give(weld(2))
    wait_for(lambda: results(heard), "the result")
    assert [body["weld"] for _, body in results(heard)] == [2]
    assert all(topic.startswith("rehearsal/") and body["rehearsal"] for topic, body in heard)


def test_results_wait_for_the_broker_and_a_cut_weld_is_not_ok(broker, monitor):
    mosquitto = broker()
    first = monitor(mosquitto)
    first.give(weld(1), weld(2, finished=False, result="not_decidable"))
    warning(first, "cannot reach the broker")
    first.end()
    heard = mosquitto.start().listen()
    monitor(mosquitto, sender="next").give(weld(1, sender="next"))
    wait_for(lambda: len(results(heard)) == 3, "the results")
    assert [(body["id"], body["finished"], body["result"]) for _, body in results(heard)] == [
        ("live/weld/1", True, "ok"),
        ("live/weld/2", False, "not_decidable"),
        ("next/weld/1", True, "ok"),
    ]


def self_signed(folder):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now()
    name, day = x509.Name.from_rfc4514_string("CN=broker"), datetime.timedelta(days=2)
    address = x509.SubjectAlternativeName([x509.IPAddress(IPv4Address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / "ca.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return str(folder / "ca.pem")


def test_tls_and_a_login(broker, monitor, tmp_path, caplog, monkeypatch):
    authority, users, secret = self_signed(tmp_path), tmp_path / "users", tmp_path / "secret"
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", users, "cell", "s3cret"], check=True)
    tls = f"certfile {authority}", f"keyfile {tmp_path}/key"
    mosquitto = broker(*tls, f"password_file {users}").start()
    heard = mosquitto.listen("--cafile", authority, "-u", "cell", "-P", "s3cret")
    monkeypatch.setenv("WRONG", "guess")
    for keys, words in (
        ({"tls": True}, "is not trusted"),
        ({"ca_certificate": authority}, "Not authorized"),
    ):
        cell = monitor(mosquitto, user="cell", password_env="WRONG", **keys)
        warning(cell, words)
        cell.end()
    secret.write_bytes(b"\xef\xbb\xbfs3cret\r\n")
    cell = monitor(mosquitto, user="cell", password_file=str(secret), ca_certificate=authority)
    cell.give(weld(1))
    wait_for(lambda: results(heard), "the result")
    assert not any(word in f"{caplog.text}{cell.link.describe()}" for word in ("s3cret", "guess"))


def test_a_result_that_the_broker_refuses_is_kept(broker, monitor, tmp_path, monkeypatch):
    monkeypatch.setattr(link, "RETRY_S", 0.1)
    (tmp_path / "acl").write_text("topic read #\n")
    mosquitto = broker("allow_anonymous true", f"acl_file {tmp_path}/acl").start()
    heard, cell = mosquitto.listen(), monitor(mosquitto)
    cell.give(weld(1))
    warning(cell, "let it accept cell/#")
    (tmp_path / "acl").write_text("topic readwrite #\n")
    mosquitto.process.send_signal(1)
    wait_for(lambda: results(heard), "the result")


def test_results_wait_in_memory_for_the_disk(broker, monitor, weld_home, monkeypatch):
    monkeypatch.setattr(link, "RETRY_S", 0.1)
    (weld_home / "outboxes").touch()
    mosquitto = broker().start()
    heard, cell = mosquitto.listen(), monitor(mosquitto)
    cell.give(weld(1))
    wait_for(lambda: "cannot be kept" in cell.link.describe().get("error", ""), "the error")
    (weld_home / "outboxes").unlink()
    wait_for(lambda: results(heard), "the result")


def test_a_full_outbox_drops_the_oldest_and_counts_it(tmp_path, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_WAITING", 2)
    box = outbox.Outbox(tmp_path / "box")
    box.put(letter for number in (1, 2, 3) for letter in payloads.letters(weld(number), False))
    assert ([each.id for each in box.oldest(9)], box.lost) == (["live/weld/2", "live/weld/3"], 1)


def test_another_machine_gets_tls_and_a_missing_certificate_is_named():
    settings = recipe(mqtt={"host": "mes.invalid"}).mqtt
    assert (settings.uses_tls, settings.broker_port) == (True, 8883)
    with pytest.raises(InputError, match=r"mqtt\.ca_certificate 'gone' is missing"):
        MqttLink(Bus(), recipe(mqtt={"ca_certificate": "gone"}).mqtt, PLACE)
    with pytest.raises(ValidationError, match="no \\+ or #"):
        recipe(mqtt={"topic": "cells/#"})
