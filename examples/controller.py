#!/usr/bin/env python3
"""A cell controller's side of Weld Monitor. Put your robot's calls in `weld` and `stop`."""

import contextlib
import math
import time

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from weld_msgs.msg import Trims, WeldCommand

HEARTBEAT_TIMEOUT_S = 0.25


class Controller(Node):
    def __init__(self) -> None:
        super().__init__("example_controller")
        self._command: WeldCommand | None = None
        self._beat_s = -math.inf
        self._state = ""
        latest = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(WeldCommand, "weld/command", self._on_command, latest)
        # The steady clock, because a watchdog on ROS time stops when that time does.
        self.create_timer(0.02, self._obey, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _on_command(self, command: WeldCommand) -> None:
        if self._command and command.heartbeat != self._command.heartbeat:
            self._beat_s = time.monotonic()
        self._command = command
        self._obey()

    def _obey(self) -> None:
        if self._command is None or time.monotonic() - self._beat_s > HEARTBEAT_TIMEOUT_S:
            self.stop("the monitor's heartbeat stands still")
        elif not self._command.permit:
            self.stop(self._command.reason)
        else:
            self.weld(self._command.trims)

    def weld(self, trims: Trims) -> None:
        """Welding may start or go on, with `trims` added to the programmed values."""
        self._say("WELD")

    def stop(self, reason: str) -> None:
        """Put the arc out. Do not let a returning permit restart a weld that was broken off."""
        self._say(f"STOP {reason}")

    def _say(self, state: str) -> None:
        if state != self._state:
            self._state = state
            print(state, flush=True)


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Controller())
