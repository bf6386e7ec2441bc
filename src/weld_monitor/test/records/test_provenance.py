import hashlib

from weld_monitor.app.recipe import Recipe
from weld_monitor.inference.model import load_model
from weld_monitor.records.provenance import provenance


def of(**values):
    return provenance("", Recipe.model_validate(values))


def test_a_model_is_named_with_its_hash():
    model = of(vision={"model": "tig-ss304"}).models["vision.model"]
    assert (model.name, model.sha256) == ("tig-ss304", load_model("tig-ss304").sha256())


def test_the_hash_follows_values_and_contents_but_not_places(tmp_path):
    for name, content in (("a", "1"), ("b", "1"), ("c", "2")):
        (tmp_path / name).write_text(content)
    a, b, c = (of(bead={"calibration": str(tmp_path / name)}) for name in "abc")
    assert a.recipe == b.recipe != c.recipe
    assert c.models["bead.calibration"].sha256 == hashlib.sha256(b"2").hexdigest()
    assert of().recipe != of(procedure={"travel_speed_mm_s": 11}).recipe


def test_a_camera_password_stays_out_of_records():
    origin = of(camera={"source": "rtsp://me:secret@camera.invalid/1"})
    assert "secret" not in repr(origin)
