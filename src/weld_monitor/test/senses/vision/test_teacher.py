import math

import numpy as np
import pytest
from made_frames import weld_frames
from rig import told

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Status
from weld_monitor.samples import Frame, Header, Moment, Region, Regions
from weld_monitor.senses.vision.classifier import DefectClassifier
from weld_monitor.senses.vision.splitter import RoiSplitter
from weld_monitor.senses.vision.teacher import VisionTeacher

SETUP = 5


def whole(pixels):
    return Regions(Header(), 320, 256, (Region("frame", 0, 0, pixels),))


def teach(welds, folder, **vision):
    teacher = VisionTeacher(Recipe.model_validate({"vision": vision}).vision)
    for weld, frames in enumerate(welds):
        for index, pixels in enumerate(frames):
            teacher.study(weld, whole(pixels), Moment(0.2 * index))
    return teacher.conclude(folder)


@pytest.fixture(scope="module")
def good_welds():
    return [weld_frames("good", seed, SETUP) for seed in range(5)]


def test_a_taught_look_passes_good_welds_and_finds_a_hole(good_welds, tmp_path):
    taught = teach(good_welds, tmp_path)
    assert max(taught.oddness) < 1
    recipe = Recipe.model_validate({"vision": taught.settings}, context={"folder": tmp_path})
    classifier = DefectClassifier(recipe.vision, recipe.context)

    def anomaly(scenario, seed):
        frames = weld_frames(scenario, seed, SETUP, 3)
        evidence = [classifier.process(whole(pixels), Moment(0))[0] for pixels in frames]
        assert all(
            e.status == Status.OK and list(e.defects) == ["anomaly", "unusual"] for e in evidence
        )
        return np.median([e.defects["anomaly"] for e in evidence])

    assert max(anomaly("good", seed) for seed in range(10, 16)) < 0.5 < anomaly("burn_through", 20)
    other = recipe.vision.model_copy(update={"models": {"frame": "sim-vision"}})
    with pytest.raises(InputError, match="another model"):
        DefectClassifier(*told(recipe.model_copy(update={"vision": other}), "vision"))


def test_faulty_and_unseen_welds_are_odd(good_welds, tmp_path):
    dark = [np.zeros((256, 320), np.uint8)] * 8
    oddness = teach([*good_welds, dark, weld_frames("burn_through", 20, SETUP)], tmp_path).oddness
    assert max(oddness[:5]) < 1 < oddness[6]
    assert oddness[5] == math.inf
    with pytest.raises(InputError, match="only 2"):
        teach([*good_welds[:2], dark], tmp_path)


def test_a_named_model_keeps_its_classes_only_where_it_fits(good_welds, tmp_path):
    known = [weld_frames("good", seed) for seed in range(5001, 5004)]
    assert teach(known, tmp_path, model="sim-vision").settings["looks"] == {}
    taught = teach(good_welds[:3], tmp_path, model="tig-ss304")
    assert list(taught.settings["looks"]) == ["frame"]
    assert "did not find these welds good" in taught.notes[0]


def test_a_region_inside_another_is_left_to_that_one(good_welds, tmp_path):
    inner = {"x": 0.1, "y": 0.1, "width": 0.5, "height": 0.5}
    recipe = Recipe.model_validate(
        {"regions": {"all": {}, "arc": inner, "wire": {**inner, "contours": True}}}
    )
    teacher, splitter = VisionTeacher(recipe.vision, recipe.context), RoiSplitter(recipe.vision)
    for weld, frames in enumerate(good_welds[:3]):
        for index, pixels in enumerate(frames):
            moment = Moment(0.2 * index)
            teacher.study(weld, splitter.process(Frame(Header(), pixels), moment)[0], moment)
    settings = teacher.conclude(tmp_path).settings
    assert (list(settings["looks"]), settings["models"]["arc"]) == (["all", "wire"], "")
