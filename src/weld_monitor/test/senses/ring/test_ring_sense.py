import math

import cv2
import numpy as np
import pytest
from pydantic import ValidationError

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.evidence import Status
from weld_monitor.messages.codec import decode, encode
from weld_monitor.samples import Frame, Header, Moment
from weld_monitor.senses.ring.sense import RingInspector
from weld_monitor.senses.ring.settings import RingSettings
from weld_monitor.sim.ring import DEFECTS, simulate_part

GOOD = simulate_part(100_001, setup=1)


@pytest.fixture(scope="module")
def inspector():
    return RingInspector(load_recipe("ring").ring)


def inspect(inspector, pixels):
    return inspector.process(Frame(Header(), pixels), Moment(0.0))


def test_a_good_stained_part_is_accepted_and_measured_in_mm(inspector):
    inspection, evidence = inspect(inspector, GOOD.pixels)
    assert (inspection.result, inspection.part_type) == ("ok", GOOD.part_type)
    assert evidence.status == Status.OK
    assert max(evidence.defects.values()) < 0.5
    assert evidence.measures["width_mm"] == pytest.approx(GOOD.width_px * 0.02, abs=0.01)
    assert inspector.picture().shape[1:] == (900, 3)
    sent = decode(*encode(inspection), type(inspection))
    np.testing.assert_array_equal(sent.widths_px, inspection.widths_px)


@pytest.mark.parametrize("defect", DEFECTS)
def test_each_defect_is_rejected_by_name(inspector, defect):
    part = simulate_part(100_002, defect)
    inspection, evidence = inspect(inspector, part.pixels)
    assert inspection.result == "not_ok"
    assert evidence.defects[defect] >= 0.5
    if not math.isnan(part.angle_deg):
        assert abs((inspection.worst_deg - part.angle_deg + 180) % 360 - 180) < 12


def test_an_unwelded_part_is_rejected(inspector):
    pixels = cv2.circle(np.full((512, 640), 30, np.uint8), (320, 256), 220, 130, -1)
    assert inspect(inspector, pixels)[1].defects == {"missing_seam": 1}


def painted_over():
    pixels = GOOD.pixels.copy()
    seam_x = GOOD.x_px + GOOD.radius_px * 0.655
    face = float(np.median(pixels[int(GOOD.y_px), int(seam_x) + 15 : int(seam_x) + 45]))
    return cv2.circle(pixels, (int(seam_x), int(GOOD.y_px)), 22, (face / 3, face * 0.8, face), -1)


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [
        (np.zeros((512, 640), np.uint8), "no part is in view"),
        (cv2.resize(GOOD.pixels, None, fx=1.4, fy=1.4), "no part type has a radius"),
        (painted_over(), "a stain hides the seam"),
    ],
    ids=["empty", "other size", "opaque stain"],
)
def test_doubt_is_not_decidable(pixels, reason):
    inspector = RingInspector(load_recipe("ring", {"ring.surface": False}).ring)
    inspection, evidence = inspect(inspector, pixels)
    assert (inspection.result, evidence.status) == ("not_decidable", Status.UNKNOWN)
    assert reason in evidence.detail
    assert inspector.picture() is not None


@pytest.mark.parametrize("recipe", [Recipe(), load_recipe("ring", {"ring.model": ""})])
def test_nothing_is_accepted_without_limits_and_a_surface_model(recipe):
    inspection, evidence = inspect(RingInspector(recipe.ring, recipe.context), GOOD.pixels)
    assert inspection.found
    assert evidence.status == Status.UNKNOWN


def test_lowering_the_threshold_rejects_more(inspector):
    suspicion = inspect(inspector, GOOD.pixels)[0].suspicion
    strict = RingInspector(load_recipe("ring", {"ring.reject_probability": 0.99 * suspicion}).ring)
    assert inspect(strict, GOOD.pixels)[0].result == "not_ok"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"radius_mm": 4}, "either radius_px or radius_mm"),
        ({"max_offset_px": None, "max_offset_mm": 1}, "give mm_per_px"),
        ({"min_width_px": 20}, "cannot exist"),
    ],
)
def test_contradictory_limits_are_refused(change, message):
    part = {"radius_px": 200, "max_offset_px": 5, "min_width_px": 10, "max_width_px": 15}
    with pytest.raises(ValidationError, match=message):
        RingSettings(parts={"a": part | change})
