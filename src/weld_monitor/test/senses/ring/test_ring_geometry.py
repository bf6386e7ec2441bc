import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from senses.ring.drawn_rings import draw_ring

from weld_monitor.core.errors import InputError
from weld_monitor.senses.ring import stains
from weld_monitor.senses.ring.geometry import RingImage
from weld_monitor.sim.ring import simulate_part


def assert_measured(truth):
    image = RingImage(truth.pixels)
    part = image.part()
    seam = image.seam(part)
    assert seam.middle.distance_to(part) == pytest.approx(truth.offset_px, abs=0.3)
    assert seam.width == pytest.approx(truth.width_px, abs=0.5)
    assert seam.continuity == pytest.approx(truth.continuity, abs=0.02)


@pytest.mark.parametrize("seed", range(5000, 5024))
def test_rings_of_another_generator(seed):
    assert_measured(draw_ring(seed))


@pytest.mark.parametrize("label", ["good", "misalignment", "wide_seam", "gap"])
def test_stained_simulated_parts(label):
    assert_measured(simulate_part(100_000, label))


@settings(max_examples=20)
@given(st.integers(32, 200), st.integers(32, 200), st.integers(0, 255), st.sampled_from([0, 3, 60]))
def test_blank_and_noise_show_no_part(height, width, level, noise):
    pixels = np.random.default_rng(level).normal(level, noise, (height, width))
    assert RingImage(pixels.clip(0, 255).astype(np.uint8)).part() is None


def test_a_square_is_no_part_and_a_bore_is_no_seam():
    pixels = np.full((300, 300), 30, np.uint8)
    assert RingImage(cv2.rectangle(pixels.copy(), (50, 50, 200, 200), 150, -1)).part() is None
    cv2.circle(cv2.circle(pixels, (150, 150), 120, 150, -1), (150, 150), 70, 30, -1)
    image = RingImage(pixels)
    assert image.seam(image.part()) is None


@pytest.mark.parametrize("pixels", [np.zeros((8, 99), np.uint8), np.zeros((99, 99), np.uint16)])
def test_unusable_pixels_are_refused(pixels):
    with pytest.raises(InputError):
        RingImage(pixels)


def test_one_stain_over_another_leaves_the_metal_as_it_was():
    strip = np.full((200, 32, 3), 120, np.float32)
    strip[:, 10:22] = 170
    clean = strip[..., 0].copy()
    strip[30:70] *= (0.4, 0.7, 0.9)
    strip[50:90] *= (0.9, 0.4, 0.7)
    bare = clean[0] == 120
    filled = stains.fill_stains(strip, stains.find_stains(strip), "brightness", bare)
    np.testing.assert_allclose(filled[[40, 60, 80]], clean[:3], rtol=0.03)


@pytest.mark.parametrize("fill", ["brightness", "constant", "median", "patch"])
def test_fills_remove_a_stain_and_only_brightness_sees_the_hole_below(fill):
    metal = np.random.default_rng(0).normal(120, 2, (100, 32, 1)).astype(np.float32)
    metal[49:52, 15:18] = 50
    strip = metal * np.float32([0.8, 1, 1.1])
    strip[40:60, 8:24] *= (0.4, 0.8, 1)
    strip = stains.without_cast(strip)
    stained = stains.find_stains(strip)
    assert stained[42:58, 10:22].all()
    assert not stained[:35].any()
    filled = stains.fill_stains(strip, stained, fill, np.arange(32) < 6)
    assert filled[42:47, 10:22].mean() == pytest.approx(filled[:35].mean(), rel=0.03)
    assert (filled[50, 16] < 70) == (fill == "brightness")
