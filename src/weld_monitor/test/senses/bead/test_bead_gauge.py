import math
from dataclasses import asdict

import made_sections as sections
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_sections import Scanner, Section

from weld_monitor.samples import Header, Profile
from weld_monitor.senses.bead.gauge import BeadGauge, compiled_measure
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.steps.reading import Options
from weld_monitor.senses.bead.steps.section import measure_section

LEVEL = Scanner(max_tilt_deg=0)
X = np.arange(-20, 20, 0.05)


def measure(x, z, **changes):
    return BeadGauge(BeadSettings(**{"z_down": False} | changes)).measure(Profile(Header(), x, z))


def scanned(section, scanner=Scanner(), seed=0):
    return scanner.scan(section, np.random.default_rng(seed))


def dome(centre, width, height):
    return height * np.maximum(1 - (2 * (X - centre) / width) ** 2, 0)


def noisy(z, seed=0):
    return z + np.random.default_rng(seed).normal(0, 0.02, len(z))


@pytest.mark.parametrize("shape", [*sections.SHARP_TOED, "elliptic", "raised cosine"])
def test_beads_are_measured_like_a_gauge(shape):
    rng, errors = np.random.default_rng(1), []
    for _ in range(100):
        section = sections.bead(shape, rng.uniform(5, 14), rng.uniform(1.5, 2))
        bead, truth = measure(*Scanner().scan(section, rng)), section.truth
        area = bead.area_mm2 / truth["area_mm2"] - 1
        errors.append(
            (bead.width_mm - truth["width_mm"], bead.height_mm - truth["height_mm"], area)
        )
    assert (np.percentile(np.abs(errors), 95, axis=0) < (0.08, 0.015, 0.005)).all()


@pytest.mark.parametrize(
    "scanner",
    [
        Scanner(noise_mm=0, spatter_share=0, lost_share=0),
        Scanner(points=160, spacing_mm=0.2),
        Scanner(points=4000, spacing_mm=0.01),
        Scanner(points=300, max_tilt_deg=5),
        Scanner(points=3000),
        Scanner(noise_mm=0.06, lost_share=0.3),
        Scanner(spatter_points=8),
    ],
)
def test_other_sensors(scanner):
    beads = [
        measure(*scanned(sections.bead("circular", 7, 2), scanner, seed)) for seed in range(20)
    ]
    assert np.median([abs(bead.width_mm - 7) for bead in beads]) < 0.1
    assert max(abs(bead.height_mm - 2) for bead in beads) < 0.08


@pytest.mark.parametrize(
    "rise",
    [
        lambda place: (np.exp(-2 * place**2) - math.exp(-2)) / (1 - math.exp(-2)),
        lambda place: (1 - place**2) ** 1.5,
        lambda place: np.minimum((1 - np.abs(place)) / 0.47, 1),
    ],
    ids=["gaussian", "power law", "trapezoid"],
)
def test_toes_that_blend_into_the_plate(rise):
    x = np.linspace(-30, 30, 6001)
    outline = Section(x, 2 * rise((x / 5).clip(-1, 1)), {})
    errors = [measure(*scanned(outline, seed=seed)).width_mm - 10 for seed in range(60)]
    assert np.percentile(np.abs(errors), 90) < 0.13


def test_a_wave_in_a_rough_plate_does_not_lengthen_a_leg():
    fillet = sections.fillet(6, 6, 0.2)
    x = np.arange(-25, 25, 0.12)
    wave = 0.35 * np.exp(-(((x - 5.5) / 2) ** 2)) * (x > 3)
    for seed in range(20):
        noise = np.random.default_rng(seed).normal(0, 0.09, len(x))
        bead = measure(x, np.interp(x, fillet.x, fillet.z) + wave + noise, joint="fillet")
        assert bead.right_leg_mm == pytest.approx(6.2, abs=0.6)


@pytest.mark.parametrize(
    "seen", [np.isfinite(X), np.abs(np.abs(X) - 9) > 1], ids=["whole", "shadowed"]
)
@pytest.mark.parametrize(
    "z",
    [
        np.where(np.abs(X) < 8, 4.0, 0),
        np.where(np.abs(X) < 8, (8 - X) / 5, 0),
        np.clip((8 - np.abs(X)) * 10, 0, 3),
    ],
    ids=["block", "wedge", "blurred edge"],
)
def test_what_has_a_square_edge_is_no_bead(z, seen):
    bead = measure(X[seen], noisy(z)[seen])
    assert bead.has_square_edge and not bead.valid and not bead.bare
    assert measure(X[seen], noisy(z)[seen], joint="wall").valid


