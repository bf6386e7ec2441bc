import sys
import threading
from types import SimpleNamespace

import numpy as np
import soundfile

from weld_monitor.sensors.microphone import sources


def test_a_file_plays_in_stamped_chunks_until_it_is_stopped(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(16000), 16000)
    stop = threading.Event()
    live = sources.live_sound(str(tmp_path / "a.wav"), None, stop)
    first, second = next(live), next(live)
    assert second.header.stamp_ns - first.header.stamp_ns == len(first.samples) * 10**9 // 16000
    stop.set()
    assert list(live) == []


def test_a_microphone_is_opened_again_after_it_fails(monkeypatch, caplog):
    opened = []

    class Stream:
        samplerate = 48000.0

        def __init__(self, device, **_):
            opened.append(device)
            if len(opened) < 3:
                raise ValueError("No input device matching")

        def __enter__(self):
            return self

        def __exit__(self, *_):
            pass

        def read(self, frames):
            return np.ones((frames, 1), np.float32), False

    library = SimpleNamespace(
        InputStream=Stream, PortAudioError=OSError, _terminate=list, _initialize=list
    )
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    monkeypatch.setattr(sources, "_RETRY_S", 0)
    sound = next(sources.live_sound("mic:USB", None, threading.Event()))
    assert (sound.rate_hz, sound.samples.shape, opened) == (48000, (2400, 1), ["USB"] * 3)
    assert caplog.text.count("cannot read the microphone") == 1
