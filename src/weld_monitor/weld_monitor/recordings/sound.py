"""Reads sound files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.samples import Header, Sound

SUFFIXES = (".wav", ".flac", ".mp3", ".m4a", ".mp4", ".aac", ".ogg", ".opus", ".aif", ".aiff")


def read_sound(path: Path | str, chunk_s: float = 1.0) -> Iterator[Sound]:
    """A file's chunks, stamped from 0 and with its path as their frame_id."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"no file '{path}': give a WAV, FLAC, MP3 or M4A file")
    heard_s = 0.0
    for rate_hz, samples in _decode(path, chunk_s):
        yield Sound(Header(round(heard_s * 1e9), str(path)), rate_hz, samples)
        heard_s += len(samples) / rate_hz
    if not heard_s:
        raise InputError(f"'{path}' holds no sound: record it again")


def _decode(path: Path, chunk_s: float) -> Iterator[tuple[int, np.ndarray]]:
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
            chunker = av.AudioResampler("flt", frame_size=size)
            for frame in chain(container.decode(stream), [None]):
                for chunk in chunker.resample(frame):
                    yield chunk.sample_rate, chunk.to_ndarray().reshape(chunk.samples, -1)
    except av.FFmpegError as error:
        raise _unreadable(path, error.strerror) from None
    except ValueError as error:  # such as a rate that changes
        raise _unreadable(path, error) from None


def _unreadable(path: Path, cause: object) -> InputError:
    return InputError(f"cannot read '{path}' as sound ({cause}): give a WAV, FLAC, MP3 or M4A file")
