import math

import numpy as np
import pytest
from made_grooves import KINDS, random_groove

from weld_monitor.samples import Header, Profile
from weld_monitor.senses.bead.groove.gauge import GrooveGauge
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.sim.grooves import Groove


def measure(x, z, thickness_mm=None):
    return GrooveGauge(BeadSettings(z_down=False), thickness_mm).measure(Profile(Header(), x, z))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_measured_through_a_reflection(kind):
    rng, good = np.random.default_rng(5), 0
    for _ in range(20):
        groove = random_groove(kind, rng)
        x, z, corners = groove.scan(rng, rng.uniform(-5, 5), reflections=1)
        found = measure(x, z, groove.depth_mm)
        lengths = found.left_edge_mm, found.right_edge_mm, found.gap_mm, found.mismatch_mm
        true = *corners.real[[0, 3]], groove.gap_mm, abs(groove.mismatch_mm)
        is_close = np.allclose(lengths, true, atol=0.06)
        good += is_close and found.area_mm2 == pytest.approx(groove.area_mm2, rel=0.03)
    assert good >= 18


def test_an_open_square_butt_has_no_depth_without_a_thickness():
    found = measure(*Groove(0, 4, 1.5, centre_mm=2).scan(np.random.default_rng(0))[:2])
    assert (found.gap_mm, found.root_mm) == pytest.approx((1.5, 2), abs=0.05)
    assert math.isnan(found.depth_mm) and math.isnan(found.area_mm2)


def with_feet_in_reflections(covered_mm):
    x, z, _ = Groove(30, 6, 2).scan(np.random.default_rng(0))
    ghost = np.abs(x) < 1 + covered_mm
    return x, np.where(ghost, np.random.default_rng(1).normal(-9, 0.3, len(x)), z)


def test_the_thickness_tells_feet_that_reflections_cover():
    assert measure(*with_feet_in_reflections(0.6), 6).gap_mm == pytest.approx(2, abs=0.03)


@pytest.mark.parametrize("thickness_mm", [None, 7.5])
def test_covered_feet_are_otherwise_bounded_by_the_dark_gap(thickness_mm):
    assert measure(*with_feet_in_reflections(0.1), thickness_mm).gap_mm == pytest.approx(
        2, abs=0.15
    )
    assert math.isnan(measure(*with_feet_in_reflections(0.6), thickness_mm).gap_mm)


@pytest.mark.parametrize("thickness_mm", [5.7, 6.3, 8])
def test_feet_in_plain_view_count_before_the_thickness(thickness_mm):
    x, z, _ = Groove(30, 6, 2).scan(np.random.default_rng(0))
    assert measure(x, z, thickness_mm).gap_mm == pytest.approx(2, abs=0.05)


def test_a_root_face_over_a_backing():
    x = np.arange(1000) * 0.03 - 15
    z = np.where(np.abs(x) < 1, -6.0, np.minimum(np.abs(x) - 5, 0))
    found = measure(x, z + np.random.default_rng(0).normal(0, 0.01, 1000))
    assert (found.gap_mm, found.depth_mm) == pytest.approx((2, 6), abs=0.05)
    assert found.area_mm2 == pytest.approx(28, rel=0.01)


def test_what_is_no_groove_says_why():
    rng, x = np.random.default_rng(0), np.arange(800) * 0.05 - 20
    noise = rng.normal(0, 0.02, 800)
    assert measure(x, noise).reason == "no groove"
    assert "ridge" in measure(x, noise + np.maximum(4 - np.abs(x), 0)).reason
    for z in (np.abs(x) + noise, 200 * noise):
        assert not measure(x, z).valid
    assert not measure(x[:3], noise[:3]).valid


@pytest.mark.filterwarnings("error")
def test_any_points_give_an_answer():
    rng = np.random.default_rng(0)
    for _ in range(300):
        x = np.sort(rng.uniform(-20, 20, rng.integers(20, 200))).round(rng.integers(3))
        z = np.repeat(rng.normal(0, 3, 5), 40)[: len(x)] + rng.normal(
            0, rng.choice([0, 0.1]), len(x)
        )
        found = measure(x, z)
        assert found.left_edge_mm < found.right_edge_mm if found.valid else found.reason


def test_real_v_grooves(weld, real_data):
    labels = np.loadtxt(real_data / "laser/v-groove-labels.csv", delimiter=",", skiprows=1)
    path = real_data / "laser/v-groove.csv"
    rows = weld("measure", path, "--joint", "groove", "--z-down", "--json").rows
    found = [[row[key] for key in ("left_edge_mm", "root_mm", "right_edge_mm")] for row in rows]
    assert (np.abs(np.array(found, float) - labels) <= 30).all(axis=1).sum() >= 98


def test_real_narrow_gaps_agree_with_each_other(weld, real_data):
    rows = weld("measure", real_data / "laser/narrow-gap.csv", "--joint", "groove", "--json").rows
    for key in ("left_edge_mm", "right_edge_mm", "gap_mm", "depth_mm"):
        assert np.ptp([row[key] for row in rows]) < 25
