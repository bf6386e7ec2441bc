"""Hears every command in a cell, whoever sends it and however."""

from collections.abc import Iterator

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import COMMAND
from weld_monitor.messages import codec
from weld_monitor.ros.wire import subscribe_raw, take_raw

_TYPE = "weld_msgs/msg/WeldCommand"
_DEPTH = 64


class CommandTap:
    def __init__(self, node: Node) -> None:
        self._node = node
        # Volatile and best effort match any publisher, such as `ros2 bag play`, and bring nothing
        # that a dead one left behind.
        profile = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription = subscribe_raw(node, _TYPE, COMMAND.name, profile)

    def take(self) -> Iterator[WeldCommand]:
        """One with the fields of another release comes as a stop with no sender."""
        for data, _ in take_raw(self._subscription, _DEPTH):
            try:
                yield codec.decode(_TYPE, data)
            except InputError:
                yield WeldCommand()

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
