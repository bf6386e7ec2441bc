"""Reads sound files."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.track import check_length
from weld_monitor.samples import Header, Sound

if TYPE_CHECKING:
    import av

SUFFIXES = (".wav", ".flac", ".mp3", ".m4a", ".mp4", ".aac", ".ogg", ".opus", ".aif", ".aiff")
# Containers round their stamps. Smaller gaps count once they add up to this.
_STAMP_SLACK_S = 0.02


def read_sound(path: Path | str, chunk_s: float = 1.0) -> Iterator[Sound]:
    """A file's chunks, stamped from 0 and with its path as their frame_id.

    Where the recorder lost sound, the stamps leap by as much, as those of a live microphone would.
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"no file '{path}': give a WAV, FLAC, MP3 or M4A file")
    heard_s = 0.0
    for lost_s, rate_hz, samples in _decode(path, chunk_s):
        check_length(path, heard_s + lost_s)
        yield Sound(Header(round((heard_s + lost_s) * 1e9), str(path)), rate_hz, samples)
        heard_s += len(samples) / rate_hz
    if not heard_s:
        raise InputError(f"'{path}' holds no sound: record it again")


def _decode(path: Path, chunk_s: float) -> Iterator[tuple[float, int, np.ndarray]]:
    """For each chunk: all the time that was lost before it, its rate and its samples."""
    # FFmpeg takes a while to load, and most runs never need it.
    import av

    from weld_monitor.recordings.media import open_media

    try:
        with open_media(path) as container:
            if not container.streams.audio:
                raise _unreadable(path, "it has no audio track")
            stream = container.streams.audio[0]
            if stream.codec_context is None:
                raise _unreadable(path, "its coding is unknown")
            size = max(round((stream.rate or 0) * chunk_s), 1)
            for lost_s, frames in groupby(container.decode(stream), _LostTime().before):
                chunker = av.AudioResampler("flt", frame_size=size)
                for frame in chain(frames, [None]):
                    for chunk in chunker.resample(frame):
                        samples = chunk.to_ndarray().reshape(chunk.samples, -1)
                        yield lost_s, chunk.sample_rate, samples
    except av.FFmpegError as error:
        raise _unreadable(path, error.strerror) from None
    except ValueError as error:  # such as a rate that changes
        raise _unreadable(path, error) from None


class _LostTime:
    """Adds up the gaps between a track's frames, which only their time stamps show."""

    def __init__(self) -> None:
        self._due_s: float | None = None
        self._lost_s = 0.0

    def before(self, frame: "av.AudioFrame") -> float:
        if frame.time is not None:
            if self._due_s is None:
                self._due_s = frame.time
            elif frame.time > self._due_s + _STAMP_SLACK_S:
                self._lost_s += frame.time - self._due_s
                self._due_s = frame.time
        if self._due_s is not None:
            self._due_s += frame.samples / frame.sample_rate
        return self._lost_s


def _unreadable(path: Path, cause: object) -> InputError:
    return InputError(f"cannot read '{path}' as sound ({cause}): give a WAV, FLAC, MP3 or M4A file")
