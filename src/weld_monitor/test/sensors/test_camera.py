import numpy as np
import pytest

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.samples import Frame, Header, Moment
from weld_monitor.sensors.camera.stage import Camera

RAMP = np.tile(np.arange(256, dtype=np.uint8), (96, 1))


def camera(**settings):
    stage = Camera(Recipe.model_validate({"camera": settings}).camera)
    return lambda pixels: stage.process(Frame(Header(), pixels), Moment(0))[0].pixels


def deep(bits, pixels=RAMP):
    return np.round(pixels * ((2**bits - 1) / 255)).astype(np.uint16)


def test_an_8_bit_frame_passes_with_no_copy():
    assert camera(gamma=2.2, bit_depth=12)(RAMP) is RAMP


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_a_deep_frame_gets_full_contrast_at_once(bits):
    assert np.array_equal(camera()(deep(bits)), RAMP)
    colour = np.dstack([RAMP, RAMP // 2, RAMP // 3])
    assert np.array_equal(camera()(deep(bits, colour)), colour)


@pytest.mark.parametrize("white", [1, 255, 4095, 65535])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_float_frames_of_any_usual_range(white, dtype):
    assert np.array_equal(camera()((RAMP / 255 * white).astype(dtype)), RAMP)


@pytest.mark.parametrize("dtype", [">u2", np.int16, np.int32])
def test_other_integers_match_uint16(dtype):
    assert np.array_equal(camera()(deep(12).astype(dtype)), RAMP)


def test_negative_pixels_are_black():
    assert not camera()(np.full((8, 8), -900, np.int16)).any()


def test_a_dimming_arc_stays_dim():
    see = camera()
    for _ in range(5):
        see(deep(12))
    for _ in range(50):
        assert np.array_equal(see(deep(12, RAMP // 8)), RAMP // 8)


def test_one_corrupt_frame_or_a_hot_pixel_does_not_darken_the_rest():
    see = camera()
    see(np.full_like(deep(12), 65535))
    hot = deep(12)
    hot[0, 0] = 65535
    assert np.array_equal([see(hot) for _ in range(5)][-1][1:], RAMP[1:])


def test_a_stated_depth_and_gamma_are_used():
    assert np.array_equal(camera(bit_depth=11)(deep(11)), RAMP)
    expected = 255 * (RAMP / 255) ** 0.5
    assert camera(gamma=2)(deep(16)) == pytest.approx(expected, abs=0.51)
    assert camera(gamma=2)(RAMP / 255) == pytest.approx(expected, abs=0.51)


@pytest.mark.parametrize(
    "pixels", [np.full((4, 4), np.nan), np.zeros((0, 4), np.uint8), np.zeros((4, 4, 2)), RAMP[0]]
)
def test_a_bad_frame_is_refused(pixels):
    with pytest.raises(InputError):
        camera()(pixels)


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_raised_black_level_is_taken_off(dtype):
    raised = (deep(14) + 29_500).astype(dtype)
    assert np.array_equal(camera()(raised), RAMP)
    assert np.array_equal(camera()(np.dstack([raised] * 3)), np.dstack([RAMP] * 3))
    assert np.array_equal(camera(black_level=200)((deep(12) + 200).astype(dtype)), RAMP)


def test_fog_that_comes_later_is_no_black_level():
    see = camera()
    for _ in range(5):
        see(deep(14) + 29_500)
    fog = RAMP // 4 + 150
    for _ in range(20):
        assert np.array_equal(see(deep(14, fog) + 29_500), fog)


@pytest.mark.parametrize(("bits", "black"), [(10, 200), (12, 900), (12, 2000), (14, 5000)])
def test_a_pedestal_does_not_deepen_the_range(bits, black):
    assert np.array_equal(camera()(deep(bits) + black), RAMP)
