import signal
import sys

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not installed")


@pytest.fixture
def launch(live, graph, tmp_path):
    def start(*arguments):
        ros2 = [sys.executable, "-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())"]
        file = live.ROOT / "src" / "weld_bringup" / "launch" / "monitor.launch.py"
        recipe = f"recipe:={live.write_recipe(tmp_path)}"
        return graph.keep(live.Program([*ros2, "launch", file, recipe, *arguments]))

    return start


@pytest.mark.parametrize("composed", ["true", "false"])
def test_the_launch_file_stops_a_burn_through(graph, launch, composed):
    controller = graph.observe("cell_1")
    arguments = ["sim:=true", "scenarios:=burn_through", "namespace:=cell_1"]
    run = launch(*arguments, f"composed:={composed}")
    controller.until(cause="burn_through", latched=True)
    run.process.send_signal(signal.SIGINT)
    assert (run.exit_code(), "Traceback" in run.text, "has died" in run.text) == (0, False, False)


def test_a_second_launch_is_refused_and_the_nodes_end_with_a_killed_one(graph, launch):
    controller, first = graph.observe(), launch()
    controller.until(cause="starting")
    second = launch()
    assert (second.exit_code(), second.text.count("already runs")) == (1, 1)
    first.process.kill()
    assert first.exit_code() == -signal.SIGKILL


def test_bad_input_to_a_node_fails_the_launch(launch):
    run = launch("recipe:=no-such-recipe")
    assert (run.exit_code(), "Traceback" in run.text) == (1, False)
