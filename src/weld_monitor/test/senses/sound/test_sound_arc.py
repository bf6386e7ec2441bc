import numpy as np
import pytest
from made_sounds import RATE_HZ, found, hear, recorded, weld_sound

CONDITIONS = pytest.mark.parametrize(
    ("rate_hz", "gain"), [(44100, 1), (44100, 0.1), (44100, 10), (16000, 1)]
)


def arcs(samples, rate_hz=RATE_HZ):
    return found(hear(samples, rate_hz), "arc")


@CONDITIONS
def test_the_real_waam_arc_is_found_and_nothing_else(real_data, rate_hz, gain):
    (arc,) = arcs(gain * recorded(real_data / "audio/waam/layer.wav", rate_hz), rate_hz)
    assert arc == pytest.approx((4.4, 21.6), abs=0.21)
    assert arcs(gain * recorded(real_data / "audio/waam/no-arc.wav", rate_hz), rate_hz) == []


@CONDITIONS
def test_real_stick_welds_are_arc_throughout(real_data, rate_hz, gain):
    paths = list(real_data.glob("audio/smaw/*.wav"))
    assert paths
    for path in paths:
        assert all(h.arc_on for _, h in hear(gain * recorded(path, rate_hz), rate_hz))


def test_a_real_roar_is_found_with_no_quiet_before_it(real_data):
    ((start_s, end_s),) = arcs(recorded(real_data / "audio/waam/layer.wav")[12 * RATE_HZ :])
    assert start_s <= 1
    assert end_s == pytest.approx(9.6, abs=0.3)


@pytest.mark.parametrize("setup", range(4))
def test_a_simulated_arc_is_found_in_shop_noise(setup):
    samples = weld_sound("burn_through", 10 + setup, setup=setup)[0]
    (arc,) = arcs(np.concatenate((samples, weld_sound("no_ignition", 10 + setup, 1, setup)[0])))
    assert arc == pytest.approx((0.3, 3.7), abs=0.31)


def test_clanks_and_grinders_are_no_arc():
    assert arcs(weld_sound("no_ignition", 3, 60)[0]) == []


@pytest.mark.parametrize("level", [0.001, 0.2])
def test_steady_noise_is_no_arc_at_any_level(level):
    assert arcs(np.random.default_rng(1).normal(0, level, 10 * RATE_HZ)) == []


@pytest.mark.parametrize("weld", ["007-001", "008-001", "208-001", "032-002", "025-001"])
def test_a_real_arc_that_hardly_crackles_is_found_at_once_and_kept(real_data, weld):
    (path,) = real_data.glob(f"welds/labelled/*/{weld}/sound.flac")
    assert all(heard.arc_on for _, heard in hear(recorded(path, 24000), 24000)[2:])


def test_the_interference_of_an_idle_cell_is_no_arc(real_data):
    samples = recorded(real_data / "welds/labelled/good/012-002/sound.flac", 24000)
    idle = samples[round(39.08 * 24000) :]
    assert arcs(np.tile(np.concatenate((idle, idle[::-1])), 3), 24000) == []
