import cv2
import pytest

from weld_monitor.sim.camera_sets import write_set


@pytest.fixture
def frames(tmp_path):
    write_set("vision", tmp_path / "frames", welds=1, count=6)
    return tmp_path / "frames"


def test_it_draws_a_recipes_regions(weld, frames, tmp_path):
    recipe, picture = tmp_path / "job.yaml", tmp_path / "out.png"
    recipe.write_text("regions:\n  bead: {x: 0.25, y: 0.5, width: 0.5, height: 0.25}\n")
    (row,) = weld("preview", frames, "--recipe", recipe, "--frame", 2, "-o", picture, "--json").rows
    assert (row["region"], row["frame"], row["view"]) == ("bead", 2, "clear")
    coloured = cv2.imread(str(picture)).std(axis=2) > 0
    assert coloured[128:192, 80].all()
    assert not coloured[:, :80].any()


def test_it_proposes_regions_on_a_lit_frame_of_a_bag(weld, tmp_path):
    bag = tmp_path / "bag"
    assert weld("simulate", "good", "-o", bag, "--seconds", 1, "--sensors", "camera").code == 0
    rows = weld("preview", bag, "-o", tmp_path / "out.jpg", "--json").rows
    assert [row["region"] for row in rows] == ["metal_transfer", "arc", "pool_and_bead"]
    assert rows[0]["view"] == "clear"


def test_it_replaces_a_file_only_when_forced(weld, frames, tmp_path):
    picture = tmp_path / "mine.png"
    picture.write_text("mine")
    assert weld("preview", frames, "-o", picture).code == 2
    assert picture.read_text() == "mine"
    assert weld("preview", frames, "-o", picture, "--force").code == 0


def test_a_frame_past_the_end_is_refused(weld, frames, tmp_path):
    outcome = weld("preview", frames, "--frame", 6, "-o", tmp_path / "out.png")
    assert outcome.code == 2
    assert "0 to 5" in outcome.err
