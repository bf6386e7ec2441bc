import numpy as np
import pytest

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.samples import read_samples
from weld_monitor.bags.writer import BagWriter
from weld_monitor.core.errors import InputError
from weld_monitor.messages.audio import AUDIO_DATA, AUDIO_INFO
from weld_monitor.messages.codec import Decoder, encode, encode_fields
from weld_monitor.samples import CellState, Frame, Header, Profile, Sound


def frame(value, stamp_ns=0):
    return encode(Frame(Header(stamp_ns), np.full((2, 2), value, np.uint8)))


def bag_of(folder, *messages):
    with BagWriter(folder) as writer:
        for index, (topic, (type_name, data)) in enumerate(messages):
            writer.write(topic, type_name, 10**18 + index * 10**9, data)
    return folder


def values(samples):
    return [(seconds, int(sample.pixels[0, 0])) for seconds, sample in samples]


def test_time_counts_from_the_first_message_whatever_the_stamps_say(tmp_path):
    frames = [("/x", frame(1, stamp_ns)) for stamp_ns in (37 * 10**9, 0, 5)]
    bag = bag_of(tmp_path, ("/cell_state", encode(CellState())), *frames)
    assert values(read_samples(bag, (Frame, Profile))) == [(1, 1), (2, 1), (3, 1)]


def test_the_default_name_wins_under_any_namespace_unless_one_is_given(tmp_path):
    bag = bag_of(tmp_path, ("/cell/overlay", frame(1)), ("/cell/image_raw", frame(2)))
    assert values(read_samples(bag, (Frame,))) == [(1, 2)]
    assert values(read_samples(bag, (Frame,), {Frame: "overlay"})) == [(0, 1)]
    with pytest.raises(InputError, match="choose from /cell/image_raw, /cell/overlay"):
        read_samples(bag, (Frame,), {Frame: "/other"})


@pytest.mark.parametrize("topics", [("/a", "/b"), ("/a/image_raw", "/b/image_raw")])
def test_several_candidates_are_named(tmp_path, topics):
    bag = bag_of(tmp_path, *((topic, frame(1)) for topic in topics))
    with pytest.raises(InputError, match=", ".join(topics)):
        read_samples(bag, (Frame,))


def test_bad_messages_are_counted_and_warned_of_once(tmp_path, caplog):
    type_name, data = frame(1)
    bad = ("/x", (type_name, data[:-1]))
    samples = read_samples(bag_of(tmp_path, bad, bad, ("/x", frame(7))), (Frame,))
    assert values(samples) == [(2, 7)]
    assert samples.dropped == {"/x": 2}
    assert len(caplog.records) == 1


def test_audio_info_also_describes_the_sound_before_it(tmp_path):
    info = {"channels": 1, "sample_rate": 8000, "sample_format": "S16LE", "coding_format": "wave"}
    bag = bag_of(
        tmp_path,
        ("/mic/audio", (AUDIO_DATA, encode_fields(AUDIO_DATA, {"data": bytes(6)}))),
        ("/mic/audio_info", (AUDIO_INFO, encode_fields(AUDIO_INFO, info))),
    )
    [(_, sound)] = read_samples(bag, (Sound,))
    assert (sound.rate_hz, sound.samples.shape) == (8000, (3, 1))


def test_a_real_ros1_recording_of_a_tone_has_its_pitch(real_data):
    info = {"channels": 1, "sample_rate": 16000, "sample_format": "S16LE", "coding_format": "wave"}
    decoder = Decoder()
    decoder.decode(AUDIO_INFO, encode_fields(AUDIO_INFO, info))
    messages = Bag(real_data / "bags/ros1-audio-300hz.bag").messages()
    sound = np.concatenate([decoder.decode(m.type_name, m.data).samples[:, 0] for m in messages])
    assert abs(np.fft.rfft(sound)).argmax() * 16000 / len(sound) == pytest.approx(300, abs=1)


@pytest.mark.parametrize("camera", ["camera/frontleft", "camera/hand_color", "depth/frontleft"])
def test_real_compressed_frames_look_like_their_raw_twins(real_data, camera):
    def read(bag, topic):
        [(_, sample)] = read_samples(real_data / "bags" / bag, (Frame,), {Frame: topic})
        return sample.pixels.astype(float)

    raw = read("ros1-images.bag", f"{camera}/image")
    compressed = read("ros1-compressed.bag", f"{camera}/image/compressed")
    assert abs(raw - compressed).mean() < 6
    np.testing.assert_allclose(raw.mean(axis=(0, 1)), compressed.mean(axis=(0, 1)), atol=1)
