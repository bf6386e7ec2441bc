"""Publishes the reference load, rendered beforehand, and notes when each command comes back."""

import struct
import time
from collections import Counter

import numpy as np
import rclpy

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe import Recipe
from weld_monitor.core.topics import COMMAND
from weld_monitor.messages import cdr, codec
from weld_monitor.ros.wire import message_class
from weld_monitor.samples import Frame
from weld_monitor.sim.cell import SimulatedCell
from weld_monitor.sim.process import WeldProcess

WELD_S = 6.0
COMMAND_TYPE, DIAGNOSTICS_TYPE = "weld_msgs/msg/WeldCommand", "diagnostic_msgs/msg/DiagnosticArray"
STAMP = struct.Struct("<iI")


def simulated_cell(scenario):
    """With its run-out, the weld fills one lap. Any more would be sent in a burst."""
    run_out_s = WeldProcess(scenario, 4242, WELD_S).end_s - WELD_S
    return SimulatedCell(WeldProcess(scenario, 4242, WELD_S - run_out_s), 4242, full_size=True)


def encoded(at_s, sample):
    return at_s, type(sample), bytes(codec.encode(sample)[1])


def render(scenario):
    return [encoded(*each) for each in simulated_cell(scenario).open_loop()]


class Load:
    """A driver with the shipped Fast DDS profile and reliable QoS, for either stack.

    A message goes to the usual sensor of its kind, or to the topic of one of the `cameras`.
    """

    def __init__(self, cameras=()):
        self._node = node = rclpy.create_node("load")
        sensors = Layout.of(Recipe()).every_sensor
        routes = {each.topic.carries: (each.topic.carries, each.topic.name) for each in sensors}
        routes |= {topic: (Frame, topic) for topic in cameras}
        self._publishers = {
            route: node.create_publisher(message_class(codec.type_names(kind)[0]), topic, 10)
            for route, (kind, topic) in routes.items()
        }
        self._frame_routes = {Frame, *cameras}
        self.frames_ns = []
        self._commands, self._diagnostics = (
            node.create_subscription(message_class(type_name), name, lambda _: None, 1000, raw=True)
            for type_name, name in (
                (COMMAND_TYPE, COMMAND.name),
                (DIAGNOSTICS_TYPE, "/diagnostics"),
            )
        )
        self.sent = Counter()
        self.latency_ms = {}  # by the frame's stamp
        self.first_permit_ns = None
        self.stops = set()
        self.facts = {}
        self.commands = None  # a list, to keep them

    def listeners(self):
        return sum(publisher.get_subscription_count() for publisher in self._publishers.values())

    def play(self, messages, seconds, speed=1.0, until=lambda: False):
        """Loops the weld. `speed` scales the rate of every sensor alike."""
        start_s, collect_s = time.monotonic(), 0.0
        for lap in range(10**9):
            for at_s, kind, data in messages:
                due_s = (lap * WELD_S + at_s) / speed
                if due_s >= seconds or until():
                    return
                if (wait_s := start_s + due_s - time.monotonic()) > 0:
                    time.sleep(wait_s)
                stamp = STAMP.pack(*divmod(stamp_ns := time.time_ns(), 10**9))
                if kind in self._frame_routes:
                    self.frames_ns.append(stamp_ns)
                self._publishers[kind].publish(b"".join((data[:4], stamp, memoryview(data)[12:])))
                self.sent[kind] += 1
                if kind is Frame and due_s >= collect_s:
                    collect_s = due_s + 0.1
                    self.collect()

    def collect(self):
        """Goes by the time at which DDS received a command, so it may be collected later."""
        for data, details in _taken(self._commands):
            command, received_ns = codec.decode(COMMAND_TYPE, data), details["received_timestamp"]
            if self.commands is not None:
                self.commands.append(command)
            if stamp_ns := command.frame.stamp_ns:
                self.latency_ms.setdefault(stamp_ns, (received_ns - stamp_ns) / 1e6)
            if command.permit and self.first_permit_ns is None:
                self.first_permit_ns = received_ns
            if command.latched:
                self.stops.add(command.cause)
        for data, _ in _taken(self._diagnostics):
            for status in cdr.deserialise(DIAGNOSTICS_TYPE, data).status:
                self.facts[status.name] = {pair.key: pair.value for pair in status.values}

    def take_latency_ms(self):
        """For each frame since the last call, until the command for it or for a later frame."""
        stamps_ns = np.array(sorted(self.latency_ms))
        own_ms = np.array([self.latency_ms[stamp] for stamp in stamps_ns])
        frames_ns = np.array(self.frames_ns)
        answered = frames_ns <= stamps_ns[-1]
        answer = np.searchsorted(stamps_ns, frames_ns[answered])
        self.frames_ns = frames_ns[~answered].tolist()
        self.latency_ms.clear()
        return own_ms[answer] + (stamps_ns[answer] - frames_ns[answered]) / 1e6

    def dropped(self):
        facts = (pair for node in self.facts.values() for pair in node.items())
        return sum(int(value) for key, value in facts if "dropped" in key)

    def close(self):
        self._node.destroy_node()


def _taken(subscription):
    while taken := subscription.handle.take_message(subscription.msg_type, True):
        yield taken
