"""The installed command, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
WITHOUT_ROS = """
import sys
sys.modules.update(dict.fromkeys(["rclpy", "weld_msgs", "torch", "sklearn"]))
from weld_monitor.cli import main
assert "site" in main.__file__
sys.exit(main.main())
"""


def test_a_wheel_simulates_replays_classifies_and_demonstrates_without_ros(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    shutil.copytree(ROOT / "src", source / "src", symlinks=True)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), site, "zip")
    shutil.rmtree(source)
    for folder in ("console/static", "console/templates"):
        wanted = (ROOT / "src/weld_monitor/weld_monitor" / folder).iterdir()
        assert all((site / "weld_monitor" / folder / file.name).is_file() for file in wanted)

    def weld(*words):
        command = [sys.executable, "-c", WITHOUT_ROS, *words, "--json"]
        environment = {**os.environ, "PYTHONPATH": str(site), "AMENT_PREFIX_PATH": ""}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    weld("simulate", "burn_through", "-o", "bag", "--seconds", "4")
    assert weld("replay", "bag", "--recipe", "sim")[0]["result"] == "not_ok"
    cv2.imwrite(str(tmp_path / "black.png"), np.zeros((700, 1280), np.uint8))
    assert weld("classify", "black.png")[0]["label"] == "unknown"
    good, trimmed, stopped = weld("demo")
    assert (good["result"], good["trimmed"], trimmed["trimmed"]) == ("ok", False, True)
    assert stopped["reason"].startswith("burn_through")
    assert Path(stopped["report"]).is_file()


def test_no_ros_package_holds_a_link():
    assert not [path for path in (ROOT / "src").rglob("*") if path.is_symlink()]


@pytest.mark.parametrize(
    "words",
    [
        ("weld_monitor", "replay"),
        ("weld_monitor.ros.main", "supervisor"),
        ("weld_monitor.cli.console_node", "console"),
    ],
)
def test_without_its_libraries_it_names_the_remedy_in_one_line(words):
    command = [sys.executable, "-S", "-m", *words]  # -S hides every installed library
    environment = {"PYTHONPATH": str(ROOT / "src" / "weld_monitor")}
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "No module named" in done.stderr and "make setup" in done.stderr
