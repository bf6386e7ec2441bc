"""Checks that ROS and the monitor's messages are there, without importing them."""

import importlib.util
import os

from weld_monitor.app.graph import LOCAL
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


def check_network(network: str) -> Diagnosis:
    """Humble cannot look for the danger, since merely hearing such a machine is what harms it."""
    if network == LOCAL:
        return Diagnosis("network", "ok", "ROS traffic stays on this machine")
    if os.environ.get("ROS_DISTRO") != "humble":
        detail = "open to the subnet; keep Humble machines off this domain, or they may crash"
        return Diagnosis("network", "ok", detail)
    detail = "open to the subnet, where a Jazzy or later machine on this domain can crash Humble"
    remedy = (
        "give the cell a ROS_DOMAIN_ID other than 0 that only Humble machines use, "
        "or stay with network:=local"
    )
    return Diagnosis("network", "warning", detail, remedy)
