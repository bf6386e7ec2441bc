from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from weld_monitor.samples import Arc, CellState, Header, Moment, Profile
from weld_monitor.senses.bead.sense import BeadSense
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.teacher import BeadTeacher
from weld_monitor.sim.process import WeldProcess
from weld_monitor.sim.profiler import SimProfiler

TYPED = BeadSettings(width_mm=8, area_mm2=12.5, standoff_mm=100, max_height_to_width=0.3)
TAUGHT = TYPED.model_copy(update={"allow_tacks": True, "standoff_tolerance_mm": 3.0})


def defects(stretches_mm, area=1.0, width=1.0, standoff_mm=0.0, settings=TAUGHT):
    """Those that last for 3 mm, in a good weld whose bead is changed over some stretches."""
    process, profiler, sense = WeldProcess("good", 1, 11), SimProfiler(1), BeadSense(settings)
    found = Counter()
    for _ in range(250):
        truth = process.step(0.04)
        inside_mm = max(min(truth.position_mm - a, b - truth.position_mm) for a, b in stretches_mm)
        share = np.clip(inside_mm / 2, 0, 1)
        truth = replace(
            truth,
            bead_area_mm2=truth.bead_area_mm2 * (1 + share * (area - 1)),
            bead_width_mm=truth.bead_width_mm * (1 + share * (width - 1)),
            standoff_mm=truth.standoff_mm + share * standoff_mm,
        )
        cell = CellState(arc=Arc.ON if truth.arc_on else Arc.OFF, travel_speed_mm_s=10)
        profile = Profile(Header(), *profiler.scan(truth))
        evidence, _ = sense.process(profile, Moment(truth.time_s, cell))
        found.update(name for name, probability in evidence.defects.items() if probability > 0.5)
    return {name for name, count in found.items() if count > 7}


@pytest.mark.parametrize(("area", "width"), [(1.1, 1.0), (1.2, 1.05), (1.45, 1.2)])
def test_a_tack_is_no_defect(area, width):
    assert not defects([(30, 48)], area, width)


@pytest.mark.parametrize(
    ("stretches_mm", "area", "width", "defect"),
    [
        ([(30, 90)], 1.2, 1.1, "bead_drift"),
        ([(30, 48)], 1.9, 1.4, "bead_drift"),
        ([(30, 48)], 1.1, 0.92, "peaked_bead"),
        ([(30, 48)], 1.1, 1.6, "bead_drift"),
        ([(25, 35), (43, 53), (61, 71)], 1.5, 1.2, "humping"),
    ],
    ids=["too long", "too large", "narrower", "spread flat", "again and again"],
)
def test_other_swellings_are(stretches_mm, area, width, defect):
    assert defect in defects(stretches_mm, area, width)


def test_the_stick_out_may_change_a_little():
    assert not defects([(30, 90)], standoff_mm=2)
    assert defects([(30, 90)], standoff_mm=4) == {"bead_drift"}


def test_a_typed_recipe_keeps_to_its_own_limits():
    assert "bead_drift" in defects([(30, 48)], 1.45, 1.2, settings=TYPED)
    assert defects([(30, 90)], standoff_mm=2, settings=TYPED) == {"bead_drift"}


@pytest.mark.parametrize(
    ("given", "taught"),
    [({}, (True, 3.0)), ({"allow_tacks": False, "standoff_tolerance_mm": 1}, (False, 1.0))],
)
def test_teaching_allows_for_both_unless_it_is_told_otherwise(tmp_path, given, taught):
    teacher = BeadTeacher(BeadSettings(**given))
    process, profiler = WeldProcess("good", 1, 5), SimProfiler(1)
    cell = CellState(arc=Arc.ON, travel_speed_mm_s=10)
    for _ in range(100):
        truth = process.step(0.04)
        teacher.study(0, Profile(Header(), *profiler.scan(truth)), Moment(truth.time_s, cell))
    limits = teacher.conclude(tmp_path).settings
    assert (limits["allow_tacks"], limits["standoff_tolerance_mm"]) == taught
