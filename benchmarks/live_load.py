"""Publishes the reference load, rendered beforehand, and notes when each command comes back."""

import struct
import time
from collections import Counter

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


def render(scenario):
    """With its run-out, the weld fills one lap. Any more would be sent in a burst."""
    run_out_s = WeldProcess(scenario, 4242, WELD_S).end_s - WELD_S
    cell = SimulatedCell(WeldProcess(scenario, 4242, WELD_S - run_out_s), 4242, full_size=True)
    return [
        (at_s, type(sample), bytes(codec.encode(sample)[1])) for at_s, sample in cell.open_loop()
    ]


class Load:
    """A driver with the shipped Fast DDS profile and reliable QoS, for either stack."""

    def __init__(self):
        self._node = node = rclpy.create_node("load")
        topics = {each.topic.carries: each.topic for each in Layout.of(Recipe()).every_sensor}
        self._publishers = {
            kind: node.create_publisher(message_class(codec.type_names(kind)[0]), topic.name, 10)
            for kind, topic in topics.items()
        }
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
                time.sleep(max(start_s + due_s - time.monotonic(), 0))
                stamp = STAMP.pack(*divmod(time.time_ns(), 10**9))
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

    def close(self):
        self._node.destroy_node()


def _taken(subscription):
    while taken := subscription.handle.take_message(subscription.msg_type, True):
        yield taken
