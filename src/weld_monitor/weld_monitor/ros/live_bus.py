"""The bus of a live process: local delivery first, and DDS for whoever else listens."""

import math
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from rclpy.duration import Duration
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from std_srvs.srv import Trigger
from weld_msgs.srv import Acknowledge

from weld_monitor.core.bus import PERIOD_S, Answer, Bus, Caller, Component
from weld_monitor.core.topics import COMMAND, AnyMessage, Flow, Message, Topic
from weld_monitor.messages import cdr, codec
from weld_monitor.ros.diagnostics import Diagnostics
from weld_monitor.ros.inlets import SourceInlet, TopicInlet
from weld_monitor.ros.rivals import Rivals
from weld_monitor.ros.service_client import ServiceClient
from weld_monitor.ros.signal_inlet import SignalInlet
from weld_monitor.ros.wire import NotForExecutor, message_class, qos
from weld_monitor.samples import Header

_SEARCH_S = 0.1
_SEARCHES_A_CHECK = 10
_FAREWELL_S = 0.3
# Topics take turns, so that a frame waits only briefly and, in overload, none starves another.
_SHORT_TURN_S, _LONG_TURN_S = 0.002, 0.008


def _has_frames(inlet: TopicInlet) -> bool:
    return inlet.topic.flow == Flow.FRAMES