def test_a_ripple_of_a_rough_plate_is_no_bead():
    assert measure(X, 4 * noisy(0 * X) + dome(0, 8, 0.35)).bare


def test_a_tall_arc_is_not_taken_for_an_ellipse():
    section = sections.bead("circular", 5, 2)
    errors = [measure(*scanned(section, LEVEL, seed)).width_mm - 5 for seed in range(40)]
    assert np.percentile(np.abs(errors), 95) < 0.08


def test_order_and_direction_do_not_matter():
    x, z = scanned(sections.bead("skewed", 8, 2))
    usual, shuffled = measure(x, z), np.random.default_rng(0).permutation(len(x))
    flipped = measure(x[::-1], 120 - z[::-1], z_down=True)
    for bead in (flipped, measure(x[shuffled], z[shuffled])):
        for name in ("width_mm", "height_mm", "area_mm2", "offset_mm", "left_toe_angle_deg"):
            assert getattr(bead, name) == pytest.approx(getattr(usual, name), abs=0.01)
    assert flipped.standoff_mm == pytest.approx(120, abs=0.02)
    assert flipped.crown_z_mm == pytest.approx(120 - usual.crown_z_mm, abs=0.01)


def test_shape_measures_of_a_parabola():
    bead = measure(X, noisy(dome(3, 8, 2)))
    assert bead.offset_mm == pytest.approx(3, abs=0.03)
    assert (bead.w2_mm, bead.w3_mm) == pytest.approx((8 * (2 / 3) ** 0.5, 8 * 0.5**0.5), abs=0.1)
    assert (bead.h1_mm, bead.h2_mm, bead.h3_mm) == pytest.approx((1.875, 2, 1.875), abs=0.02)
    assert bead.toe_angle_deg == pytest.approx(135, abs=4)
    assert bead.undercut_mm == bead.underfill_mm == 0
    assert bead.quality > 0.9


def test_undercut_underfill_and_misalignment():
    bead = measure(*scanned(sections.bead("circular", 9, 2, undercut=0.4, misalignment=0.8)))
    assert (bead.undercut_mm, bead.misalignment_mm) == pytest.approx((0.4, 0.8), abs=0.04)
    assert bead.width_mm == pytest.approx(9, abs=0.1)
    unfilled = measure(X, noisy(dome(0, 8, 2) - dome(6, 4, 0.6)))
    assert (unfilled.undercut_mm, unfilled.underfill_mm) == pytest.approx((0, 0.6), abs=0.04)


@pytest.mark.parametrize("step", [0.1, 0.4, 3.0])
def test_a_step_does_not_move_the_toes(step):
    for seed in range(10):
        bead = measure(*scanned(sections.bead("parabolic", 10, 2, misalignment=step), seed=seed))
        assert (bead.width_mm, bead.misalignment_mm) == pytest.approx((10, step), abs=0.15)


def test_fillet():
    section = sections.fillet(6, 7.5, 0.5, undercut=0.3)
    bead = measure(*scanned(section), joint="fillet")
    for name, value in section.truth.items():
        assert getattr(bead, name) == pytest.approx(value, abs=0.1), name


def test_a_bare_corner_has_no_fillet_and_a_plate_no_corner():
    assert measure(X, noisy(np.abs(X)), joint="fillet").bare
    assert "corner" in measure(X, noisy(dome(0, 8, 2)), joint="fillet").reason


def test_the_nearest_whole_bead_is_chosen():
    z = noisy(dome(-19, 8, 5) + dome(1, 6, 1.5) + dome(11, 6, 4))
    assert measure(X, z).height_mm == pytest.approx(1.5, abs=0.02)
    assert measure(X, z, offset_mm=10).height_mm == pytest.approx(4, abs=0.02)
    assert measure(X, z, window_min_mm=5).height_mm == pytest.approx(4, abs=0.02)


def test_a_wall_with_hidden_flanks():
    z = noisy(np.where(np.abs(X) < 2, 8 + dome(0, 4, 1), 0))
    seen = (X < 2) | (X > 4)
    wall = measure(X[seen], z[seen], joint="wall", previous_height_mm=7.5)
    assert (wall.height_mm, wall.layer_height_mm, wall.width_mm) == pytest.approx(
        (9, 1.5, 4), abs=0.06
    )
    assert math.isnan(wall.undercut_mm)
    assert wall.quality < 0.7


