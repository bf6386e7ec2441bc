"""Sound from files and microphones."""

import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import soundfile

from weld_monitor.errors import InputError
from weld_monitor.samples import Header, Sound
from weld_monitor.sound.settings import SoundSettings

SUFFIXES = (".wav", ".flac", ".mp3", ".m4a", ".mp4", ".aac", ".ogg", ".opus", ".aif", ".aiff")
MICROPHONE = "mic"
_FFMPEG_SUFFIXES = (".m4a", ".mp4", ".aac", ".mp3")
_LIVE_CHUNK_S = 0.05
_RETRY_S = 1.0
_log = logging.getLogger(__name__)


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


def is_microphone(source: str) -> bool:
    return source.partition(":")[0] == MICROPHONE


def live_sound(settings: SoundSettings, stop: threading.Event) -> Iterator[Sound]:
    """Chunks in real time, stamped by the wall clock, until `stop` is set or the file ends.

    A microphone that is absent or unplugged is tried again each second.
    """
    if not is_microphone(settings.source):
        yield from _play(settings.source, stop)
        return
    reported = ""
    while not stop.is_set():
        try:
            for sound in record(settings.source, settings.channel, stop):
                reported = ""
                yield sound
        except InputError as error:
            if str(error) != reported:
                _log.warning("%s", reported := str(error))
            stop.wait(_RETRY_S)


def _play(path: str, stop: threading.Event) -> Iterator[Sound]:
    start_ns, due_s = time.time_ns(), time.monotonic()
    for sound in read_sound(path, _LIVE_CHUNK_S):
        due_s += len(sound.samples) / sound.rate_hz
        if stop.wait(max(due_s - time.monotonic(), 0)):
            return
        yield replace(sound, header=Header(start_ns + sound.header.stamp_ns, path))


def record(source: str, channel: int | None, stop: threading.Event) -> Iterator[Sound]:
    """Reads the microphone `mic` or `mic:NAME` at its own rate, and raises if it fails."""
    try:
        import sounddevice
    except OSError:
        raise InputError("microphones need PortAudio: install libportaudio2") from None
    name = source.partition(":")[2]
    device = int(name) if name.isdecimal() else name or None
    try:
        with sounddevice.InputStream(
            device=device, channels=(channel or 0) + 1, dtype="float32", latency=0.2
        ) as stream:
            rate_hz = round(stream.samplerate)
            while not stop.is_set():
                # An overflow shows as a gap between the stamps, which the sense reports.
                samples, _ = stream.read(round(rate_hz * _LIVE_CHUNK_S))
                stamp_ns = time.time_ns() - len(samples) * 10**9 // rate_hz
                yield Sound(Header(stamp_ns, "microphone"), rate_hz, samples)
    except (sounddevice.PortAudioError, ValueError) as error:
        # PortAudio lists devices once, so one that is plugged in later needs a fresh start.
        sounddevice._terminate()
        sounddevice._initialize()
        raise InputError(
            f"cannot read the microphone '{source}' ({error}): "
            "plug it in, or choose one from 'python -m sounddevice'"
        ) from None
