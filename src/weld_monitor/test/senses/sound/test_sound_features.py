import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_sounds import RATE_HZ, as_sound, burst_train, hear, pulse_train, weld_sound

from weld_monitor.app.recipe import Recipe
from weld_monitor.samples import Header, Moment
from weld_monitor.senses.sound import paper, spectrum
from weld_monitor.senses.sound.blocks import BLOCK, Block
from weld_monitor.senses.sound.features import Analyser
from weld_monitor.senses.sound.sense import MEASURES, SoundSense

WELD = weld_sound("good", 1, 1.6)[0]


def numbers(windows):
    return np.array([[getattr(h, name) for name in MEASURES] + [*h.mel_db] for _, h in windows])


def test_spectrogram_level_and_hnr_match_librosa():
    librosa = pytest.importorskip("librosa")
    samples = np.float32(pulse_train(125, 3, 1000, 16000))
    analyser = Analyser()
    *_, last = (analyser.analyse(Block(Header(), 0, block)) for block in samples.reshape(-1, BLOCK))

    # librosa centres the window in its frame, so the frame reaches past the window's end.
    overhang = (spectrum.FFT_SIZE - spectrum.WINDOW) // 2
    tail = np.pad(samples[-(BLOCK - spectrum.HOP + spectrum.WINDOW) :], overhang)
    mel = librosa.feature.melspectrogram(
        y=tail, sr=16000, n_fft=spectrum.FFT_SIZE, win_length=spectrum.WINDOW,
        hop_length=spectrum.HOP, center=False, n_mels=40, fmin=100, fmax=7500, htk=True, norm=None,
    )  # fmt: skip
    full_scale = spectrum.FFT_SIZE * spectrum.WINDOW * 3 / 16
    assert last.mel_db == pytest.approx(librosa.power_to_db(mel.mean(1) / full_scale), abs=0.02)

    rms = librosa.feature.rms(y=samples[-BLOCK:], frame_length=BLOCK, center=False)
    assert last.level_db == pytest.approx(20 * math.log10(rms.item()), abs=0.1)
    correlation = librosa.autocorrelate(samples[-8000:], max_size=400) / (8000 - np.arange(400))
    share = correlation[128] / correlation[0]
    assert last.hnr_db == pytest.approx(10 * math.log10(share / (1 - share)), abs=0.5)


def test_the_papers_spectrogram_matches_librosa():
    librosa = pytest.importorskip("librosa")
    expected = librosa.amplitude_to_db(np.abs(librosa.stft(WELD)), ref=np.max)
    assert np.abs(paper.spectrogram_db(WELD).T - expected).max() < 0.05


@given(st.lists(st.integers(0, len(WELD)), max_size=30))
def test_features_do_not_depend_on_the_chunking(cuts):
    sense = SoundSense(Recipe().sound)
    chunks = [chunk for chunk in np.split(WELD, sorted(cuts)) if len(chunk)]
    windows = [w for chunk in chunks for w in sense.hear(as_sound(chunk), Moment(0))]
    np.testing.assert_array_equal(numbers(windows), numbers(hear(WELD)))


@given(
    st.floats(50, 400),
    st.sampled_from([0, 800, 3000]),
    st.sampled_from([16000, 22050, 44100, 48000, 96000]),
)
def test_f0_of_pulse_trains_in_equal_noise_is_within_a_percent(f0_hz, ring_hz, rate_hz):
    windows = hear(pulse_train(f0_hz, 0, ring_hz, rate_hz), rate_hz)
    assert [h.f0_hz for _, h in windows[4:]] == pytest.approx([f0_hz] * 6, rel=0.01)


@given(st.floats(50, 400), st.sampled_from([16000, 44100, 48000]))
def test_f0_of_bursts_of_noise_comes_from_their_envelope(f0_hz, rate_hz):
    windows = hear(burst_train(f0_hz, 10, rate_hz), rate_hz)
    assert [h.f0_hz for _, h in windows[4:]] == pytest.approx([f0_hz] * 6, rel=0.01)


@pytest.mark.parametrize("f0_hz", [50, 63, 100])
def test_f0_of_broad_pulses_is_not_pulled_upwards(f0_hz):
    pulses = 0.2 * np.sin(np.pi * f0_hz * np.arange(RATE_HZ) / RATE_HZ) ** 8
    assert hear(pulses)[-1][1].f0_hz == pytest.approx(f0_hz, rel=0.004)


def test_noise_has_no_f0():
    windows = hear(np.random.default_rng(0).normal(0, 0.1, RATE_HZ))
    assert all(math.isnan(h.f0_hz) and h.hnr_db < -8 for _, h in windows)


def test_short_circuits_are_counted_and_their_regularity_measured():
    _, regular = hear(pulse_train(70, 15, 3000))[-1]
    assert regular.short_circuit_hz == pytest.approx(70, rel=0.02)
    assert regular.regularity > 0.9
    _, erratic = hear(weld_sound("gas_loss", 1)[0])[30]
    assert erratic.regularity < 0.8


@pytest.mark.parametrize("rate_hz", [8000, 11025, 44000, 192000])
@pytest.mark.parametrize("channels", [1, 3])
def test_any_rate_and_channel_count_gives_ten_true_windows_a_second(rate_hz, channels):
    tone = 0.1 * np.sin(2 * np.pi * 300 * np.arange(rate_hz) / rate_hz)
    heard = [h for _, h in hear(np.tile(tone[:, None], channels), rate_hz)]
    assert [h.end_s for h in heard] == [k / 10 for k in range(1, 11)]
    assert heard[-1].level_db == pytest.approx(-23.0, abs=0.1)
    assert heard[-1].f0_hz == pytest.approx(300, rel=0.005)
