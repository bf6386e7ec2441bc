import math
from collections import Counter

import numpy as np
import pytest
from rig import told

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Status
from weld_monitor.messages import codec
from weld_monitor.samples import Arc, CellState, Header, Moment, Profile
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.sense import BeadSense
from weld_monitor.senses.bead.teacher import BeadTeacher
from weld_monitor.sim.process import SetUp, Truth, WeldProcess
from weld_monitor.sim.profiler import SimProfiler


def recipe(**bead):
    return Recipe.model_validate({"procedure": {"plate_thickness_mm": 4}, "bead": bead})


def weld_samples(scenario, seed, setup=SetUp(), seconds=6.0):
    process, profiler = WeldProcess(scenario, seed, seconds, setup), SimProfiler(seed, setup)
    for _ in range(int(seconds * 25)):
        truth = process.step(0.04)
        cell = CellState(
            arc=Arc.ON if truth.arc_on else Arc.OFF, travel_speed_mm_s=truth.travel_speed_mm_s
        )
        yield Profile(Header(), *profiler.scan(truth)), Moment(truth.time_s, cell)


def defects_of(sense, samples):
    evidence = (sense.process(*sample)[0] for sample in samples)
    return Counter(name for each in evidence for name, p in each.defects.items() if p > 0.5)


def test_good_welds_show_no_defect_from_start_to_stop():
    sense = BeadSense(
        *told(recipe(width_mm=8, area_mm2=12.5, offset_mm=0, standoff_mm=100), "bead")
    )
    for seed in range(3):
        assert defects_of(sense, weld_samples("good", seed)).total() <= 1


@pytest.mark.parametrize("scenario", ["burn_through", "misalignment", "humping", "bead_drift"])
def test_faults_are_named(scenario):
    found = defects_of(
        BeadSense(*told(recipe(offset_mm=0, offset_tolerance_mm=0.3), "bead")),
        weld_samples(scenario, 3),
    )
    assert found.most_common(1)[0][0] == scenario
    assert found[scenario] > 25


def test_bare_plate_is_unknown_and_a_repeated_profile_broken():
    sense, plate = BeadSense(Recipe().bead), Profile(Header(), *SimProfiler(0).scan(Truth(0, 0)))
    evidence = [sense.process(plate, Moment(0.02 * count))[0] for count in range(5)]
    assert (evidence[0].status, evidence[0].detail) == (Status.UNKNOWN, "no bead")
    assert evidence[-1].status == Status.BROKEN
    empty = Profile(Header(), np.empty(0), np.empty(0))
    assert {sense.process(empty, Moment(1))[0].status for _ in range(5)} == {Status.UNKNOWN}
    assert sense.picture().shape == (270, 480, 3)


def test_an_open_joint_is_no_defect_until_the_laser_reaches_the_weld():
    sense, x, rng = (
        BeadSense(*told(recipe(lag_mm=20), "bead")),
        np.arange(-15, 15, 0.1),
        np.random.default_rng(0),
    )
    groove, cell = 100 + np.maximum(3 - np.abs(x), 0), CellState(arc=Arc.ON, travel_speed_mm_s=10)
    statuses = [
        sense.process(Profile(Header(), x, groove + rng.normal(0, 0.02, 300)), Moment(now, cell))[
            0
        ].status
        for now in (0, 1, 2, 3)
    ]
    assert statuses == [Status.UNKNOWN] * 3 + [Status.OK]


def test_the_result_is_a_message_and_a_picture():
    sense = BeadSense(Recipe().bead)
    assert sense.picture() is None
    _, bead = sense.process(*list(weld_samples("good", 0))[50])
    decoded = codec.decode(*codec.encode(bead), BeadGeometry)
    assert decoded.width_mm == bead.width_mm == pytest.approx(8, abs=0.3)
    assert math.isnan(decoded.throat_mm)
    assert len(np.unique(sense.picture())) > 3


def test_teaching_fits_another_cell_and_leaves_out_an_odd_weld(tmp_path):
    setup, teacher = SetUp.numbered(3), BeadTeacher(*told(recipe(), "bead"))
    for weld, own_setup in enumerate([setup, setup, SetUp.numbered(4), setup]):
        for sample in weld_samples("good", weld, own_setup, 3.0):
            teacher.study(weld, *sample)
    taught = teacher.conclude(tmp_path)
    assert [odd > 1 for odd in taught.oddness] == [False, False, True, False]
    assert taught.settings["area_mm2"] == pytest.approx(setup.bead_area_mm2, rel=0.03)
    smallest = {each.fault: float(each.smallest.split()[0]) for each in taught.sensitivities}
    assert len(smallest) == 4
    assert 0.2 < smallest["a step between the plates"] <= 1
    assert smallest["a bead off to one side"] > taught.settings["offset_tolerance_mm"]
    kept = teacher.conclude(tmp_path, keep_all=True).settings
    assert kept["area_tolerance_percent"] > taught.settings["area_tolerance_percent"]
    sense = BeadSense(*told(recipe(**taught.settings), "bead"))
    assert defects_of(sense, weld_samples("good", 9, setup)).total() <= 1
    assert defects_of(sense, weld_samples("lack_of_fusion", 9, setup))["toe_angle"] > 25


def test_teaching_with_no_bead_says_why(tmp_path):
    teacher = BeadTeacher(*told(recipe(z_down=False), "bead"))
    for sample in list(weld_samples("good", 0, seconds=3.0))[20:60]:
        teacher.study(0, *sample)
    with pytest.raises(InputError, match="z runs the other way"):
        teacher.conclude(tmp_path)


@pytest.mark.parametrize(("heights", "learnt"), [((12, 12.1, 11.9), True), ((8, 10, 12), False)])
def test_a_walls_height_is_learnt_from_the_same_layer(tmp_path, heights, learnt):
    rng, x = np.random.default_rng(0), np.arange(300) * 0.1 - 15

    def wall(height):
        z = np.where(np.abs(x) < 3, height - x**2 / 6, 0) + rng.normal(0, 0.01, len(x))
        return [(Profile(Header(), x, z + 1e-4 * n), Moment(0.1 * n)) for n in range(30)]

    start = {"joint": "wall", "z_down": False}
    teacher = BeadTeacher(*told(recipe(**start), "bead"))
    for weld, height in enumerate(heights):
        for sample in wall(height):
            teacher.study(weld, *sample)
    taught = teacher.conclude(tmp_path)
    assert ("height_mm" in taught.settings) == learnt
    assert taught.settings.get("layer_height_mm") == (
        None if learnt else pytest.approx(2, abs=0.05)
    )
    for height, is_off in ((12, False), (11.2, learnt)):
        sense = BeadSense(*told(recipe(**start, **taught.settings), "bead"))
        assert ("bead_drift" in defects_of(sense, wall(height))) == is_off
