import signal
import subprocess
import sys

import pytest

pytest.importorskip("launch_ros", reason="launch_ros is not installed")


@pytest.mark.parametrize("composed", ["true", "false"])
def test_the_launch_file_stops_a_burn_through(live, graph, tmp_path, composed):
    controller = graph.observe("cell_1")
    command = "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())"
    arguments = ["sim:=true", "scenarios:=burn_through", "namespace:=cell_1"]
    arguments += [f"composed:={composed}", f"recipe:={live.write_recipe(tmp_path)}"]
    words = [sys.executable, "-c", command, "launch", "weld_bringup", "monitor.launch.py"]
    with subprocess.Popen([*words, *arguments], stdout=subprocess.PIPE, text=True) as launch:
        try:
            controller.until(cause="burn_through", latched=True)
        finally:
            launch.send_signal(signal.SIGINT)
            log = launch.communicate()[0]
    assert (launch.returncode, "Traceback" in log, "has died" in log) == (0, False, False)
