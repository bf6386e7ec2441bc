"""Encodes a few seconds of frames and sound as WebM, which browsers play."""

import io
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np

from weld_monitor.core.pixels import bgr_copy
from weld_monitor.samples import Sound

_OPUS_HZ = 48_000
_MILLISECOND = Fraction(1, 1000)
_QUICKEST_VP8 = {
    "deadline": "realtime",
    "cpu-used": "16",
    "lag-in-frames": "0",
    "threads": "1",
    "b": "600k",
}


Frames = Sequence[tuple[float, np.ndarray]]


def webm(frames: Frames, sounds: Sequence[Sound], after_frame: Callable[[], object]) -> bytes:
    """Frames come with their times in s. Both begin together, and either may be empty."""
    content = io.BytesIO()
    with av.open(content, "w", "webm") as file:
        video: Any = file.add_stream("libvpx", options=_QUICKEST_VP8) if frames else None
        audio: Any = file.add_stream("libopus", _OPUS_HZ, layout="mono") if sounds else None
        packets = [*(_pictures(video, frames, after_frame) if video else ())]
        packets += _sound(audio, sounds) if audio else ()
        file.mux(sorted(packets, key=lambda packet: packet.pts * packet.time_base))
    return content.getvalue()


def _pictures(stream: Any, frames: Frames, after_frame: Callable[[], object]) -> list[Any]:
    first_s, first = frames[0]
    stream.height, stream.width = (max(side // 2 * 2, 2) for side in first.shape[:2])
    stream.codec_context.time_base = _MILLISECOND
    packets = []
    for time_s, pixels in frames:
        sized = cv2.resize(bgr_copy(pixels), (stream.width, stream.height))
        frame = av.VideoFrame.from_ndarray(sized, "bgr24")
        frame.pts, frame.time_base = round(1000 * (time_s - first_s)), _MILLISECOND
        packets += stream.encode(frame)
        after_frame()
    return packets + stream.encode()


def _sound(stream: Any, sounds: Sequence[Sound]) -> list[Any]:
    """The first channel alone, since two in opposite phase would cancel."""
    rate_hz = sounds[-1].rate_hz
    samples = np.concatenate([each.samples[:, 0] for each in sounds if each.rate_hz == rate_hz])
    levels = np.nan_to_num(samples).clip(-1, 1).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(levels[None], "flt", "mono")
    frame.sample_rate, frame.pts, frame.time_base = rate_hz, 0, Fraction(1, rate_hz)
    return stream.encode(frame) + stream.encode()
