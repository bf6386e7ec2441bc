from dataclasses import replace

import numpy as np
import pytest

from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.senses.bead.geometry import NO_BEAD, BeadGeometry
from weld_monitor.senses.bead.iso5817 import LevelScreen, load_limits
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.survey import find_welds

BUTT = BeadSettings(joint="butt")
SOUND = BeadGeometry(
    valid=True, width_mm=10, height_mm=1.5, area_mm2=10, left_toe_angle_deg=155,
    undercut_mm=0, underfill_mm=0, misalignment_mm=0.1, floor_mm=0.06,
)  # fmt: skip
BARE = BeadGeometry(reason=NO_BEAD)


def welds(beads, settings=BUTT):
    return find_welds(beads, 0.5 * np.arange(len(beads)), settings)


def seam(length_mm, start_mm, end_mm, **changes):
    odd = replace(SOUND, **changes)
    return [odd if start_mm <= index / 2 < end_mm else SOUND for index in range(2 * length_mm)]


def levels(beads, thickness, settings=BUTT):
    grades, _ = welds(beads, settings)[0].screen(load_limits(), thickness)
    return {grade.imperfection: grade.level for grade in grades}


def found(weld):
    return {stretch.finding: (stretch.start_mm, stretch.end_mm) for stretch in weld.stretches}


@pytest.mark.parametrize(
    ("name", "changes", "level"),
    [
        ("undercut", {"undercut_mm": 0.25}, "B"),
        ("undercut", {"undercut_mm": 0.4}, "C"),
        ("undercut", {"undercut_mm": 0.9}, "D"),
        ("undercut", {"undercut_mm": 1.1}, "below D"),
        ("excess_weld_metal", {"height_mm": 2.3}, "C"),
        ("toe_angle", {"right_toe_angle_deg": 100}, "D"),
        ("misalignment", {"misalignment_mm": 0.8}, "C"),
    ],
)
def test_levels_of_a_6_mm_butt_weld(name, changes, level):
    graded = levels(seam(100, 40, 50, **changes), 6)
    assert graded.pop(name) == level
    assert set(graded.values()) == {"B", "not assessed"}


@pytest.mark.parametrize(
    ("length", "imperfect", "level"),
    [(200, 24, "C"), (200, 27, "below D"), (60, 14, "C"), (60, 17, "below D")],
)
def test_short_imperfections(length, imperfect, level):
    assert levels(seam(length, 20, 20 + imperfect, undercut_mm=0.15), 2)["undercut"] == level


def test_short_imperfections_add_up_within_100_mm():
    stretch = seam(40, 10, 25, undercut_mm=0.15)
    assert levels(stretch * 3, 2)["undercut"] == "below D"
    assert levels((stretch + [SOUND] * 200) * 3, 2)["undercut"] == "C"


def test_what_is_not_known_is_not_assessed():
    graded = levels([SOUND] * 100, None)
    assert graded["undercut"] == graded["cracks"] == "not assessed"
    assert graded["excess_weld_metal"] == "B"
    assert levels(seam(100, 20, 80, undercut_mm=np.nan), 6)["undercut"] == "not assessed"


def test_fillet_limits():
    fillet = replace(SOUND, left_leg_mm=5, right_leg_mm=7.5, throat_mm=3.6, convexity_mm=0.4)
    graded = levels([fillet] * 40, 8, BeadSettings(joint="fillet", throat_mm=4))
    assert (graded["unequal_legs"], graded["throat_too_small"]) == ("C", "below D")
    checks = LevelScreen(load_limits(), "C", BeadSettings(joint="fillet"), 8).check(fillet)
    assert "throat_too_small" not in checks


def test_starts_stops_and_gaps_are_placed():
    ramp = [replace(SOUND, area_mm2=area, width_mm=area) for area in range(1, 9)]
    unseen = [BeadGeometry(reason="a toe is hidden")] * 40
    bead = [*ramp, *[SOUND] * 40, *unseen, *[SOUND] * 40, *ramp[::-1]]
    first, second = welds([*[BARE] * 20, *bead, *[BARE] * 40, *[SOUND] * 10])
    assert found(first) == {"start": (10, 14), "not measured": (34, 54), "stop": (74, 78)}
    assert found(second)["start"][0] == 98


def test_necking_and_humping_are_placed():
    necked = found(welds(seam(100, 50, 58, width_mm=7, area_mm2=6))[0])
    assert necked["necking"] == pytest.approx((50, 58), abs=1)
    assert "humping" not in necked
    wave = 10 + 3 * np.sin(np.arange(80) * 2 * np.pi / 16)
    humped = found(
        welds([*[SOUND] * 80, *(replace(SOUND, area_mm2=a) for a in wave), *[SOUND] * 80])[0]
    )
    assert humped["humping"] == pytest.approx((40, 80), abs=7)
    assert "necking" not in humped


def test_users_can_replace_the_limits(tmp_path):
    path, shipped = tmp_path / "own.yaml", (paths.CONFIG / "iso5817.yaml").read_text()
    path.write_text(shipped.replace("C: {t: 0.15, max: 4}", "C: {base: 0.07}"))
    assert LevelScreen(load_limits(str(path)), "C", BUTT, 6).check(SOUND)["misalignment"].excess > 0
    path.write_text(shipped.replace("imperfection: undercut", "imperfection: cracks"))
    with pytest.raises(InputError, match="must be one of undercut"):
        load_limits(str(path))
