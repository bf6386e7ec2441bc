from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

from weld_monitor.sensors.camera.health import View, ViewCheck
from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.camera_sets import weld_stills, write_set
from weld_monitor.sim.process import SetUp, Truth, WeldProcess
from weld_monitor.sim.scenarios import DEFECTS

WELDING = WeldProcess("good", 0).step(2.0)


def difference(first, second):
    return cv2.absdiff(first, second).mean()


def test_a_seed_repeats_and_another_differs():
    first = SimCamera(1).render(WELDING)
    assert (first.shape, first.dtype) == ((256, 320), np.uint8)
    assert np.array_equal(first, SimCamera(1).render(WELDING))
    assert difference(first, SimCamera(2).render(WELDING)) > 3


def test_the_full_size_shows_the_same_scene():
    full = SimCamera(1, size=(1280, 1024)).render(WELDING)
    shrunk = cv2.resize(full, (320, 256), interpolation=cv2.INTER_AREA)
    assert full.shape == (1024, 1280)
    assert difference(shrunk, SimCamera(1).render(WELDING)) < 1.5


def test_with_the_arc_off_it_is_dim_and_never_repeats():
    camera = SimCamera(1)
    frames = [camera.render(Truth(0, 0)) for _ in range(20)]
    assert np.max(frames) < 40
    assert all(difference(*pair) > 0.5 for pair in pairwise(frames))


def test_mild_burn_through_is_plain_at_once_and_mild_lack_of_penetration_is_not():
    def changed_pixels(defect):
        flawed = SimCamera(1).render(replace(WELDING, defect=defect, severity=0.4))
        return np.count_nonzero(cv2.absdiff(flawed, SimCamera(1).render(WELDING)) > 100)

    assert changed_pixels("burn_through") > 500
    assert changed_pixels("lack_of_penetration") < 50


@pytest.mark.parametrize("number", range(8))
def test_every_set_up_gives_a_clear_view_of_every_defect(number):
    setup = SetUp.numbered(number)
    for seed, scenario in enumerate(("good", *DEFECTS)):
        process, camera = WeldProcess(scenario, seed, setup=setup), SimCamera(seed, setup)
        for _ in range(7):
            assert ViewCheck().check(camera.render(process.step(1.0))) is View.CLEAR


def test_stills_are_good_before_the_onset_and_flawed_after():
    labels = [label for label, _ in weld_stills("vision", 2, 8)]
    assert labels == ["good"] * 2 + ["burn_through"] * 6


def test_a_set_is_written_as_class_and_run_folders(tmp_path):
    write_set("transfer", tmp_path, welds=2, count=1)
    files = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.pgm"))
    assert files == ["good/seed_0/0.pgm", "irregular_transfer/seed_1/0.pgm"]
