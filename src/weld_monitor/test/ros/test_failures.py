"""The example controller stops whatever breaks. benchmarks/failover.py times it."""

import os
import signal
from pathlib import Path

import pytest

from weld_monitor.app.graph import Process, ros_arguments
from weld_monitor.app.launcher import Runner
from weld_monitor.core.decisions import Phase
from weld_monitor.records.record import read_record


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


@pytest.mark.parametrize("rehearsal", [False, True], ids=["live", "rehearsal"])
def test_a_supervisor_killed_in_mid_weld_comes_back_latched(live, graph, tmp_path, rehearsal):
    controller, recipe = graph.observe(), live.write_recipe(tmp_path)
    runner = graph.run(recipe=recipe, sim=rehearsal, scenarios="good")
    if not rehearsal:
        graph.keep(live.node("sim_cell", recipe=recipe))
    killed = controller.until(permit=True, phase=Phase.MAIN).sender
    runner.children["supervisor"].kill()
    runner.children["supervisor"].wait()
    runner.start("supervisor")
    controller.until(cause="interrupted", latched=True, phase=Phase.IDLE)
    controller.more(80)
    assert not any(each.permit for each in controller.commands if each.sender != killed)
    live.wait_for(lambda: controller.call("weld/acknowledge").success, "a release", poll_s=0.3)
    controller.until(permit=True)


@pytest.mark.parametrize("back", ["at once", "after the verdict"])
def test_killed_senses_leave_one_record_of_the_weld(live, graph, tmp_path, weld_home, back):
    controller = graph.observe()
    runner = graph.run(recipe=live.write_recipe(tmp_path), sim=True, scenarios="good")
    (file,) = live.wait_for(lambda: list(weld_home.rglob("record.json")), "the record")
    live.wait_for(lambda: read_record(file.parent).frames, "a frame")
    runner.children["senses"].kill()
    runner.children["senses"].wait()
    frames = read_record(file.parent).frames
    if back == "after the verdict":
        live.wait_for(lambda: controller.welds, "the verdict")
    runner.start("senses")
    live.wait_for(lambda: read_record(file.parent).finished, "the finished record")
    runner.__exit__()
    assert list(weld_home.rglob("*weld0001*/record.json")) == [file]
    assert read_record(file.parent).frames[: len(frames)] == frames


def test_a_supervisor_killed_after_a_stop_leaves_not_ok(live, graph, tmp_path, weld_home):
    recipe = live.write_recipe(tmp_path, supervisor={"crater_s": 5.0})
    runner = graph.run(recipe=recipe, sim=True, scenarios="burn_through")
    (file,) = live.wait_for(lambda: list(weld_home.rglob("record.json")), "the record")
    live.wait_for(lambda: read_record(file.parent).stop_s, "the stop")
    runner.children["supervisor"].kill()
    runner.__exit__()
    assert read_record(file.parent).result == "not_ok"


def own_shared_memory(pid):
    files = (descriptor.resolve() for descriptor in Path(f"/proc/{pid}/fd").iterdir())
    locks = [file for file in files if file.parent == Path("/dev/shm") and file.name[-3:] == "_el"]
    return [*locks, *(lock.with_name(lock.name.removesuffix("_el")) for lock in locks)]


def test_the_monitor_recovers_when_its_shared_memory_is_deleted(live, graph, tmp_path):
    controller = graph.observe()
    runner = graph.run(recipe=live.write_recipe(tmp_path), sim=True, scenarios="good")
    before = controller.until(permit=True).sender
    for child in runner.children.values():
        for file in own_shared_memory(child.pid):
            file.unlink(missing_ok=True)
    with live.Graph() as later:
        newcomer = later.observe()
        live.wait_for(lambda: newcomer.until().sender != before, "a restart")

        def is_released():
            return newcomer.call("weld/acknowledge").success and newcomer.more(5)[-1].permit

        live.wait_for(is_released, "the permit", poll_s=0.3)


def test_a_process_that_does_not_hear_an_older_one_starts_again(live, graph, tmp_path):
    controller, recipe = graph.observe(), live.write_recipe(tmp_path)
    supervisor = graph.keep(live.node("supervisor", recipe=recipe))
    controller.until(cause="starting")
    supervisor.process.send_signal(signal.SIGSTOP)
    try:
        graph.keep(live.node("senses", recipe=recipe)).says("it has not heard supervisor")
    finally:
        supervisor.process.send_signal(signal.SIGCONT)
    graph.keep(live.node("sim_cell", recipe=recipe))
    controller.until(permit=True)


def test_a_home_that_cannot_be_written_gives_no_permit_and_no_traceback(live, graph, tmp_path):
    controller, recipe = graph.observe(), live.write_recipe(tmp_path)
    home = tmp_path / "home"
    home.touch()  # not even root can make a folder in a file
    own = ("WELD_HOME", "ROS_LOG_DIR", "ROS_HOME", "XDG_DATA_HOME")
    environment = {k: v for k, v in os.environ.items() if k not in own} | {"HOME": str(home)}
    monitor = graph.keep(live.weld_run(f"recipe:={recipe}", environment=environment))
    graph.keep(live.node("sim_cell", recipe=recipe))
    assert "set WELD_HOME" in controller.until(cause="no_storage").reason
    live.wait_for(lambda: "/defect_classifier" in controller.diagnostics, "the senses")
    assert not any(command.permit for command in controller.commands)
    home.unlink()
    controller.until(permit=True)
    assert "Traceback" not in monitor.text
