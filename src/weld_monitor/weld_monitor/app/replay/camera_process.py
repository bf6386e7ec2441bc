"""Gives the replay of one bag a second core: another process reads and judges its frames."""

import heapq
import multiprocessing
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from operator import itemgetter
from typing import Any

from weld_monitor.app.layout import Layout
from weld_monitor.app.replay.offline import Arrival, OfflineMonitor, dropped_messages
from weld_monitor.app.run_settings import RunSettings
from weld_monitor.app.streams import SensorStreams
from weld_monitor.app.wiring import stage_nodes
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.specs import Sensor
from weld_monitor.core.topics import Flow, Topic
from weld_monitor.recordings.bag import BagRecording
from weld_monitor.recordings.recording import Recording

_FRAMES_A_MESSAGE = 16
_UNSAFE_TO_FORK = ("onnxruntime", "tensorrt", "tensorrt_rtx")


class CameraProcessDied(Exception):
    """It ended before the bag did."""


def _cameras(layout: Layout, streams: SensorStreams) -> list[Sensor]:
    sensors = (layout.sensors[name] for name in streams.names)
    return [sensor for sensor in sensors if sensor.topic.flow == Flow.FRAMES]


def can_judge_frames_apart(run: RunSettings, recording: Recording, streams: SensorStreams) -> bool:
    """Not if the supervisor picks their recipe, nor from plain files, which are cut to one end."""
    layout = Layout(run.book)
    senses = [sense for camera in _cameras(layout, streams) for sense in layout.users(camera)]
    if not senses or any(sense.spec.needs_cell for sense in senses):
        return False
    if run.book.by_job or len(run.book.in_use()) > 1 or not isinstance(recording, BagRecording):
        return False
    # A new interpreter would take as long to start as a short bag takes to replay.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    return can_fork and sys.modules.keys().isdisjoint(_UNSAFE_TO_FORK)


class CameraProcess:
    """Start it before any model is opened, and then a monitor without its `nodes`."""

    def __init__(self, run: RunSettings, recording: Recording, streams: SensorStreams) -> None:
        self._run, self._recording, self._streams = run, recording, streams
        self._layout = layout = Layout(run.book)
        cameras = _cameras(layout, streams)
        self._cameras = {camera.name for camera in cameras}
        self.nodes = {
            step.node for one in cameras for sense in layout.users(one) for step in sense.steps
        }
        self.dropped = 0  # known once the bag has ended
        self._connection, far_end = multiprocessing.Pipe()
        forking = multiprocessing.get_context("fork")
        self._process = forking.Process(target=self._work, args=[far_end], daemon=True)
        self._process.start()
        far_end.close()

    def arrivals(self, monitor: OfflineMonitor) -> Iterator[Arrival]:
        """The whole bag: what the frames led to, after the other samples of the same moment."""
        heard = (topic for each in monitor.bus.components.values() for topic in each.inputs)
        topics = {topic.name: topic for topic in heard}
        with suppress(ConnectionError):  # it has said why it gave up, or has died
            self._connection.send(list(topics.values()))
        samples = self._streams.of(self._streams.names.keys() - self._cameras)
        others = ((now_s, sensor, [(sensor.topic, sample)]) for now_s, sensor, sample in samples)
        return heapq.merge(others, self._judged_frames(topics), key=itemgetter(0))

    def _judged_frames(self, topics: dict[str, Topic]) -> Iterator[Arrival]:
        while isinstance(message := self._receive(), list):
            for now_s, camera, results in message:
                items = [(topics[name], item) for name, item in results]
                yield now_s, self._layout.sensors[camera], items
        self.dropped = message

    def _receive(self) -> Any:
        try:
            message = self._connection.recv()
        except (EOFError, OSError):
            raise CameraProcessDied from None
        if isinstance(message, Exception):
            raise message
        return message

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _work(self, connection: Connection) -> None:
        """Runs in the other process. It sends lists of judged frames, then the number dropped."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which ends this
        self._connection.close()  # so that the parent's death breaks the pipe
        try:
            connection.send(self._judge_frames(connection))
        except Exception as error:
            with suppress(ConnectionError):
                connection.send(error)

    def _judge_frames(self, connection: Connection) -> int:
        bus = Bus(self._recording.start_ns)
        for name, node in stage_nodes(self._layout).items():
            if name in self.nodes:
                bus.add(name, node.build(bus, self._run))
        results: list[tuple[str, Any]] = []

        def keep(topic: str, item: Any, now_s: float) -> None:
            results.append((topic, item))

        outbox = Component(bus)
        outbox.inputs = {topic: partial(keep, topic.name) for topic in connection.recv()}
        bus.add("outbox", outbox)
        judged = []
        for now_s, camera, frame in self._streams.of(self._cameras):
            bus.publish(camera.topic, frame, now_s)
            judged.append((now_s, camera.name, results.copy()))
            results.clear()
            if len(judged) == _FRAMES_A_MESSAGE:
                connection.send(judged)
                judged = []
        connection.send(judged)
        return dropped_messages(self._recording, bus)
