#!/usr/bin/env python3
"""A cell controller's side of Weld Monitor. Put your robot's calls in `weld` and `stop`."""

import argparse
import contextlib
import math
import time

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rclpy.utilities import remove_ros_args
from weld_msgs.msg import Trims, WeldCommand

HEARTBEAT_TIMEOUT_S = 0.25
TWO_SENDERS_HOLD_S = 2.0
OLDEST_COMMAND_S = 10.0


class Controller(Node):
    def __init__(self, follow_rehearsal: bool = False) -> None:
        super().__init__("example_controller")
        self._command: WeldCommand | None = None
        self._follow_rehearsal = follow_rehearsal
        self._heard_s = self._beat_s = self._two_senders_s = -math.inf
        self._ignored_s, self._why_ignored = -math.inf, ""
        self._state = ""
        latest = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(WeldCommand, "weld/command", self._on_command, latest)
        # The steady clock, because a watchdog on ROS time stops when that time does.
        self.create_timer(0.02, self._obey, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _on_command(self, command: WeldCommand) -> None:
        now_s, last = time.monotonic(), self._command
        if why := self._reason_to_ignore(command):
            self._ignored_s, self._why_ignored = now_s, why
            if last and command.sender != last.sender:
                self._note_other_sender(now_s)
            return
        if last:
            beats = (command.heartbeat - last.heartbeat) % 2**32
            if command.sender != last.sender or beats >= 2**31:
                self._note_other_sender(now_s)
            elif beats:
                self._beat_s = now_s
        self._command, self._heard_s = command, now_s
        self._obey()

    def _reason_to_ignore(self, command: WeldCommand) -> str:
        if command.rehearsal and not self._follow_rehearsal:
            return "the monitor is rehearsing; to follow it, start with --follow-rehearsal"
        stamp_s = Time.from_msg(command.header.stamp).nanoseconds / 1e9
        if stamp_s and time.time() - stamp_s > OLDEST_COMMAND_S:
            return "the commands are old: stop the recording, or set both machines' clocks"
        return ""

    def _note_other_sender(self, now_s: float) -> None:
        # After a silence, it is the monitor's successor.
        if now_s - self._heard_s <= HEARTBEAT_TIMEOUT_S:
            self._two_senders_s = now_s

    def _obey(self) -> None:
        now_s = time.monotonic()
        if now_s - self._two_senders_s <= TWO_SENDERS_HOLD_S:
            self.stop("commands come from two senders")
        elif self._command is None or now_s - self._beat_s > HEARTBEAT_TIMEOUT_S:
            is_ignoring = now_s - self._ignored_s <= HEARTBEAT_TIMEOUT_S
            self.stop(self._why_ignored if is_ignoring else "the monitor's heartbeat stands still")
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--follow-rehearsal", action="store_true", help="obey sim:=true and bag:=, with no real arc"
    )
    options = parser.parse_args(remove_ros_args()[1:])
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Controller(options.follow_rehearsal))
