"""Where frames come from, other than a topic: files once through, or any source live."""

import logging
import os
import re
import threading
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from weld_monitor.core.errors import InputError
from weld_monitor.core.frozen import LOOPED
from weld_monitor.core.specs import Report
from weld_monitor.recordings.images import frame_files, read_frames
from weld_monitor.samples import Frame, Header
from weld_monitor.sensors.camera.settings import CameraSettings

FOLDER_RATE_HZ = 50.0
RETRY_S = 0.5
_FRAME_ID = "camera"
_URL_SECRETS = re.compile(r"(://)(?:\S*@)?([^\s?']*)[^\s']*")  # its user, password and query
_log = logging.getLogger(__name__)


def live_frames(
    settings: CameraSettings,
    stop: threading.Event,
    report: Report = _log.warning,
) -> Iterator[Frame]:
    """Frames at the source's pace, stamped by the wall clock, until `stop` is set or a file ends.

    A source that fails is opened again and again. `report` hears each new reason once.
    """
    reported = ""
    while not stop.is_set():
        recorded = _is_recording(settings.source)
        try:
            for frame in _play(settings, stop, report) if recorded else _connect(settings, stop):
                if stop.is_set():
                    return
                reported = ""
                frame_id = LOOPED if recorded and settings.loop else _FRAME_ID
                yield Frame(Header(time.time_ns(), frame_id), frame.pixels)
            if recorded or stop.is_set():
                return
            problem = "the camera's stream ended: check the camera"
        except (InputError, OSError) as error:
            problem = _URL_SECRETS.sub(r"\1\2", str(error))
        if problem != reported:
            report(problem)
            reported = problem
        stop.wait(RETRY_S)


def _is_recording(source: str) -> bool:
    # Unlike Path's, these do not raise on a pipeline that is longer than a file name may be.
    return os.path.isfile(source) or os.path.isdir(source)  # noqa: PTH112, PTH113


def _connect(settings: CameraSettings, stop: threading.Event) -> Iterator[Frame]:
    source = settings.source
    if re.match(r"rtsps?://", source, re.IGNORECASE):
        from weld_monitor.sensors.camera.devices import stream_frames

        return stream_frames(source)
    if "!" in source:
        from weld_monitor.sensors.camera.gstreamer import pipeline_frames

        return pipeline_frames(source, stop)
    if Path(source).is_char_device():
        from weld_monitor.sensors.camera.devices import device_frames

        return device_frames(settings)
    raise InputError(
        "camera.source is no device, file, folder, RTSP URL or GStreamer pipeline: "
        "plug the camera in, or correct it"
    )


def _play(settings: CameraSettings, stop: threading.Event, report: Report) -> Iterator[Frame]:
    due_s, previous = time.monotonic(), Header()
    period_s = 1 / (settings.rate_hz or FOLDER_RATE_HZ)
    for frame in _recorded_frames(settings, report):
        step_ns = frame.header.stamp_ns - previous.stamp_ns
        if not settings.rate_hz and frame.header.frame_id == previous.frame_id and step_ns > 0:
            period_s = step_ns / 1e9
        previous = frame.header
        # After a hold-up it goes on from now: a camera does not catch up in a burst.
        due_s = max(due_s + period_s, time.monotonic())
        if stop.wait(due_s - time.monotonic()):
            return
        yield frame


def _recorded_frames(settings: CameraSettings, report: Report) -> Iterator[Frame]:
    """A damaged file is reported and left out, like a frame that a camera loses."""
    files = deque(frame_files(settings.source))
    while files:
        file = files.popleft()
        try:
            yield from read_frames(file)
        except InputError as error:
            report(str(error))
        else:
            if settings.loop:
                files.append(file)
