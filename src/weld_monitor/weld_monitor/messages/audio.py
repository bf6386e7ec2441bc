"""Sound as weld_msgs/AudioChunk, and from ros-drivers/audio_common."""

import re
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr
from weld_monitor.samples import Header, Sound

AUDIO_CHUNK = "weld_msgs/msg/AudioChunk"
AUDIO_DATA = "audio_common_msgs/msg/AudioData"
AUDIO_DATA_STAMPED = "audio_common_msgs/msg/AudioDataStamped"
AUDIO_INFO = "audio_common_msgs/msg/AudioInfo"
MAX_RATE_HZ = 1_000_000
_USE_WAVE = "start audio_capture with format:=wave"
# GStreamer's names, which audio_capture passes on.
_SAMPLE_FORMAT = re.compile(r"([SU])(8)()|([SU])(16|24|32)(LE|BE)|(F)(32|64)(LE|BE)")


def _check(rate_hz: int, channels: int) -> None:
    if not (channels and 0 < rate_hz <= MAX_RATE_HZ):
        raise InputError(f"sound has {channels} channels at {rate_hz} Hz; check its publisher")


def sound_from_chunk(chunk: Any) -> Sound:
    _check(chunk.rate_hz, chunk.channels)
    if len(chunk.samples) % chunk.channels:
        raise InputError(
            f"{len(chunk.samples)} samples do not fill {chunk.channels} channels; "
            "check the publisher of the sound"
        )
    samples = chunk.samples.reshape(-1, chunk.channels)
    return Sound(cdr.header_from(chunk.header), chunk.rate_hz, samples)


def chunk_from_sound(sound: Sound) -> Any:
    samples = np.ascontiguousarray(sound.samples, np.float32)
    channels = samples.shape[1] if samples.ndim == 2 else 1
    return cdr.definition(AUDIO_CHUNK).cls(
        cdr.header_message(sound.header), sound.rate_hz, channels, samples.reshape(-1)
    )


def _full_scale(data: bytes, kind: str, size: int, big_endian: bool) -> np.ndarray:
    if kind == "F":
        with np.errstate(over="ignore", invalid="ignore"):
            return np.frombuffer(data, f"{'>' if big_endian else '<'}f{size}").astype(np.float32)
    # Every integer width becomes the top bytes of an int32.
    octets = np.frombuffer(data, np.uint8).reshape(-1, size)
    words = np.zeros((len(octets), 4), np.uint8)
    words[:, 4 - size :] = octets[:, ::-1] if big_endian else octets
    if kind == "U":
        words[:, 3] ^= 0x80
    return words.view("<i4").astype(np.float32) / np.float32(2**31)


class CapturedAudio:
    """One audio_common stream: bytes whose meaning comes on another topic, as AudioInfo."""

    def __init__(self) -> None:
        self.info: Any = None
        self._rest = b""  # a chunk may end within a sample

    def sound(self, header: Header, chunk: bytes) -> Sound:
        info = self.info
        if info is None:
            raise InputError(
                f"AudioData has no AudioInfo to give its rate and format; {_USE_WAVE}, "
                "and publish or record audio_info beside the audio topic"
            )
        if info.coding_format.lower() not in ("wave", "wav"):
            raise InputError(
                f"AudioData is coded as '{info.coding_format[:20]}', not as samples; {_USE_WAVE}"
            )
        _check(info.sample_rate, info.channels)
        match = _SAMPLE_FORMAT.fullmatch(info.sample_format.upper())
        if not match:
            raise InputError(
                f"the sample format '{info.sample_format[:20]}' is unknown; "
                "start audio_capture with sample_format:=S16LE"
            )
        kind, bits, order = (group for group in match.groups() if group is not None)
        size = int(bits) // 8
        data = self._rest + chunk
        whole = len(data) - len(data) % (size * info.channels)
        self._rest = data[whole:]
        samples = _full_scale(data[:whole], kind, size, order == "BE")
        return Sound(header, info.sample_rate, samples.reshape(-1, info.channels))
