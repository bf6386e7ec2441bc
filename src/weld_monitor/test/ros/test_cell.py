"""The whole graph, in separate processes, as a cell controller meets it."""

import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest
from ports import free_port
from pymodbus.client import ModbusTcpClient

from weld_monitor.core.bus import PERIOD_S
from weld_monitor.core.decisions import Action, Phase, Verdict
from weld_monitor.sim.bag import START_NS


@pytest.mark.parametrize("composed", [True, False])
def test_permit_stop_and_release(live, graph, tmp_path, weld_home, composed):
    controller = graph.observe()
    recipe = live.write_recipe(tmp_path)
    graph.run(sim=True, scenarios="burn_through", recipe=recipe, composed=composed)
    controller.until(permit=True, phase=Phase.MAIN)
    stop = controller.until(permit=False)
    assert (stop.action, stop.latched, stop.cause) == (Action.STOP, True, "burn_through")
    controller.until(phase=Phase.IDLE, verdict=Verdict.NOT_OK, latched=True)
    assert graph.observe().until().latched, "a late controller gets the command"
    assert controller.call("weld/acknowledge").success
    controller.until(permit=True, latched=False)
    live.wait_for(lambda: list(weld_home.glob("rehearsals/*/*/record.json")), "the record")
    facts = controller.diagnostics["/defect_classifier"]
    assert float(facts["weld/regions rate_hz"]) > 0 < float(facts["weld/regions latency_ms"])


def test_with_no_arguments_it_says_what_is_missing_and_ctrl_c_sends_a_last_stop(live, graph):
    controller = graph.observe()
    command = [sys.executable, "-m", "weld_monitor", "run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            reason = controller.until(cause="no_recipe").reason
            live.wait_for(lambda: len(controller.commands) > 100, "the log line")
            live.wait_for(lambda: "/camera" in controller.diagnostics, "the senses")
        finally:
            run.send_signal(signal.SIGINT)
            log = run.communicate()[1]
    assert "vision is silent, bead is silent, sound is silent" in reason
    assert "weld teach" in log
    assert (run.returncode, "Traceback" in log) == (0, False)
    controller.until(cause="shutdown")
    assert not any(command.permit for command in controller.commands)


def test_a_bad_recipe_ends_the_run(live, tmp_path):
    recipe = live.write_recipe(tmp_path, vision={"model": "no-such-model"})
    command = [sys.executable, "-m", "weld_monitor", "run", f"recipe:={recipe}"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert (run.returncode, "Traceback" in run.stderr) == (2, False)
    assert "no model at 'no-such-model'" in run.stderr


def test_two_cells_side_by_side(live, graph, tmp_path):
    left, right, recipe = graph.observe("left"), graph.observe("right"), live.write_recipe(tmp_path)
    graph.run(sim=True, scenarios="burn_through", recipe=recipe, namespace="left")
    graph.run(sim=True, scenarios="good", recipe=recipe, namespace="right")
    left.until(cause="burn_through", latched=True)
    right.until(verdict=Verdict.OK)
    assert not any(command.latched for command in right.commands)


def test_live_and_offline_agree_and_the_recording_replays(live, graph, tmp_path, weld, weld_home):
    bag, recipe = tmp_path / "bag", live.write_recipe(tmp_path, records={"bags": True})
    weld("simulate", "burn_through", "-o", bag, "--seed", 1003, "--seconds", 5)
    controller = graph.observe()
    runner = graph.run(bag=str(bag), recipe=recipe)
    live.wait_for(lambda: runner.poll() == 0, "the end of the bag")
    runner.__exit__()
    (recording,) = weld_home.glob("rehearsals/bags/*")
    rows = weld("replay", bag, recording, "--recipe", recipe, "--workers", 1, "--json").rows
    (seen,) = controller.welds
    for row in rows:
        assert (row["result"], row["findings"][0]) == (seen.result, "burn_through")
    stop = next(command for command in controller.commands if command.latched)
    frame_s = (stop.frame.stamp.sec * 10**9 + stop.frame.stamp.nanosec - START_NS) / 1e9
    assert frame_s == pytest.approx(rows[0]["stop_s"], abs=PERIOD_S)


def test_a_plc_triggers_a_round_seam_and_reads_the_verdict(live, graph, tmp_path):
    for shade in (90, 91):
        cv2.imwrite(str(tmp_path / f"empty{shade}.png"), np.full((512, 640), shade, np.uint8))
    port, camera = free_port(), {"source": str(tmp_path), "loop": True}
    gateway = {"port": port, "timeout_s": 1.5}
    recipe = live.write_recipe(tmp_path, "ring", camera=camera, gateway=gateway)
    controller = graph.observe()
    graph.run(recipe=recipe, modbus=True)
    live.wait_for(lambda: "/cell_gateway" in controller.diagnostics, "the gateway")
    beats = iter(range(1, 60000))
    with ModbusTcpClient("127.0.0.1", port=port) as plc:

        def cycle(inspect=0):
            plc.write_registers(100, [next(beats), 1, 0, *[0xFFFF] * 4, 0, inspect, 0, 42])
            return plc.read_input_registers(0, count=9).registers

        live.wait_for(lambda: cycle()[2], "the permit")
        live.wait_for(lambda: cycle(inspect=1)[7:] == [1, Verdict.NOT_DECIDABLE], "the verdict")
    assert live.wait_for(lambda: controller.welds, "the summary")[0].part == "42"
