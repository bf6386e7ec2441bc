"""Where sound comes from, other than a topic: a microphone, or a file in real time."""

import logging
import threading
import time
from collections.abc import Iterator
from dataclasses import replace

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Report
from weld_monitor.recordings.sound import read_sound
from weld_monitor.samples import Header, Sound

MICROPHONE = "mic"
_LIVE_CHUNK_S = 0.05
_RETRY_S = 1.0
_log = logging.getLogger(__name__)


def is_microphone(source: str) -> bool:
    return source.partition(":")[0] == MICROPHONE


def live_sound(
    source: str, channel: int | None, stop: threading.Event, report: Report = _log.warning
) -> Iterator[Sound]:
    """Chunks in real time, stamped by the wall clock, until `stop` is set or the file ends.

    A microphone that is absent or unplugged is tried again each second. `report` hears why, once.
    """
    if not is_microphone(source):
        yield from _play(source, stop)
        return
    reported = ""
    while not stop.is_set():
        try:
            for sound in record(source, channel, stop):
                reported = ""
                yield sound
        except InputError as error:
            if str(error) != reported:
                report(reported := str(error))
            stop.wait(_RETRY_S)


def _play(path: str, stop: threading.Event) -> Iterator[Sound]:
    start_ns, start_s = time.time_ns(), time.monotonic()
    for sound in read_sound(path, _LIVE_CHUNK_S):
        due_s = start_s + sound.header.stamp_ns / 1e9 + len(sound.samples) / sound.rate_hz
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
