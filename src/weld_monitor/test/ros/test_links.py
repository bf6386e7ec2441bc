"""The links in their own processes, with the real supervisor behind them."""

import itertools
import signal

import pytest
from counterparts import NodeOpcUa
from ports import free_port
from pymodbus.client import ModbusTcpClient
from ruamel.yaml import YAML

from weld_monitor.core import paths
from weld_monitor.core.decisions import Verdict
from weld_monitor.records.record import read_record


def test_a_record_says_who_acknowledged(live, graph, tmp_path, weld_home):
    from weld_msgs.msg import Acknowledgement

    port = free_port()
    recipe = live.write_recipe(tmp_path, gateway={"port": port, "cell_state": False})
    controller = graph.observe()
    heard = controller.listen(Acknowledgement, "weld/acknowledgements")
    graph.run(recipe=recipe, sim=True, scenarios="burn_through", modbus=True)
    controller.until(latched=True)
    live.wait_for(lambda: "/cell_gateway" in controller.diagnostics, "the gateway")
    levels = itertools.cycle((0, 1))
    with ModbusTcpClient("127.0.0.1", port=port) as plc:

        def is_cleared():
            plc.write_register(107, next(levels))
            return any(attempt.accepted for attempt in heard)

        live.wait_for(is_cleared, "the release", poll_s=0.2)

    def attempts():
        return [
            (attempt.source, attempt.by)
            for file in weld_home.rglob("record.json")
            for attempt in read_record(file.parent).acknowledgements
        ]

    assert live.wait_for(attempts, "the record")[0] == ("modbus", "127.0.0.1")


def test_every_result_reaches_the_mes_whatever_is_killed(live, graph, tmp_path):
    from broker_outage import weld_through_outages

    finished, messages = weld_through_outages(graph, tmp_path, 35)
    assert len(finished) >= 30
    assert {body["id"]: body["result"] for body in messages if body["id"] in finished} == finished
    assert [body["result"] for body in messages if not body["finished"]] in (
        ["not_decidable"],
        ["not_decidable"] * 2,  # a repeat
    )


def test_an_opc_ua_client_sees_a_stop_its_event_and_a_frozen_supervisor(live, graph, tmp_path):
    client, port = graph.keep(NodeOpcUa(tmp_path)), free_port()
    recipe = live.write_recipe(tmp_path, opcua={"port": port, "timeout_s": 1.5})
    runner = graph.run(recipe=recipe, sim=True, scenarios="burn_through", opcua=True)
    live.wait_for(lambda: client.connect(port) == "Good", "the server", poll_s=0.5)
    assert client.listen(["ResultEvaluation", "IsSimulated", "Causes"]) is None

    def weld_again():
        if client.read("Latched")[0]:
            client.call("Acknowledge")
        return [event for event in client.events if event[3] and "burn_through" in event[3]]

    assert live.wait_for(weld_again, "the event", poll_s=0.3)[0][1:3] == [Verdict.NOT_OK, True]
    live.wait_for(lambda: weld_again() and client.read("Permit")[0], "the permit", poll_s=0.3)
    runner.children["supervisor"].send_signal(signal.SIGSTOP)
    graph.callback(runner.children["supervisor"].send_signal, signal.SIGCONT)
    live.wait_for(lambda: client.read("Latched")[1] == "BadNoCommunication", "the bad status")
    assert client.read("Permit") == [False, "Good"]


def test_a_fronius_is_watched_with_no_glue(live, graph, tmp_path, real_data):
    from stand_in_source import StandInFronius

    fronius, controller = graph.keep(StandInFronius()), graph.observe()
    shipped = (paths.RECIPES / "fronius_opcua.yaml").read_text()
    (tmp_path / "mine.yaml").write_text(
        shipped.replace("opc.tcp://127.0.0.1:4840", fronius.address)
    )
    cell = YAML(typ="safe").load(tmp_path / "mine.yaml")["cell"]
    cell["opcua_servers"] = [{"address": fronius.address, "timeout_s": 3}]
    limits = {"min_current_a": 80, "max_current_a": 200}
    graph.run(recipe=live.write_recipe(tmp_path, "fronius_opcua", cell=cell, electrical=limits))
    controller.until(permit=True)
    fronius.play(real_data / "power" / "fronius-held-1.csv", 21, 52)
    (summary,) = live.wait_for(lambda: controller.welds, "the weld")
    assert (summary.result, summary.reason) == ("ok", "")
    assert summary.duration_s == pytest.approx(27.8, abs=2)
    fronius.close()
    controller.until(permit=False, cause="sensor_fault")
