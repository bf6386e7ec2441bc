"""Reads sound files."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from weld_monitor.core.errors import InputError
from weld_monitor.samples import Header, Sound

SUFFIXES = (".wav", ".flac", ".mp3", ".m4a", ".mp4", ".aac", ".ogg", ".opus", ".aif", ".aiff")
_FFMPEG_SUFFIXES = (".m4a", ".mp4", ".aac", ".mp3")


def read_sound(path: Path | str, chunk_s: float = 1.0) -> Iterator[Sound]:
    """A file's chunks, stamped from 0 and with its path as their frame_id."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"no file '{path}': give a WAV, FLAC, MP3 or M4A file")
    decode = _decode_ffmpeg if path.suffix.lower() in _FFMPEG_SUFFIXES else _decode_sndfile
    heard_s = 0.0
    for rate_hz, samples in decode(path, chunk_s):
        yield Sound(Header(round(heard_s * 1e9), str(path)), rate_hz, samples)
        heard_s += len(samples) / rate_hz
    if not heard_s:
        raise InputError(f"'{path}' holds no sound: record it again")


def timed_sound(path: Path, topic: str | None = None) -> Iterator[tuple[float, Sound]]:
    """(seconds from the start, chunk) of a sound file or a bag."""
    if path.suffix.lower() in SUFFIXES:
        yield from ((sound.header.stamp_ns / 1e9, sound) for sound in read_sound(path))
        return
    from weld_monitor.bags.reader import is_bag
    from weld_monitor.bags.samples import read_samples

    if not is_bag(path):
        raise InputError(f"no sound file or bag at '{path}': give {', '.join(SUFFIXES)} or a bag")
    samples = read_samples(path, (Sound,), {Sound: topic} if topic else None)
    first = next(samples, None)
    if first is None:
        cause = next(iter(samples.reasons.values()), "record the microphone's topic too")
        raise InputError(f"the bag '{path}' holds no usable sound: {cause}")
    yield from chain([first], samples)


def _unreadable(path: Path, cause: object) -> InputError:
    return InputError(f"cannot read '{path}' as sound ({cause}): give a WAV, FLAC, MP3 or M4A file")


def _decode_sndfile(path: Path, chunk_s: float) -> Iterator[tuple[int, np.ndarray]]:
    try:
        with soundfile.SoundFile(path) as file:
            size = max(round(file.samplerate * chunk_s), 1)
            while len(samples := file.read(size, "float32", always_2d=True)):
                yield file.samplerate, samples
    except soundfile.LibsndfileError as error:
        raise _unreadable(path, error.error_string) from None


def _decode_ffmpeg(path: Path, chunk_s: float) -> Iterator[tuple[int, np.ndarray]]:
    import av

    try:
        # FFmpeg would take a relative name with a colon for an address, and follow playlists.
        formats = {"format_whitelist": "mov,mp3,aac,wav"}
        with av.open(str(path.absolute()), "r", container_options=formats) as container:
            if not container.streams.audio:
                raise _unreadable(path, "it has no audio track")
            stream = container.streams.audio[0]
            planar = av.AudioResampler("fltp", frame_size=round(stream.rate * chunk_s))
            for frame in chain(container.decode(stream), [None]):
                for chunk in planar.resample(frame):
                    yield chunk.sample_rate, chunk.to_ndarray().T
    except av.FFmpegError as error:
        raise _unreadable(path, error.strerror) from None
