"""Hears every command in a cell, whoever sends it and however."""

from collections.abc import Iterator

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import COMMAND
from weld_monitor.messages import codec
from weld_monitor.ros.wire import NotForExecutor, message_class

_TYPE = "weld_msgs/msg/WeldCommand"
_DEPTH = 64


class CommandTap:
    def __init__(self, node: Node) -> None:
        self._node = node
        # Volatile and best effort match any publisher, such as `ros2 bag play`, and bring nothing
        # that a dead one left behind.
        self._subscription = node.create_subscription(
            message_class(_TYPE),
            COMMAND.name,
            lambda _: None,
            QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT),
            callback_group=NotForExecutor(),
            raw=True,
        )

    def take(self) -> Iterator[WeldCommand]:
        """One with the fields of another release comes as a stop with no sender."""
        subscription = self._subscription
        for _ in range(_DEPTH):
            if not (taken := subscription.handle.take_message(subscription.msg_type, True)):
                return
            try:
                yield codec.decode(_TYPE, taken[0])
            except InputError:
                yield WeldCommand()

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
