"""Listens to topics of any type for `weld doctor`, as the node cell_signals does."""

import time
from collections.abc import Collection

from rclpy.node import Node

from weld_monitor.core.reception import Overheard
from weld_monitor.core.topics import AnyMessage, signal_topic
from weld_monitor.ros.signal_inlet import SignalInlet

_POLL_S = 0.05
_MESSAGES_KEPT = 500


def overhear(node: Node, topics: Collection[str], seconds: float) -> dict[str, Overheard]:
    heard = {topic: Overheard() for topic in topics}
    inlets = [SignalInlet(node, signal_topic(topic), topic, lambda *_: None) for topic in topics]
    deadline = time.monotonic() + seconds
    while inlets and time.monotonic() < deadline:
        time.sleep(_POLL_S)
        for inlet, own in zip(inlets, heard.values(), strict=True):
            inlet.match_publishers()
            inlet.fill()
            while inlet.queue:
                item = inlet.decode(inlet.queue.popleft())
                if isinstance(item, AnyMessage):
                    own.count += 1
                    own.messages[_MESSAGES_KEPT:] = [item.fields]
                elif item:
                    own.fault, own.blank = item.fault, item.blank
    for inlet in inlets:
        if inlet.subscription:
            node.destroy_subscription(inlet.subscription)
    return heard
