"""Bounded queues into a process: from a DDS topic, or from a device's thread."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from rclpy.node import Node

from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import Flow, Topic
from weld_monitor.messages import audio, codec
from weld_monitor.ros.audio_info import AudioInfoInlet
from weld_monitor.ros.wire import DEPTHS, all_reliable, qos, subscribe_raw, take_raw

# Enough to ride out a scheduling hiccup, few enough to keep the latency bounded in overload.
_NEWEST_FRAMES = 4
_NEWEST_EVERY_S = 0.04
# A latched AudioInfo may come a little after the first sound, which waits for it this long.
_AUDIO_INFO_WAIT_S = 1.0
Drop = Callable[[Topic, Exception, int], None]
_TOO_SLOW = InputError("messages come faster than they can be handled; lower the sensor's rate")
_LOST = InputError("messages were lost on the way; give the publisher the Fast DDS profile")


def _backlog(topic: Topic) -> int:
    return _NEWEST_FRAMES if topic.flow == Flow.FRAMES else DEPTHS[topic.flow]


class TopicInlet:
    """A driver's topic is subscribed to once it appears, with the driver's type and reliability."""

    def __init__(
        self, node: Node, topic: Topic, ros_name: str, drop: Drop, keeps_newest: bool = False
    ) -> None:
        """With `keeps_newest`, older messages are skipped, and do not count as dropped."""
        self._keeps_newest, self._newest_due_s = keeps_newest, 0.0
        self._depth = 1 if keeps_newest else DEPTHS[topic.flow]
        self.topic, self._node, self._ros_name, self._drop = topic, node, ros_name, drop
        self._decoder = codec.Decoder(topic.carries)
        self._matched: tuple[str, str, bool] | None = None
        self._sequence: int | None = None
        self._info: AudioInfoInlet | None = None
        self._info_due_s = 0.0
        self._early: list[bytes] = []
        self._one_publisher = False
        self.queue: deque[bytes] = deque(maxlen=_backlog(topic))
        self.type_name = codec.type_names(topic.carries)[0]
        self.subscription: Any = None
        if not topic.foreign:
            self.subscription = self._subscribe(ros_name, self.type_name, reliable=True)

    def _subscribe(self, name: str, type_name: str, reliable: bool) -> Any:
        profile = qos(self.topic, publishing=False, reliable=reliable)
        profile.depth = self._depth
        return subscribe_raw(self._node, type_name, name, profile)

    def rest(self) -> None:
        """Unsubscribes until the next `match_publishers`."""
        self._matched = None
        self._unsubscribe()

    def match_publishers(self) -> None:
        if self.subscription is None and not self.topic.foreign:
            self.subscription = self._subscribe(self._ros_name, self.type_name, reliable=True)
        if self._info:
            self._info.match_publishers()
        names = [self._ros_name]
        if self.topic.flow == Flow.FRAMES:
            names.append(f"{self._ros_name}/compressed")
        for name in names:
            offers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(name))
            if offers:
                break
        self._one_publisher = len(offers) == 1
        if not offers or not self.topic.foreign:
            return
        wanted = (name, offers[0].topic_type, all_reliable(offers))
        if wanted != self._matched:
            self._matched = wanted
            try:
                self._resubscribe(*wanted)
            except InputError as error:
                self._drop(self.topic, error, 1)

    def _unsubscribe(self) -> None:
        if self.subscription:
            self._node.destroy_subscription(self.subscription)
        if self._info:
            self._info.close()
        self.subscription = self._info = self._sequence = None
        self.queue.clear()
        self._early.clear()

    def _resubscribe(self, name: str, type_name: str, reliable: bool) -> None:
        self._unsubscribe()
        if type_name not in (known := codec.type_names(self.topic.carries)):
            raise InputError(f"it carries {type_name}; publish {' or '.join(known)}")
        self.type_name = type_name
        self.subscription = self._subscribe(name, type_name, reliable)
        if type_name.startswith("audio_common_msgs/"):
            self._info = AudioInfoInlet(self._node, name)
            self._info_due_s = time.monotonic() + _AUDIO_INFO_WAIT_S

    def fill(self) -> None:
        """Moves what has arrived into `queue`, whose oldest messages give way."""
        if self.subscription is None:
            return
        arrived = take_raw(self.subscription, self._depth)
        if self._info and self._awaits_info(self._info):
            self._early += (data for data, _ in arrived)
            return
        if self._keeps_newest:
            if (now_s := time.monotonic()) >= self._newest_due_s:
                self._newest_due_s = now_s + _NEWEST_EVERY_S
                self.queue += (data for data, _ in arrived)
            return
        self.queue += self._early
        self._early.clear()
        waiting, taken, lost = len(self.queue), 0, 0
        for data, details in arrived:
            self.queue.append(data)
            taken += 1
            lost += self._lost_before(details.get("publication_sequence_number"))
        if lost:
            self._drop(self.topic, _TOO_SLOW if taken == self._depth else _LOST, lost)
        if excess := waiting + taken - len(self.queue):
            self._drop(self.topic, _TOO_SLOW, excess)

    def _awaits_info(self, info: AudioInfoInlet) -> bool:
        if data := info.take():
            self.decode(data, audio.AUDIO_INFO)
            self._info_due_s = 0.0
        return time.monotonic() < self._info_due_s

    def _lost_before(self, sequence: int | None) -> int:
        """Humble gives no sequence numbers, and a command is meant to replace the one before."""
        previous, self._sequence = self._sequence, sequence
        countable = self._one_publisher and self.topic.flow != Flow.STATE
        return max(sequence - previous - 1, 0) if countable and sequence and previous else 0

    def decode(self, data: bytes, type_name: str = "") -> Any:
        try:
            return self._decoder.decode(type_name or self.type_name, data)
        except Exception as error:
            self._drop(self.topic, error, 1)
            return None

    def standalone(self, sample: Any, data: bytes) -> tuple[str, bytes]:
        """The message for a bag. That of audio_common cannot be read without its AudioInfo."""
        return codec.encode(sample) if self._info else (self.type_name, data)


class SourceInlet:
    def __init__(
        self,
        topic: Topic,
        read: Callable[[threading.Event], Iterable[Any]],
        wake: Callable[[], None],
        drop: Drop,
    ) -> None:
        self.topic, self._wake, self._drop = topic, wake, drop
        self._queue: deque[Any] = deque(maxlen=_backlog(topic))
        self._offered = self._accounted = 0
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._read, args=(read,), daemon=True)
        self._thread.start()

    def _read(self, read: Callable[[threading.Event], Iterable[Any]]) -> None:
        try:
            for sample in read(self._stop):
                if self._stop.is_set():
                    return
                with self._lock:
                    self._queue.append(sample)
                    self._offered += 1
                if self.topic.flow == Flow.FRAMES:
                    self._wake()
        except Exception as error:
            self._failure = error

    def drain(self) -> list[Any]:
        with self._lock:
            samples, offered = list(self._queue), self._offered
            self._queue.clear()
        if excess := offered - self._accounted - len(samples):
            self._drop(self.topic, _TOO_SLOW, excess)
        self._accounted = offered
        if self._failure:
            failure, self._failure = self._failure, None
            if not offered:
                raise failure
            self._drop(self.topic, failure, 1)
        return samples

    def close(self) -> None:
        self._stop.set()
        self._thread.join(timeout=2.0)
