import pytest
from rig import SILENT, Rig

from weld_monitor.core.topics import SEAM_VIEW, TRANSFORMS
from weld_monitor.display.component import transforms
from weld_monitor.display.markers import GREEN, GREY, RED, SEAM_FRAME, scene
from weld_monitor.messages import cdr, codec
from weld_monitor.samples import Header


def through_cdr(topic, fields):
    return cdr.deserialise(topic.ros_type, codec.encode_fields(topic.ros_type, fields))


@pytest.mark.parametrize(
    ("vision", "colours"),
    [({}, [GREEN]), ({"burn_through": 1.0}, [GREY, RED]), (SILENT, [GREY, GREY])],
)
def test_the_seam_is_green_only_if_the_weld_is_ok(vision, colours):
    rig = Rig().ignite().run(1, vision=vision)
    weld = rig.finish()
    markers = through_cdr(SEAM_VIEW, {"markers": scene(rig.command, weld)}).markers
    seam = [marker for marker in markers if marker.type == marker.CYLINDER]
    assert [(m.color.r, m.color.g, m.color.b) for m in seam] == [pytest.approx(c) for c in colours]
    assert sum(marker.scale.z for marker in seam) == pytest.approx(weld.length_mm / 100)


def test_the_markers_frame_has_a_transform():
    (transform,) = through_cdr(TRANSFORMS, transforms(Header(5))).transforms
    assert (transform.child_frame_id, transform.transform.rotation.w) == (SEAM_FRAME, 1)
