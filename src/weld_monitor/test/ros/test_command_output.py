import os
import subprocess
import sys


def test_the_middlewares_errors_stay_out_of_a_commands_json(live):
    command = [sys.executable, "-m", "weld_monitor", "status", "--json", "--timeout", "1"]
    environment = os.environ | {"FASTDDS_STATISTICS": "no_such_topic"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.stdout == ""
    assert "no_such_topic" in done.stderr
