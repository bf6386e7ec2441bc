import numpy as np
import pytest
from rig import SILENT, Rig

from weld_monitor.core.topics import SEAM_VIEW, TRANSFORMS
from weld_monitor.core.torch_path import TorchPath
from weld_monitor.display.colours import GREEN, GREY, RED
from weld_monitor.display.component import transforms
from weld_monitor.display.markers import SEAM_FRAME, scene, scene_on_robot
from weld_monitor.messages import cdr, codec
from weld_monitor.samples import CellState, Header


def through_cdr(topic, fields):
    return cdr.deserialise(topic.ros_type, codec.encode_fields(topic.ros_type, fields))


@pytest.mark.parametrize(
    ("vision", "colours"),
    [({}, [GREEN]), ({"burn_through": 1.0}, [GREY, RED]), (SILENT, [GREY, GREY])],
)
def test_the_seam_is_green_only_if_the_weld_is_ok(vision, colours):
    rig = Rig().ignite().run(1, vision=vision)
    weld = rig.finish()
    markers = through_cdr(SEAM_VIEW, {"markers": scene(rig.command, weld, TorchPath())}).markers
    seam = [marker for marker in markers if marker.type == marker.CYLINDER]
    assert [(m.color.r, m.color.g, m.color.b) for m in seam] == [pytest.approx(c) for c in colours]
    assert sum(marker.scale.z for marker in seam) == pytest.approx(weld.length_mm / 100)


def test_the_markers_frame_has_a_transform():
    (transform,) = through_cdr(TRANSFORMS, transforms(Header(5))).transforms
    assert (transform.child_frame_id, transform.transform.rotation.w) == (SEAM_FRAME, 1)


def test_findings_are_drawn_on_the_path_that_the_torch_took():
    rig, path = Rig().ignite().run(1).run(1, vision={"burn_through": 1.0}), TorchPath()
    weld = rig.finish()
    for place_mm in np.arange(0, weld.length_mm, 0.5):
        x_mm, y_mm = 500 + 20 * np.sin(place_mm / 20), 20 * np.cos(place_mm / 20)
        path.follow(place_mm, CellState(x_mm=x_mm, y_mm=y_mm, z_mm=0.0, robot_frame="base"))
    markers = through_cdr(SEAM_VIEW, {"markers": scene_on_robot(weld, path)}).markers
    assert {marker.header.frame_id for marker in markers} == {"base"}
    points = [point for marker in markers for point in marker.points]
    assert [np.hypot(p.x - 0.5, p.y) for p in points] == pytest.approx([0.02] * len(points))
    (spot,) = (marker.pose.position for marker in markers if marker.type == marker.SPHERE)
    along_mm = 20 * np.arctan2(spot.x - 0.5, spot.y)
    assert along_mm == pytest.approx(weld.findings[0].start_mm, abs=0.5)
    enlarged = through_cdr(SEAM_VIEW, {"markers": scene(rig.command, weld, path)}).markers
    assert sum(len(marker.points) for marker in enlarged) == len(points)