def test_reflections_and_a_ball_of_spatter_are_ignored():
    z = dome(0, 9, 2) + np.sqrt(np.maximum(0.16 - (X - 0.5) ** 2, 0)) + dome(-8, 0.9, 1.5)
    z[(X > -2.4) & (X < -2)] -= 15
    z[(X > 9) & (X < 12)] += 6
    bead = measure(X, noisy(z))
    assert (bead.height_mm, bead.area_mm2) == pytest.approx((2, 12), rel=0.01)


@pytest.mark.parametrize(
    "plate", [0 * X, X**2 / 800, -(X**2) / 2000, np.where(X > 1, 1.0, 0), -0.02 * np.abs(X)]
)
def test_no_bead_on_a_bare_plate(plate):
    for seed in range(10):
        bead = measure(*scanned(Section(X, plate, {}), Scanner(points=640), seed))
        assert not bead.valid
        assert math.isnan(bead.width_mm)


@pytest.mark.parametrize(
    ("seen", "reason"),
    [
        (np.abs(X) < 4, "no plate in view"),
        (np.abs(X) > 2.5, "hidden"),
        ((X < 3) | (X > 9), "hidden"),
        (X > 30, "no plate in view"),
    ],
)
def test_it_says_why_it_cannot_measure(seen, reason):
    bead = measure(X[seen], noisy(dome(0, 8, 2))[seen])
    assert not bead.valid
    assert reason in bead.reason


def test_a_bead_upside_down_is_a_hollow():
    bead = measure(*scanned(sections.bead("circular", 8, 2), LEVEL), z_down=True)
    assert bead.sunk
    assert bead.underfill_mm == pytest.approx(2, abs=0.1)
    assert "z runs the other way" in bead.reason


def garbled(seed):
    rng = np.random.default_rng(seed)
    section = sections.bead("elliptic", *rng.uniform(0.5, 15, 2))
    if seed % 3 == 0:
        section = sections.fillet(*rng.uniform(0.1, 12, 2), rng.uniform(-1, 2))
    points = int(rng.choice([5, 30, 60, 200, 800]))
    scanner = Scanner(points, rng.uniform(3, 60) / points, rng.choice([0, 0.02, 0.3]), 30, 0.1, 3)
    x, z = scanner.scan(section, rng)
    for _ in range(rng.integers(4)):
        hurt = np.abs(x - rng.uniform(-8, 8)) < rng.uniform(0, 4)
        x, z = [
            (x[~hurt], z[~hurt]),
            (x, z + hurt * rng.normal(0, 5)),
            (x + hurt * rng.normal(0, 1, len(x)), z),
            (x.round(), z.round(1)),
            (x, z * rng.choice([0, -1, 1e3, 1e50])),
        ][rng.integers(5)]
    return x, z


@settings(max_examples=400)
@given(st.integers(0, 10**9), st.sampled_from(["bead", "fillet"]))
@pytest.mark.filterwarnings("error")
def test_any_profile_gives_a_bead_or_a_reason(seed, joint):
    x, z = garbled(seed)
    bead = measure(x, z, joint=joint)
    assert bool(bead.reason) != bead.valid
    if bead.valid:
        assert min(bead.width_mm, bead.height_mm, bead.area_mm2) > 0
        assert bead.height_mm < 2 * math.hypot(np.ptp(x), np.ptp(z))
        assert 0 <= bead.quality <= 1
        assert not any(math.isinf(v) for v in asdict(bead).values() if isinstance(v, float))


def test_the_steps_as_python_stay_within_their_arrays_and_agree():
    agreed = 0
    for seed in range(300):
        arguments = *garbled(seed), Options(seed % 3 == 0, False, 1.5, 0.2, math.nan)
        with np.errstate(all="ignore"):
            as_python = measure_section(*arguments)
        agreed += np.allclose(as_python, compiled_measure()(*arguments), atol=0.01, equal_nan=True)
    assert agreed > 290  # rounding breaks a few ties the other way


def test_points_that_do_not_pair_up_never_reach_the_machine_code():
    with pytest.raises(ValueError, match="800 values of x, but 799"):
        measure(X, X[1:])
