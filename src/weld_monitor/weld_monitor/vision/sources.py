"""Where frames come from, other than a topic: files once through, or any source live."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from weld_monitor.errors import InputError
from weld_monitor.samples import Frame, Header
from weld_monitor.vision.camera_settings import CameraSettings
from weld_monitor.vision.files import IMAGE_SUFFIXES, VIDEO_SUFFIXES, read_frames

__all__ = ["IMAGE_SUFFIXES", "VIDEO_SUFFIXES", "live_frames", "read_frames"]

FOLDER_RATE_HZ = 50.0
RETRY_S = 0.5
_FRAME_ID = "camera"
_log = logging.getLogger(__name__)


def live_frames(
    settings: CameraSettings,
    stop: threading.Event,
    report: Callable[[str], object] = _log.warning,
) -> Iterator[Frame]:
    """Frames at the source's pace, stamped by the wall clock, until `stop` is set or a file ends.

    A source that fails is opened again and again. `report` hears each new reason once.
    """
    reported = ""
    while not stop.is_set():
        recorded = _is_recording(settings.source)
        try:
            for frame in _play(settings, stop) if recorded else _connect(settings, stop):
                if stop.is_set():
                    return
                reported = ""
                yield Frame(Header(time.time_ns(), _FRAME_ID), frame.pixels)
            if recorded or stop.is_set():
                return
            problem = "the camera's stream ended: check the camera"
        except (InputError, OSError) as error:
            problem = str(error)
        if problem != reported:
            report(problem)
            reported = problem
        stop.wait(RETRY_S)


def _is_recording(source: str) -> bool:
    return bool(source) and (os.path.isfile(source) or os.path.isdir(source))  # noqa: PTH112, PTH113


def _connect(settings: CameraSettings, stop: threading.Event) -> Iterator[Frame]:
    source = settings.source
    if re.match(r"rtsps?://", source, re.IGNORECASE):
        from weld_monitor.vision.video import stream_frames

        return stream_frames(source)
    if "!" in source:
        from weld_monitor.vision.gstreamer import pipeline_frames

        return pipeline_frames(source, stop)
    if Path(source).is_char_device():
        from weld_monitor.vision.video import device_frames

        return device_frames(settings)
    raise InputError(
        "camera.source is no device, file, folder, RTSP URL or GStreamer pipeline: "
        "plug the camera in, or correct it"
    )


def _play(settings: CameraSettings, stop: threading.Event) -> Iterator[Frame]:
    due_s = time.monotonic()
    period_s = 1 / (settings.rate_hz or FOLDER_RATE_HZ)
    while True:
        previous = Header()
        for frame in read_frames(settings.source):
            step_ns = frame.header.stamp_ns - previous.stamp_ns
            if not settings.rate_hz and frame.header.frame_id == previous.frame_id and step_ns > 0:
                period_s = step_ns / 1e9
            previous = frame.header
            # After a hold-up it goes on from now: a camera does not catch up in a burst.
            due_s = max(due_s + period_s, time.monotonic())
            if stop.wait(due_s - time.monotonic()):
                return
            yield frame
        if not settings.loop:
            return
