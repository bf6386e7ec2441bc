"""Who can reach the monitor. Default settings multicast, so all runs in network namespaces."""

import os
import shutil
import subprocess

import pytest

_SWITCHES = (
    "ROS_AUTOMATIC_DISCOVERY_RANGE",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
)


@pytest.fixture
def hosts(live, graph):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("making network namespaces needs root and iproute2")
    return graph.enter_context(live.linked_hosts())


def defaults(**changes):
    return {name: value for name, value in os.environ.items() if name not in _SWITCHES} | changes


def remote(**changes):
    """Two real hosts share no memory."""
    return defaults(FASTDDS_BUILTIN_TRANSPORTS="UDPv4", **changes)


def test_by_default_this_machine_connects_and_no_other(live, graph, tmp_path, hosts):
    here, there = hosts
    recipe = live.write_recipe(tmp_path)
    strangers = [
        graph.keep(live.ExampleController(there, environment=environment))
        for environment in (remote(), remote(ROS_STATIC_PEERS="192.0.2.1"))
    ]
    for stranger in strangers:
        stranger.until("STOP")
    # As in a shell that has just started a driver.
    shell = defaults(FASTRTPS_DEFAULT_PROFILES_FILE=str(live.ROOT / "config" / "fastdds.xml"))
    supervisor = graph.keep(live.node("supervisor", here, shell, recipe=recipe))
    graph.keep(live.node("senses", here, defaults(), recipe=recipe))
    (tmp_path / "empty.xml").write_text("<profiles/>")
    driver = defaults(FASTRTPS_DEFAULT_PROFILES_FILE=str(tmp_path / "empty.xml"))
    graph.keep(live.node("sim_cell", here, driver, recipe=recipe, network="subnet", seconds=3.0))
    graph.keep(live.ExampleController(here, environment=defaults())).says("WELD")
    supervisor.says("weld 1: ")
    assert "network:=subnet" in supervisor.text
    assert [len(stranger.lines) for stranger in strangers] == [1, 1]


def test_a_controller_on_another_host_stops_when_the_cable_is_cut(live, graph, tmp_path, hosts):
    here, there = hosts
    options = ["sim:=true", "scenarios:=good", f"recipe:={live.write_recipe(tmp_path)}"]
    graph.keep(live.weld_run(*options, "network:=subnet", prefix=here, environment=defaults()))
    controller = graph.keep(live.ExampleController(there, environment=remote()))
    controller.until("WELD")
    subprocess.run([*here, "ip", "link", "set", "cable", "down"], check=True)
    assert "heartbeat" in controller.until("STOP")[1]


def test_monitors_on_two_hosts_withhold_and_a_rehearsal_gives_way(live, graph, tmp_path, hosts):
    here, there = hosts
    given = {"recipe": live.write_recipe(tmp_path), "network": "subnet"}
    first = graph.keep(live.node("supervisor", here, defaults(), **given))
    first.says("no permit")
    rehearsal = graph.keep(live.node("supervisor", there, defaults(), rehearsal=True, **given))
    assert rehearsal.exit_code() == 2
    assert "already sends commands" in rehearsal.text
    subprocess.run([*there, "ip", "route", "add", "blackhole", "192.0.2.1"], check=True)
    second = graph.keep(live.node("supervisor", there, defaults(), **given))
    second.says("no permit")
    subprocess.run([*there, "ip", "route", "delete", "blackhole", "192.0.2.1"], check=True)
    for monitor in (first, second):
        monitor.says("no permit: commands also come from")
