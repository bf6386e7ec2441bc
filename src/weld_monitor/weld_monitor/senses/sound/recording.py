"""A whole recording in memory."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.reading import timed_sound
from weld_monitor.samples import Header, Sound
from weld_monitor.senses.sound.channels import Mixer, select_channel

LONGEST_S = 1800.0


@dataclass(frozen=True)
class MonoRecording:
    """One weld as mono sound. `clock` pairs seconds of sound with those of its file or bag."""

    path: Path
    sound: Sound
    clock: np.ndarray


def load_recording(
    path: Path, topic: str | None = None, channel: int | None = None
) -> MonoRecording:
    chunks, clock, heard_s, rate_hz = [], [], 0.0, 0
    mixer = Mixer()
    for seconds, sound in timed_sound(path, topic):
        if rate_hz not in (0, sound.rate_hz):
            raise InputError(f"the sample rate changes within '{path}': split the recording")
        rate_hz = sound.rate_hz
        chunks.append(mixer.mono(select_channel(sound, channel))[:, None])
        clock.append((heard_s, seconds))
        heard_s += len(sound.samples) / rate_hz
        if heard_s > LONGEST_S:
            raise InputError(f"'{path}' is over {LONGEST_S / 60:g} minutes: give a weld to a file")
    clock.append((heard_s, clock[-1][1] + heard_s - clock[-1][0]))
    return MonoRecording(path, Sound(Header(), rate_hz, np.vstack(chunks)), np.array(clock).T)
