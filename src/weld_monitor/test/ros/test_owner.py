"""The permit has one owner: a second monitor, a rehearsal or a recording never grants it."""

import signal
import sys

import pytest
from mcap.reader import make_reader
from ports import free_port
from pymodbus.client import ModbusTcpClient

from weld_monitor.core.decisions import Phase

PERMIT, REHEARSAL = 2, 17


def test_children_end_with_a_killed_launcher_and_a_new_one_starts(live, graph, tmp_path):
    controller, recipe = graph.observe(), f"recipe:={live.write_recipe(tmp_path)}"
    killed = graph.keep(live.weld_run(recipe, "shadow:=true"))
    controller.until(shadow=True)
    killed.process.kill()
    graph.keep(live.weld_run(recipe))
    assert killed.exit_code() == -signal.SIGKILL
    controller.until(shadow=False, cause="starting")
    assert not any(command.permit for command in controller.more(40))


@pytest.mark.parametrize(
    ("first", "second"),
    [("sim:=false", "shadow:=true"), ("sim:=false", "sim:=true"), ("sim:=true", "sim:=false")],
)
def test_a_second_monitor_is_refused(live, graph, tmp_path, first, second):
    controller, recipe = graph.observe(), f"recipe:={live.write_recipe(tmp_path)}"
    graph.keep(live.weld_run(recipe, first))
    owner = controller.until().sender
    refused = graph.keep(live.weld_run(recipe, second))
    assert refused.exit_code() == 2
    assert len(refused.lines) == 1 and "already runs in namespace /" in refused.text
    assert {command.sender for command in controller.commands} == {owner}


def test_single_nodes_are_refused_too_even_after_a_restart_in_place(live, graph, tmp_path):
    controller, recipe = graph.observe(), live.write_recipe(tmp_path)
    supervisor = graph.keep(live.node("supervisor", recipe=recipe))
    controller.until()
    graph.keep(live.node("senses", recipe=recipe, **{"bead.lag_mm": 25.0}))
    supervisor.says("starting again")
    intruders = [
        graph.keep(live.node("supervisor", recipe=recipe)),
        graph.keep(live.node("sim_cell", recipe=recipe, rehearsal=True)),
        graph.keep(live.weld_run(f"recipe:={recipe}")),
    ]
    assert [intruder.exit_code() for intruder in intruders] == [2, 2, 2]
    assert all("already runs" in intruder.text for intruder in intruders)
    controller.until(cause="starting")
    assert not any(command.cause == "two_senders" for command in controller.commands)


def test_a_rehearsal_in_another_namespace_touches_nothing(live, graph, tmp_path, weld_home):
    real, trial = graph.observe(), graph.observe("trial")
    recipe = live.write_recipe(tmp_path, camera={"topic": "/cell/image"})
    graph.run(recipe=recipe)
    real.until()
    graph.run(recipe=recipe, sim=True, scenarios="burn_through", namespace="trial")
    trial.until(cause="burn_through", rehearsal=True, phase=Phase.IDLE)
    assert "vision is silent" in real.until(cause="starting", rehearsal=False).reason
    assert {command.weld for command in real.commands} == {0}
    assert not list(weld_home.glob("records/*/*")) and not list(weld_home.glob("latches/*.json"))


def test_a_rehearsal_is_flagged_and_serves_modbus_only_while_it_is_alone(live, graph, tmp_path):
    port = free_port()
    gateway = {"port": port, "timeout_s": 1.5, "cell_state": False}
    recipe = f"recipe:={live.write_recipe(tmp_path, gateway=gateway)}"
    observer = graph.observe()
    example = graph.keep(live.ExampleController(follow_rehearsal=False))
    rehearsal = graph.keep(live.weld_run(recipe, "sim:=true", "scenarios:=good", "modbus:=true"))
    live.wait_for(lambda: "/cell_gateway" in observer.diagnostics, "the gateway")
    beats = iter(range(1, 60000))
    with ModbusTcpClient("127.0.0.1", port=port) as plc:

        def permit_and_flag():
            plc.write_register(100, next(beats))
            values = plc.read_input_registers(0, count=20).registers
            return values[PERMIT], values[REHEARSAL]

        live.wait_for(lambda: permit_and_flag() == (1, 1), "the permit")
    example.says("--follow-rehearsal")
    assert "WELD" not in example.text
    graph.keep(live.weld_run(recipe, "namespace:=real"))
    assert rehearsal.exit_code() == 2
    assert "beside a live monitor" in rehearsal.text


@pytest.mark.parametrize("release", ["this", "0.1.0"])
def test_recorded_commands_among_live_ones_stop_the_weld(live, graph, tmp_path, release):
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from weld_msgs.msg import WeldCommand

    observer, example = graph.observe(), graph.keep(live.ExampleController())
    graph.run(sim=True, scenarios="good", recipe=live.write_recipe(tmp_path))
    recorded = observer.until(permit=True)
    example.until("WELD")
    # With no recorded QoS, as in our own old bags, `ros2 bag play` publishes as volatile.
    profile = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    if release == "0.1.0":
        (bag,) = (live.ROOT / "src/weld_monitor/test/release_0_1_0").rglob("*weld0001*.mcap")
        profile, recorded = 10, next(data for _, data in in_file(bag, "/weld/command"))
    player = observer.node.create_publisher(WeldCommand, "weld/command", profile)
    observer.node.create_timer(0.025, lambda: player.publish(recorded))
    stop = observer.until(cause="two_senders", permit=False)
    assert "a recording" in stop.reason
    example.says("two senders" if release == "this" else "a recording")


def in_file(bag, topic=None):
    """As `ros2 bag play` would publish them."""
    with bag.open("rb") as file:
        messages = make_reader(file).iter_messages(topics=topic)
        return [(channel.topic, message.data) for _, channel, message in messages]


def test_our_bags_hold_no_topic_of_a_cell(live, graph, tmp_path, weld, weld_home):
    recipe = live.write_recipe(tmp_path, records={"bags": True}, camera={"topic": "/cell/image"})
    observer = graph.observe()
    # The simulated cell stops within a frame, which would leave a replay none to spare.
    runner = graph.run(sim=True, scenarios="burn_through", recipe=recipe, shadow=True)
    live.wait_for(lambda: observer.welds, "the verdict")
    runner.__exit__()
    bag = min(weld_home.glob("rehearsals/bags/*/*.mcap"))
    topics = {topic for topic, _ in in_file(bag)}
    assert {"/weld_recording/weld/command", "/weld_recording/cell/image"} <= topics
    assert all(topic.startswith("/weld_recording/") for topic in topics)
    (row,) = weld("replay", bag.parent, "--recipe", recipe, "--workers", 1, "--json").rows
    assert row["findings"][0] == "burn_through"


def test_a_node_ends_with_the_ros2_command_that_started_it(live, graph, tmp_path):
    (tmp_path / "ros2").write_text("import subprocess, sys; subprocess.run(sys.argv[1:])")
    launcher = graph.keep(live.node("supervisor", prefix=[sys.executable, tmp_path / "ros2"]))
    launcher.says("no permit")
    launcher.process.kill()
    assert launcher.exit_code() == -signal.SIGKILL
    assert "the monitor has shut down" in launcher.text
