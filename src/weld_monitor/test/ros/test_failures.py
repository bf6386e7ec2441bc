"""The example controller stops whatever breaks. benchmarks/failover.py times it."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from weld_monitor.app.graph import Process, ros_arguments
from weld_monitor.app.launcher import Runner
from weld_monitor.core import paths
from weld_monitor.core.decisions import Phase


@pytest.mark.parametrize("victim", ["supervisor", "senses"])
@pytest.mark.parametrize("blow", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
def test_a_failed_process_stops_the_example_controller(live, graph, tmp_path, victim, blow):
    observer, controller = graph.observe(), live.ExampleController()
    graph.callback(controller.close)
    runner = graph.run(sim=True, scenarios="good", recipe=live.write_recipe(tmp_path))
    child = runner.children[victim]
    observer.until(permit=True, phase=Phase.MAIN)
    controller.until("WELD")
    child.send_signal(blow)
    assert ("heartbeat" if victim == "supervisor" else "silent") in controller.until("STOP")[1]


def test_a_stop_survives_a_restart_of_the_supervisor(live, graph, tmp_path):
    controller, recipe = graph.observe(), live.write_recipe(tmp_path)
    runner = graph.run(recipe=recipe)
    cell = ros_arguments("", {"recipe": recipe, "scenarios": "burn_through"})
    graph.enter_context(Runner([Process("sim_cell", cell)]))
    stop = controller.until(latched=True, phase=Phase.IDLE)
    runner.children["supervisor"].kill()
    runner.children["supervisor"].wait()
    runner.start("supervisor")
    assert controller.until(weld=0, latched=True).reason == stop.reason
    live.wait_for(lambda: controller.call("weld/acknowledge").success, "a release", poll_s=0.3)
    controller.until(permit=True)


def test_a_controller_on_another_host_stops_when_the_cable_is_cut(
    live, graph, tmp_path, monkeypatch
):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("making network namespaces needs root and iproute2")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "0")
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(paths.CONFIG / "fastdds.xml"))
    monitor_host, controller_host = graph.enter_context(live.linked_hosts())
    options = ["sim:=true", "scenarios:=good", f"recipe:={live.write_recipe(tmp_path)}"]
    monitor = subprocess.Popen(
        [*monitor_host, sys.executable, "-m", "weld_monitor", "run", *options]
    )
    graph.callback(monitor.wait)
    graph.callback(monitor.terminate)
    # Two real hosts share no memory.
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE")
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    controller = live.ExampleController(controller_host)
    graph.callback(controller.close)
    controller.until("WELD")
    subprocess.run([*monitor_host, "ip", "link", "set", "cable", "down"], check=True)
    assert "heartbeat" in controller.until("STOP")[1]
