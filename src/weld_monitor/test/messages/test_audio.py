import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weld_monitor.core.errors import InputError
from weld_monitor.messages.audio import AUDIO_CHUNK, AUDIO_DATA, AUDIO_DATA_STAMPED, AUDIO_INFO
from weld_monitor.messages.codec import Decoder, decode, encode_fields

TONE = 0.9 * np.sin(np.arange(200).reshape(-1, 2) / 7)
S24 = (TONE * 2**31).astype("<i4").reshape(-1, 1).view(np.uint8)[:, 1:]
FORMS = {
    "S16LE": (TONE * 2**15).astype("<i2"),
    "S16BE": (TONE * 2**15).astype(">i2"),
    "U8": (TONE * 128 + 128.5).astype("u1"),
    "S24LE": S24,
    "S32LE": (TONE * 2**31).astype("<i4"),
    "F32LE": TONE.astype("<f4"),
}


def described(**changes):
    info = {"channels": 2, "sample_rate": 16000, "sample_format": "S16LE", "coding_format": "wave"}
    decoder = Decoder()
    assert decoder.decode(AUDIO_INFO, encode_fields(AUDIO_INFO, {**info, **changes})) is None
    return decoder


def heard(decoder, chunk):
    return decoder.decode(AUDIO_DATA, encode_fields(AUDIO_DATA, {"data": chunk}))


@given(st.sampled_from(list(FORMS)), st.integers(7, 500))
def test_any_sample_format_and_chunk_size_give_the_same_sound(form, size):
    decoder, data = described(sample_format=form), FORMS[form].tobytes()
    sounds = [heard(decoder, data[at : at + size]) for at in range(0, len(data), size)]
    samples = np.concatenate([sound.samples for sound in sounds])
    assert (sounds[0].rate_hz, samples.dtype) == (16000, np.float32)
    np.testing.assert_allclose(samples, TONE, atol=0.005 if form == "U8" else 1e-4)


def test_stamped_audio_keeps_its_stamp():
    fields = {"header": {"stamp": {"sec": 3}}, "audio": {"data": bytes(8)}}
    sound = described().decode(AUDIO_DATA_STAMPED, encode_fields(AUDIO_DATA_STAMPED, fields))
    assert (sound.header.stamp_ns, sound.samples.shape) == (3 * 10**9, (2, 2))


@pytest.mark.parametrize("make", [Decoder, lambda: described(coding_format="mp3")])
def test_mp3_or_undescribed_audio_is_refused_with_the_remedy(make):
    with pytest.raises(InputError, match="format:=wave"):
        heard(make(), b"\xff\xf3\x88\xc4" + bytes(100))


@pytest.mark.parametrize("changes", [{"rate_hz": 0}, {"channels": 0}, {"channels": 2}])
def test_an_impossible_chunk_is_refused(changes):
    fields = {"rate_hz": 8000, "channels": 1, "samples": [0, 0, 0], **changes}
    with pytest.raises(InputError):
        decode(AUDIO_CHUNK, encode_fields(AUDIO_CHUNK, fields))
