"""Whatever a driver puts into a well-formed message, it gives a sample or a one-line error."""

import cv2
import numpy as np
from bad_input import MOST_IMAGE_BYTES, damaged, outcome
from hypothesis import given, settings
from hypothesis import strategies as st

from weld_monitor.messages.audio import AUDIO_CHUNK, AUDIO_DATA, AUDIO_INFO
from weld_monitor.messages.clouds import POINT_CLOUD
from weld_monitor.messages.codec import Decoder, decode, encode_fields
from weld_monitor.messages.images import COMPRESSED_IMAGE, IMAGE
from weld_monitor.messages.power import WAVEFORM_CHUNK

many = settings(max_examples=200)
SIZES = st.integers(0, 8) | st.sampled_from([12, 24, 48, 2**16, 2**31, 2**32 - 1])
DATA = st.binary(max_size=40) | st.binary(min_size=1, max_size=12).map(lambda some: some * 600)
FLOATS = st.lists(st.floats(width=32), max_size=8).map(lambda some: np.array(some, np.float32))
ENCODINGS = ["mono8", "mono16", "bgra8", "rgb16", "bayer_rggb8", "bayer_gbrg16", "32FC1", "16UC4"]
ENCODINGS += ["yuv422", "yuyv", "nv12", "nv21", "nv24"]
PICTURE = np.arange(64, dtype=np.uint8).reshape(8, 8)
JPEG, PNG = (cv2.imencode(suffix, PICTURE)[1].tobytes() for suffix in (".jpg", ".png"))


def damaged_copies(content):
    return st.sampled_from([damaged(content, seed) for seed in range(50)])


def message(**fields):
    return st.fixed_dictionaries(fields)


def one_of(*names):
    return st.sampled_from(names) | st.text(max_size=4)


def decoded(type_name, fields, **limits):
    return outcome(decode, type_name, encode_fields(type_name, fields), **limits)


@many
@given(
    message(
        height=SIZES,
        width=SIZES,
        step=SIZES,
        encoding=one_of(*ENCODINGS),
        is_bigendian=st.integers(0, 2),
        data=DATA | damaged_copies(JPEG),
    )
)
def test_any_image(fields):
    if frame := decoded(IMAGE, fields, most_bytes=MOST_IMAGE_BYTES):
        assert frame.pixels.size and frame.pixels.shape[2:] in ((), (3,))


@given(
    message(
        format=one_of("jpeg", "bayer_rggb8; png compressed ", "rgb8; jpeg compressed rgb8"),
        data=damaged_copies(JPEG) | damaged_copies(PNG),
    )
)
def test_any_compressed_image(fields):
    if frame := decoded(COMPRESSED_IMAGE, fields, most_bytes=MOST_IMAGE_BYTES):
        assert frame.pixels.size and frame.pixels.shape[2:] in ((), (3,))


def point_field(name):
    offsets, types = st.sampled_from([0, 4, 8, 1, 2**32 - 1]), st.sampled_from([7, 7, 8, 2])
    return message(name=st.just(name), offset=offsets, datatype=types, count=SIZES)


@many
@given(
    message(
        height=SIZES,
        width=SIZES,
        point_step=st.just(16) | SIZES,
        row_step=SIZES,
        fields=st.tuples(*map(point_field, "xzy")).map(list) | st.lists(point_field("x")),
        is_bigendian=st.booleans(),
        data=DATA,
    )
)
def test_any_cloud(fields):
    if profile := decoded(POINT_CLOUD, fields):
        assert len(profile.x) == len(profile.z) <= len(fields["data"])


@given(message(rate_hz=SIZES, channels=st.integers(0, 255), samples=FLOATS))
def test_any_audio_chunk(fields):
    if sound := decoded(AUDIO_CHUNK, fields):
        assert sound.rate_hz > 0 and sound.samples.size == len(fields["samples"])


@many
@given(
    message(
        channels=st.integers(0, 255),
        sample_rate=SIZES,
        sample_format=one_of("U8", "S16LE", "S24BE", "F32LE", "F64BE"),
        coding_format=one_of("wave"),
    ),
    DATA,
)
def test_any_captured_audio(info, data):
    decoder = Decoder()
    outcome(decoder.decode, AUDIO_INFO, encode_fields(AUDIO_INFO, info))
    if sound := outcome(decoder.decode, AUDIO_DATA, encode_fields(AUDIO_DATA, {"data": data})):
        assert sound.samples.shape[1] == info["channels"]


@given(message(rate_hz=SIZES | st.floats(width=32), current_a=FLOATS, voltage_v=FLOATS))
def test_any_waveform(fields):
    if waveform := decoded(WAVEFORM_CHUNK, fields):
        assert 0 < waveform.duration_s <= 1
