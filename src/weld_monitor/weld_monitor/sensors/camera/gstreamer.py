"""Frames from a GStreamer pipeline.

OpenCV's wheels have no GStreamer, so the system's gst-launch-1.0 runs the pipeline and writes raw
frames to a pipe. That also keeps a crashing camera plug-in out of the monitor's process.
"""

import fcntl
import io
import math
import os
import re
import select
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.pixels import check_size
from weld_monitor.samples import Frame, Header

LAUNCHER = "gst-launch-1.0"
START_TIMEOUT_S = 10.0
STALL_TIMEOUT_S = 2.0
_FORMATS = {"BGR": (np.uint8, 3), "GRAY8": (np.uint8, 1), "GRAY16_LE": (np.uint16, 1)}
_SINK = "weld_monitor_sink"
_PIPE_BYTES = 1 << 20
_POLL_S = 0.1


def pipeline_frames(pipeline: str, stop: threading.Event) -> Iterator[Frame]:
    """Ends when the pipeline does, or `stop` is set. Raises InputError if it fails or stalls."""
    readable, writable = os.pipe()
    with io.FileIO(readable) as pipe:
        try:
            process = _launch(pipeline, writable)
        finally:
            os.close(writable)
        with process:
            assert process.stdout
            try:
                with suppress(EOFError):
                    yield from _Reader(pipe, process.stdout, stop).frames()
            finally:
                # An interrupt lets it release the camera; Jetson's Argus daemon needs that.
                process.send_signal(signal.SIGINT)
                pipe.close()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                process.kill()


def _launch(pipeline: str, pipe: int) -> "subprocess.Popen[bytes]":
    # Pipelines that were written for OpenCV end in an appsink.
    pipeline = re.sub(r"!\s*appsink\b[^!]*$", "", pipeline)
    caps = f"video/x-raw,format={{{','.join(_FORMATS)}}}"
    tail = f"! videoconvert ! {caps} ! fdsink name={_SINK} fd={pipe}"
    with suppress(AttributeError, OSError):  # a larger pipe is faster, where the system allows it
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    try:
        return subprocess.Popen(
            [LAUNCHER, "-v", *shlex.split(pipeline), *tail.split()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            pass_fds=[pipe],
            env={**os.environ, "LC_ALL": "C.UTF-8"},
        )
    except FileNotFoundError:
        raise InputError(f"{LAUNCHER} is missing: install gstreamer1.0-tools") from None
    except ValueError as error:
        raise InputError(f"the GStreamer pipeline is malformed ({error}): correct it") from None


class _Reader:
    """Cuts the pipe into frames, by the format that the launcher prints."""

    def __init__(self, pipe: io.FileIO, log: IO[bytes], stop: threading.Event) -> None:
        self._pipe, self._log, self._stop = pipe, log, stop
        self._unfinished_line = b""
        self._layout: tuple[int, int, str] | None = None
        self._deadline_s = time.monotonic() + START_TIMEOUT_S

    def frames(self) -> Iterator[Frame]:
        while self._layout is None:
            self._wait([self._log])
        width, height, pixel_format = self._layout
        check_size(width, height, "the pipeline's frame")
        dtype, channels = _FORMATS[pixel_format]
        row_bytes = width * channels * np.dtype(dtype).itemsize
        padded_bytes = 4 * math.ceil(row_bytes / 4)
        while True:
            rows = np.empty((height, padded_bytes), np.uint8)
            space = rows.reshape(-1).data
            while space:
                if self._pipe in self._wait([self._log, self._pipe]):
                    count = self._pipe.readinto(space)
                    if not count:
                        self._read_log_to_its_end()
                    space = space[count:]
            pixels = rows[:, :row_bytes].view(dtype)
            yield Frame(Header(), pixels.reshape(height, width, 3) if channels == 3 else pixels)
            self._deadline_s = time.monotonic() + STALL_TIMEOUT_S

    def _read_log_to_its_end(self) -> None:
        while True:
            self._wait([self._log])

    def _wait(self, files: list[Any]) -> list[Any]:
        if self._stop.is_set():
            raise EOFError
        if time.monotonic() > self._deadline_s:
            raise InputError("the GStreamer pipeline sends no frames: check the camera")
        ready = select.select(files, [], [], _POLL_S)[0]
        if self._log in ready:
            text = self._log.read(1 << 16)
            if not text and self._pipe not in ready:
                raise EOFError
            *lines, self._unfinished_line = (self._unfinished_line + text).split(b"\n")
            for line in lines:
                self._read_log_line(line.decode(errors="replace"))
        return ready

    def _read_log_line(self, line: str) -> None:
        if line.startswith(("ERROR:", "WARNING: erroneous pipeline")):
            raise InputError(f"GStreamer says '{line}': check the pipeline")
        if f"{_SINK}.GstPad:sink: caps = video" in line:
            caps = dict(re.findall(r"([\w-]+)=\(\w+\)(\w+)", line))
            layout = int(caps["width"]), int(caps["height"]), caps["format"]
            if self._layout not in (None, layout):
                raise InputError("the GStreamer pipeline changed its format: fix it with caps")
            self._layout = layout
