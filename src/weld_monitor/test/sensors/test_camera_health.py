import cv2
import numpy as np
import pytest

from weld_monitor.core.evidence import Status
from weld_monitor.core.frozen import LOOPED
from weld_monitor.recordings.images import read_frames
from weld_monitor.samples import Header
from weld_monitor.sensors.camera.health import ViewCheck
from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.camera_sets import weld_stills
from weld_monitor.sim.process import Truth

ARC, OTHER_ARC = (pixels for _, pixels in weld_stills("vision", 0, 2))


def test_a_camera_that_cycles_its_buffers_is_frozen_unless_it_is_a_looped_file():
    buffers = [ARC + np.uint8(n) for n in range(8)]
    assert statuses(buffers * 2)[-1] is Status.BROKEN
    view = ViewCheck()
    assert {view.check(each, Header(0, LOOPED)).status for each in buffers * 3} == {Status.OK}


def statuses(frames):
    view = ViewCheck()
    return [view.check(pixels).status for pixels in frames]


@pytest.mark.parametrize(
    ("pixels", "word"),
    [
        (np.zeros_like(ARC), "black"),
        (SimCamera(0).render(Truth(0, 0)), "black"),
        (np.full((3, 2, 3), 255, np.uint8), "saturated"),
        (cv2.multiply(ARC, 8), "saturated"),
        (np.full_like(ARC, 128), "fogged"),
        (ARC // 2 + 100, "fogged"),
        (cv2.GaussianBlur(ARC, (0, 0), 16), "fogged"),
    ],
)
def test_a_blinded_view_is_named(pixels, word):
    view = ViewCheck().check(pixels)
    assert view.status is Status.BLINDED
    assert word in view.fault


def test_a_frozen_arc_is_broken_until_it_moves():
    expected = [Status.OK] * 5 + [Status.BROKEN] * 2 + [Status.OK]
    assert statuses([ARC] * 7 + [OTHER_ARC]) == expected


def test_a_frame_that_comes_three_times_is_not_frozen():
    assert set(statuses([each for n in range(8) for each in [ARC + np.uint8(n)] * 3])) == {
        Status.OK
    }


@pytest.mark.parametrize("pixels", [np.zeros_like(ARC), ARC // 3])
def test_a_still_view_with_no_arc_is_neither_broken_nor_ok(pixels):
    assert statuses([pixels] * 20)[-1] is Status.BLINDED


def test_a_still_scene_with_faint_noise_is_not_frozen():
    rng = np.random.default_rng(0)
    frames = (ARC ^ (rng.random(ARC.shape) < 0.01) for _ in range(30))
    assert set(statuses(frames)) == {Status.OK}


def test_real_welds_raise_no_alarm(real_data):
    assert set(statuses(f.pixels for f in read_frames(real_data / "ss304"))) == {Status.OK}
    video = statuses(f.pixels for f in read_frames(real_data / "video"))
    assert set(video[180:550]) == {Status.OK}
    assert set(video[:170] + video[570:]) == {Status.BLINDED}
