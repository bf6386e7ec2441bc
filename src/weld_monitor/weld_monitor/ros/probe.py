"""Listens to a cell for `weld doctor`, and publishes nothing."""

import contextlib
import functools
import math
import os
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy

from weld_monitor.app.claims import domain_id
from weld_monitor.app.graph import LOCAL, dds_profile, loopback_environment
from weld_monitor.core.errors import InputError
from weld_monitor.core.reception import ExpectedSensor, Heard, Overheard
from weld_monitor.ros.start import start_context

# The health check runs all day, so the codec is imported only where it is needed.
_COMMAND_TOPIC = "weld/command"
_POLL_S = 0.05
_SETTLE_S = 1.0
_DEPTH = 50
_AUDIO_INFO_S = 6.0  # a driver that does not latch it repeats it every 5 s


def _note(heard: Heard, type_name: str, data: bytes) -> None:
    from weld_monitor.messages import cdr, codec

    arrival = time.time()
    try:
        # One sample shows whether the monitor can read this driver. That of audio_common is
        # checked by its AudioInfo.
        if not heard.arrivals and not type_name.startswith("audio_common_msgs/"):
            heard.first_sample = codec.decode(type_name, data)
        header = getattr(cdr.deserialise(type_name, data), "header", None)
    except InputError as error:
        heard.fault = str(error)
        return
    heard.arrivals.append(arrival)
    heard.stamps.append(cdr.header_from(header).stamp_ns / 1e9 if header else 0.0)
    heard.largest_bytes = max(heard.largest_bytes, len(data))


class Probe:
    def __init__(self, node: Any, executor: Any) -> None:
        self._node, self._executor = node, executor
        self._audio_common: list[Heard] = []

    def heartbeat_moves(self, seconds: float) -> bool:
        """Returns as soon as it has moved."""
        from weld_msgs.msg import WeldCommand

        beats: set[int] = set()
        subscription = self._node.create_subscription(
            WeldCommand,
            _COMMAND_TOPIC,
            lambda command: beats.add(command.heartbeat),
            # Best effort, so that a slow check can never hold the supervisor up.
            QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT),
        )
        deadline = time.monotonic() + seconds
        while len(beats) < 2 and time.monotonic() < deadline:
            self._executor.spin_once(_POLL_S)
        self._node.destroy_subscription(subscription)
        return len(beats) >= 2

    def listen(self, sensors: Sequence[ExpectedSensor], seconds: float) -> list[Heard]:
        """Takes each topic as reliably as its publisher offers it, as the monitor does."""
        records = [Heard(sensor.topic) for sensor in sensors]
        # Loading the message types holds this process up, which is no silence of the sensors.
        for span_s in (_SETTLE_S, seconds):
            for heard in records:
                heard.arrivals, heard.stamps = [], []
            deadline, next_look = math.inf, 0.0
            while (now := time.monotonic()) < deadline:
                if now >= next_look:
                    next_look = now + _POLL_S
                    for sensor, heard in zip(sensors, records, strict=True):
                        self._look_for(sensor, heard)
                self._executor.spin_once(_POLL_S)
                deadline = min(deadline, time.monotonic() + span_s)
        for heard in records:
            heard.end = time.time()
        while self._audio_common:
            self._check_audio_info(self._audio_common.pop())
        return records

    def topic_types(self) -> dict[str, str]:
        return {topic: types[0] for topic, types in self._node.get_topic_names_and_types()}

    def overhear(self, topics: Collection[str], seconds: float) -> dict[str, Overheard]:
        from weld_monitor.ros.signal_probe import overhear

        return overhear(self._node, topics, seconds)

    def _check_audio_info(self, heard: Heard) -> None:
        from weld_monitor.messages import audio, cdr
        from weld_monitor.ros.audio_info import AudioInfoInlet
        from weld_monitor.samples import Header

        inlet, stream = AudioInfoInlet(self._node, heard.source), audio.CapturedAudio()
        deadline = time.monotonic() + _AUDIO_INFO_S
        while not (data := inlet.take()) and inlet.is_offered and time.monotonic() < deadline:
            time.sleep(_POLL_S)
        inlet.close()
        try:
            stream.info = cdr.deserialise(audio.AUDIO_INFO, data) if data else None
            stream.sound(Header(), b"")
        except InputError as error:
            heard.fault = str(error)

    def _look_for(self, sensor: ExpectedSensor, heard: Heard) -> None:
        from weld_monitor.messages.codec import type_names
        from weld_monitor.samples import Frame

        subscribed = bool(heard.reliable)
        others = [f"{sensor.topic}/compressed"] if sensor.sample_type is Frame else []
        for topic in [heard.source] if subscribed else [sensor.topic, *others]:
            publishers = self._node.get_publishers_info_by_topic(topic)
            if len(publishers) > len(heard.reliable):
                offers = (publisher.qos_profile.reliability for publisher in publishers)
                heard.source = topic
                heard.reliable = [offer == ReliabilityPolicy.RELIABLE for offer in offers]
                if not subscribed:
                    self._subscribe(heard, publishers[0].topic_type, type_names(sensor.sample_type))
                return

    def _subscribe(self, heard: Heard, type_name: str, readable: Sequence[str]) -> None:
        from weld_monitor.ros.wire import message_class

        if type_name not in readable:
            heard.fault = f"{heard.source} carries {type_name}; give a topic of {readable[0]}"
            return
        try:
            carried = message_class(type_name)
        except InputError as error:
            heard.fault = str(error)
            return
        if type_name.startswith("audio_common_msgs/"):
            self._audio_common.append(heard)
        policy = (
            ReliabilityPolicy.RELIABLE if all(heard.reliable) else ReliabilityPolicy.BEST_EFFORT
        )
        self._node.create_subscription(
            carried,
            heard.source,
            functools.partial(_note, heard, type_name),
            QoSProfile(depth=_DEPTH, reliability=policy),
            raw=True,
        )


@contextlib.contextmanager
def open_probe(namespace: str, network: str) -> Iterator[Probe]:
    if network == LOCAL:
        os.environ.update(loopback_environment(domain_id()))
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(dds_profile())
    with contextlib.ExitStack() as stack:
        context = start_context()
        stack.callback(context.try_shutdown)
        try:
            node = rclpy.create_node(
                f"weld_doctor_{os.getpid()}",
                context=context,
                namespace=namespace,
                enable_rosout=False,
                start_parameter_services=False,
            )
            stack.callback(node.destroy_node)
            executor = SingleThreadedExecutor(context=context)
            executor.add_node(node)
            stack.callback(executor.shutdown)
            yield Probe(node, executor)
        except NameValidationException as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"{cause} correct the namespace or the recipe's topic") from None
