from dataclasses import replace

import pytest

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core import paths
from weld_monitor.core.evidence import Status
from weld_monitor.samples import Frame, Header, Moment
from weld_monitor.senses.vision.classifier import DefectClassifier
from weld_monitor.senses.vision.splitter import RoiSplitter
from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.camera_sets import weld_stills
from weld_monitor.sim.process import WeldProcess

SIZES = [(320, 256), (1280, 1024)]


def judge_with(recipe):
    splitter, classifier = (
        RoiSplitter(recipe.vision),
        DefectClassifier(recipe.vision, recipe.context),
    )

    def judge(pixels):
        (regions,) = splitter.process(Frame(Header(), pixels), Moment(0))
        evidence = classifier.process(regions, Moment(0))[0]
        assert evidence.status is Status.OK, evidence.detail
        return evidence.defects

    return judge


@pytest.mark.parametrize("size", SIZES)
def test_the_mildest_burn_through_is_seen_in_its_first_frame(size):
    judge = judge_with(Recipe.model_validate({"vision": {"model": "sim-vision"}}))
    for seed in range(2000, 2010):
        camera, truth = SimCamera(seed, size=size), WeldProcess("good", seed).step(3.0)
        assert judge(camera.render(truth))["burn_through"] < 0.05
        onset = replace(truth, defect="burn_through", severity=0.4)
        assert judge(camera.render(onset))["burn_through"] > 0.9


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("task", "defect"), [("transfer", "irregular_transfer"), ("humping", "humping")]
)
def test_a_region_model_works_with_its_own_recipe(task, defect, size):
    judge = judge_with(load_recipe(paths.MODELS / f"sim-{task}" / "recipe.yaml"))
    for seed in range(2000, 2004):
        for label, pixels in weld_stills(task, seed, 2, size):
            assert (judge(pixels)[defect] > 0.5) == (label == defect)
