import struct

import av
import numpy as np
import pytest
from made_files import write_sound, write_sound_as, write_video

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context
from weld_monitor.recordings.images import read_frames
from weld_monitor.recordings.opening import open_recording
from weld_monitor.recordings.reading import samples_of
from weld_monitor.recordings.sound import read_sound
from weld_monitor.samples import Sound
from weld_monitor.senses.sound.listening import listen
from weld_monitor.senses.sound.settings import SoundSettings

ONE = 1 << 16


def heard_s(path):
    return sum(len(sound.samples) / sound.rate_hz for sound in read_sound(path))


@pytest.mark.parametrize(
    ("matrix", "shown"),
    [
        ((0, ONE, -ONE, 0), lambda pixels: np.rot90(pixels, -1)),
        ((0, -ONE, ONE, 0), np.rot90),
        ((-ONE, 0, 0, -ONE), lambda pixels: np.rot90(pixels, 2)),
        ((-ONE, 0, 0, ONE), np.fliplr),
    ],
)
def test_a_rotation_tag_is_applied(tmp_path, matrix, shown):
    path = write_video(tmp_path / "a.mp4", 0.2, codec="mpeg4")
    stored = [frame.pixels for frame in read_frames(path)]
    content = bytearray(path.read_bytes())
    at = content.rindex(b"tkhd") + 44
    a, b, c, d = matrix
    content[at : at + 20] = struct.pack(">5i", a, b, 0, c, d)
    path.write_bytes(content)
    assert np.array_equal([frame.pixels for frame in read_frames(path)], list(map(shown, stored)))


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("a.mka", "matroska", "flac"),
        ("a.webm", "webm", "libopus"),
        ("a.caf", "caf", "pcm_s16le"),
        ("a.wav", "mp4", "aac"),
        ("a.mp4", "wav", "pcm_s24le"),
        ("a.dat", "wav", "pcm_s16le"),
        ("a", "adts", "aac"),
    ],
)
def test_sound_is_known_by_its_content(tmp_path, name, container, codec):
    path = write_sound_as(tmp_path / name, container, codec)
    assert heard_s(path) == pytest.approx(1, abs=0.05)
    *_, last = read_sound(path)
    assert last.header.stamp_ns % 10**9 == 0  # no gap is imagined
    recording = open_recording(path)
    assert (recording.streams["a"].sample_type, recording.holds_whole_weld) == (Sound, True)


@pytest.mark.parametrize(("riff", "data"), [(0, 0), (36, 0), (2**32 - 1, 2**32 - 1)])
def test_a_wav_with_no_length_is_read_to_its_end(tmp_path, riff, data):
    path = write_sound(tmp_path / "a.wav")
    content = bytearray(path.read_bytes())
    content[4:8], content[40:44] = struct.pack("<I", riff), struct.pack("<I", data)
    path.write_bytes(content)
    assert heard_s(path) == pytest.approx(2)


def test_a_playlist_is_not_followed(tmp_path):
    write_sound(tmp_path / "other.wav")
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="cannot read"):
        heard_s(tmp_path / "a.wav")


@pytest.mark.parametrize(("riff", "data"), [(36 + 4096, 4096), (70, 0)])
def test_a_wav_whose_length_was_last_written_early_is_read_to_its_end(tmp_path, riff, data):
    path = write_sound(tmp_path / "a.wav")
    content = bytearray(path.read_bytes())
    content[4:8], content[40:44] = struct.pack("<I", riff), struct.pack("<I", data)
    path.write_bytes(content)
    assert (heard_s(path), open_recording(path).holds_whole_weld) == (pytest.approx(2), False)


def test_a_tag_after_a_wav_is_no_sound(tmp_path):
    path = write_sound(tmp_path / "a.wav")
    path.write_bytes(path.read_bytes() + b"TAG" + b"x" * 4000)
    assert (heard_s(path), open_recording(path).holds_whole_weld) == (pytest.approx(2), True)


def test_a_sound_track_that_begins_late_keeps_its_place(tmp_path):
    early = write_video(tmp_path / "early.mkv", with_sound=True)
    with av.open(str(early)) as source, av.open(str(tmp_path / "late.mkv"), "w") as target:
        streams = [target.add_stream_from_template(stream) for stream in source.streams]
        for packet in filter(lambda packet: packet.size, source.demux()):
            if packet.stream.type == "audio":
                packet.pts = packet.dts = packet.pts + round(0.5 / packet.time_base)
            packet.stream = streams[packet.stream.index]
            target.mux(packet)
    first_s, _ = next(iter(samples_of(open_recording(tmp_path / "late.mkv"), [Sound])))
    assert first_s == pytest.approx(0.52)


def without_packets(whole, path, from_s, until_s):
    with av.open(str(whole)) as source, av.open(str(path), "w") as target:
        stream = target.add_stream_from_template(source.streams.audio[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            if not from_s <= packet.pts * packet.time_base < until_s:
                packet.stream = stream
                target.mux(packet)
    return path


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [("a.mka", "matroska", "flac"), ("a.mp4", "mp4", "aac"), ("a.ts", "mpegts", "mp2")],
)
def test_sound_after_a_gap_keeps_its_time_and_the_gap_is_a_fault(tmp_path, name, container, codec):
    whole = write_sound_as(tmp_path / f"whole_{name}", container, codec, 3)
    path = without_packets(whole, tmp_path / name, 1, 1.5)
    times_s = [time_s for time_s, _ in samples_of(open_recording(path), [Sound])]
    assert times_s[-1] == pytest.approx(3, abs=0.05)
    assert np.diff(times_s).max() == pytest.approx(0.5, abs=0.11)
    details = [evidence.detail for evidence, _ in listen(str(path), SoundSettings(), Context())]
    assert sum("of sound were lost" in detail for detail in details) == 1
