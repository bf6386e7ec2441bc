"""Checks that ROS and the monitor's messages are there, without importing them."""

import importlib.util
import os

from weld_monitor.doctor.diagnosis import Diagnosis


def check_ros() -> Diagnosis:
    if importlib.util.find_spec("rclpy") is None:
        remedy = "install ROS 2 Humble or Jazzy, source its setup.bash and run 'make setup'"
        return Diagnosis("ros", "fail", "rclpy is not installed", remedy)
    if importlib.util.find_spec("weld_msgs") is None:
        remedy = "run 'make setup', then '. scripts/env.sh' in this shell"
        return Diagnosis("ros", "fail", "weld_msgs is not built or not sourced", remedy)
    distribution = os.environ.get("ROS_DISTRO", "ROS 2")
    return Diagnosis("ros", "ok", f"{distribution}, domain {os.environ.get('ROS_DOMAIN_ID') or 0}")