class LiveBus(Bus):
    """One thread handles all samples. Services come from the executor's thread, under a lock."""

    survives = Exception

    def __init__(self, node: Node) -> None:
        super().__init__()
        self.sender = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(3)}"
        self._rivals: Rivals | None = None
        self._node = node
        self._nodes: dict[str, Node] = {}
        self._lock = threading.Lock()
        self._closed = False
        self._publishers: dict[str, Any] = {}
        self._clients: dict[str, ServiceClient] = {}
        self._inlets: list[TopicInlet] = []
        self._frames_first: list[TopicInlet] = []
        self._sources: list[SourceInlet] = []
        self._urgent: list[TopicInlet] = []
        self._wake = self._node.create_guard_condition(
            lambda: None, callback_group=NotForExecutor()
        )
        self._diagnostics = Diagnostics(self._node, self.components)
        self._searches, self._search_s = 0, 0.0
        self._passed_s = -math.inf

    def place(self, name: str, component: Component, node: Node) -> None:
        self.add(name, component)
        self._nodes[name] = node

    def connect(self) -> None:
        """Call once all components are added. What is made in this process never crosses DDS."""
        for name, component in self.components.items():
            node = self._nodes[name]
            for topic in (*component.outputs, *component.sources):
                self._advertise(node, topic)
            if COMMAND in component.outputs:
                self._rivals = Rivals(node, self.sender, self.rehearsal)
            for service, answer in component.services.items():
                node.create_service(Trigger, service, partial(self._serve, answer))
            for service, reply in component.services_with_caller.items():
                node.create_service(Acknowledge, service, partial(self._serve_caller, reply))
            for service in component.calls:
                self._clients[service] = ServiceClient(node, service)
            for topic, read in component.sources.items():
                self._sources.append(SourceInlet(topic, read, self._wake.trigger, self._drop))
        outputs = (t for c in self.components.values() for t in (*c.outputs, *c.sources))
        subscribed = {topic.name for topic in outputs if not topic.shared}
        for name, component in self.components.items():
            for topic in component.inputs:
                if topic.name not in subscribed:
                    subscribed.add(topic.name)
                    kind = SignalInlet if topic.carries is AnyMessage else TopicInlet
                    node, ros_name = self._nodes[name], self.ros_name(topic)
                    listeners = self.listeners[topic.name]
                    keeps_newest = all(topic in each.needs_only_newest for each, _ in listeners)
                    self._inlets.append(kind(node, topic, ros_name, self._drop, keeps_newest))
        # The cell's state is the context of all else, and frames are what the command waits for.
        self._inlets.sort(
            key=lambda inlet: (inlet.topic != self.cell_topic, not _has_frames(inlet))
        )
        self._frames_first = sorted(self._inlets, key=_has_frames, reverse=True)
        urgent = {topic for component in self.components.values() for topic in component.urgent}
        self._urgent = [inlet for inlet in self._inlets if inlet.topic in urgent]
        self._load_message_types()

    def _load_message_types(self) -> None:
        """That takes tens of milliseconds, which the first weld would otherwise have to wait."""
        for component in self.components.values():
            for topic in (*component.inputs, *component.outputs):
                if topic.carries not in (AnyMessage, Message):
                    cdr.definition(codec.type_names(topic.carries)[0])

    def ros_name(self, topic: Topic) -> str:
        """A rehearsal's sensors stay in its namespace, even if the recipe's topic is absolute."""
        if self.rehearsal and topic.foreign and topic.name.startswith("/"):
            return f"rehearsal{topic.name}"
        return topic.name

    def _advertise(self, node: Node, topic: Topic) -> None:
        type_name = topic.ros_type or codec.type_names(topic.carries)[0]
        profile = qos(topic, publishing=True)
        self._publishers[topic.name] = node.create_publisher(
            message_class(type_name), self.ros_name(topic), profile, callback_group=NotForExecutor()
        )

    def _serve(self, answer: Callable[[float], Answer], _: Any, response: Any) -> Any:
        with self._lock:
            if not self._closed:
                response.success, response.message = answer(time.monotonic())
        return response

    def _serve_caller(
        self, answer: Callable[[Caller, float], Answer], request: Any, response: Any
    ) -> Any:
        return self._serve(partial(answer, Caller(request.link, request.by)), request, response)

    def _drop(self, topic: Topic, error: Exception, count: int) -> None:
        self.listeners[topic.name][0][0].drop(topic, error, count)

    def header(self, now_s: float) -> Header:
        return Header(time.time_ns())

    def is_watched(self, topic: Topic) -> bool:
        return bool(self._publishers[topic.name].get_subscription_count())

    def is_published(self, topic: Topic) -> bool:
        name = self._node.resolve_topic_name(self.ros_name(topic))
        return bool(self._node.count_publishers(name))

    def call(self, service: str, caller: Caller | None = None) -> Future[Answer]:
        return self._clients[service].call(caller)

    def is_served(self, service: str) -> bool:
        return self._clients[service].is_ready()

    def rival(self, now_s: float) -> str:
        return self._rivals.current(now_s) if self._rivals else ""

    def publish(self, topic: Topic, item: Any, now_s: float) -> None:
        sent = topic.flow == Flow.STATE or topic.has_backlog or self.is_watched(topic)
        tap = self.tap if topic in self.recorded else None
        if sent or tap:
            if isinstance(item, Message):
                type_name, data = topic.ros_type, codec.encode_fields(topic.ros_type, item)
            else:
                type_name, data = codec.encode(item)
            if sent:
                self._publishers[topic.name].publish(bytes(data))
            if tap:
                tap(topic.name, type_name, data, now_s)
        self.deliver(topic, item, now_s)

    def is_finished(self) -> bool:
        return any(component.finished for component in self.components.values())

    def spin(self, should_stop: Callable[[], bool]) -> None:
        period_s = min(component.period_s for component in self.components.values())
        handle = self._node.context.handle
        wait_set = rclpy_implementation.WaitSet(len(self._urgent), 1, 0, 0, 0, 0, handle)
        while not (should_stop() or self.is_finished()):
            started_s = time.monotonic()
            with self._lock:
                self._pass()
            if any(inlet.queue for inlet in self._inlets):
                time.sleep(0)  # lets a waiting service take the lock
                continue
            wait_set.clear_entities()
            wait_set.add_guard_condition(self._wake.handle)
            for inlet in self._urgent:
                if inlet.subscription:
                    wait_set.add_subscription(inlet.subscription.handle)
            wait_set.wait(max(round((started_s + period_s - time.monotonic()) * 1e9), 0))

    def _pass(self) -> None:
        started_s = time.monotonic()
        for source in self._sources:
            for sample in source.drain():
                self.publish(source.topic, sample, time.monotonic())
        # A frame was exposed some time before it came, so the last pass's cell state suits it.
        is_caught_up = started_s - self._passed_s < PERIOD_S
        turn_s = _SHORT_TURN_S if is_caught_up else _LONG_TURN_S
        frames_s = time.monotonic() - started_s
        for inlet in self._frames_first if is_caught_up else self._inlets:
            if _has_frames(inlet):
                frames_s += self._take_turn(inlet, _LONG_TURN_S)
            else:
                self._take_turn(inlet, max(frames_s, turn_s))
        now_s = time.monotonic()
        self._passed_s = started_s
        self.tick(now_s)
        if now_s >= self._search_s:
            self._search_s = now_s + _SEARCH_S
            self._search_for_publishers(now_s)

    def _take_turn(self, inlet: TopicInlet, allowed_s: float) -> float:
        """Handles what has arrived until the time is up, and returns how long that took."""
        inlet.fill()
        if not inlet.queue:
            return 0.0
        tap = self.tap if inlet.topic in self.recorded else None
        now_s = started_s = time.monotonic()
        while inlet.queue and now_s - started_s < allowed_s:
            data = inlet.queue.popleft()
            if (sample := inlet.decode(data)) is not None:
                self.deliver(inlet.topic, sample, now_s)
                if tap:
                    tap(inlet.topic.name, *inlet.standalone(sample, data), now_s)
            now_s = time.monotonic()
        return now_s - started_s

    def _search_for_publishers(self, now_s: float) -> None:
        thorough = self._searches % _SEARCHES_A_CHECK == 0
        self._searches += 1
        for inlet in self._inlets:
            if not any(c.wants(inlet.topic, now_s) for c, _ in self.listeners[inlet.topic.name]):
                inlet.rest()
            elif thorough or inlet.subscription is None:
                inlet.match_publishers()
        if thorough:
            self._diagnostics.publish(self.header(now_s), now_s)

    def close(self, now_s: float) -> None:
        for source in self._sources:
            source.close()
        with self._lock:
            self._closed = True
            super().close(now_s)
        deadline_s = time.monotonic() + _FAREWELL_S
        for publisher in self._publishers.values():
            left_s = max(deadline_s - time.monotonic(), 0.001)
            publisher.wait_for_all_acked(Duration(nanoseconds=round(left_s * 1e9)))
