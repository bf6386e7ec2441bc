import cv2
import numpy as np
import pytest
from made_frames import weld_frames

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Status
from weld_monitor.inference.image_model import Thresholds, choose_label
from weld_monitor.messages.codec import decode, encode
from weld_monitor.samples import Frame, Header, Moment, Region, Regions
from weld_monitor.senses.vision.classifier import DefectClassifier
from weld_monitor.senses.vision.splitter import RoiSplitter

NOISE = np.random.default_rng(0).integers(0, 256, (256, 320), np.uint8)


def stage(regions=None, **vision):
    recipe = Recipe.model_validate({"regions": regions or {}, "vision": vision})
    splitter, classifier = (
        RoiSplitter(recipe.vision),
        DefectClassifier(recipe.vision, recipe.context),
    )

    def judge(pixels):
        (sample,) = splitter.process(Frame(Header(7, "camera"), pixels), Moment(0))
        return classifier.process(sample, Moment(0))

    return judge, classifier


def test_a_defect_is_named_and_a_good_weld_is_not():
    judge, _ = stage(model="sim-vision")
    good, _ = judge(weld_frames("good", 5001)[0])
    bad, result = judge(weld_frames("burn_through", 5002)[0])
    assert good.status == bad.status == Status.OK
    assert max(good.defects.values()) < 0.5 < bad.defects["burn_through"]
    assert "good" not in bad.defects
    received = decode(*encode(result), type(result))
    assert (received.label, received.region, received.width) == ("burn_through", "frame", 320)


def test_a_defect_is_explained_by_its_clean_frame_and_a_heat_map_that_peaks_on_it():
    judge, classifier = stage(model="sim-vision")
    judge(weld_frames("good", 5001)[0])
    assert len(classifier.explanation()) == 1
    judge(frame := weld_frames("burn_through", 5002)[0])
    clean, heat = classifier.explanation()
    assert np.array_equal(clean[..., 0], cv2.resize(frame, clean.shape[1::-1]))
    is_hot = heat[..., 2].astype(int) - heat[..., 0] > 100
    assert 0 < is_hot.mean() < 0.15
    assert clean[is_hot].mean() > 1.5 * clean.mean()  # it is on the pool
    assert heat[is_hot].std(axis=0).min() > 15  # the hole shows through


def test_another_process_is_unknown_to_the_default_model():
    judge, _ = stage()
    for pixels in (NOISE, *(weld_frames("good", seed, seed, 1)[0] for seed in range(4))):
        evidence = judge(pixels)[0]
        assert (evidence.status, evidence.defects) == (Status.UNKNOWN, {})
        assert "unlike the training frames" in evidence.detail


def test_camera_faults_are_not_weld_defects():
    judge, classifier = stage(model="sim-vision")
    for level in (0, 255):
        (evidence,) = judge(np.full((256, 320), level, np.uint8))
        assert (evidence.status, evidence.defects) == (Status.BLINDED, {})
    assert classifier.picture().shape == (512, 640, 3)
    frame = weld_frames("good", 5001)[0]
    assert [judge(frame)[0].status for _ in range(8)][::7] == [Status.OK, Status.BROKEN]


def test_the_worst_region_decides_and_doubt_is_never_good():
    _, classifier = stage({"left": {}, "right": {}}, model="sim-vision")
    good, bad = weld_frames("good", 5001), weld_frames("burn_through", 5002)

    def evidence(left, right):
        regions = Region("left", 0, 0, left), Region("right", 320, 0, right)
        return classifier.process(Regions(Header(), 640, 256, regions), Moment(0))[0]

    whole, half = evidence(good[0], bad[0]), evidence(bad[1], NOISE)
    assert whole.defects["burn_through"] > 0.5 and whole.is_judged_whole()
    assert half.defects["burn_through"] > 0.5 and not half.is_judged_whole()
    assert evidence(good[1], NOISE).status == Status.UNKNOWN
    assert classifier.picture().any()
    with pytest.raises(InputError, match="'right' is missing"):
        classifier.process(Regions(Header(), 9, 9, (Region("left", 0, 0, NOISE),)), Moment(0))


def test_each_region_has_its_model_or_none():
    regions = {"all": {}, "bead": {"height": 0.3, "squares": 3}, "spare": {}}
    judge, classifier = stage(regions, models={"all": "sim-vision", "spare": ""})
    _, *results = judge(weld_frames("good", 5001)[0])
    models = [(result.region, result.model) for result in results]
    assert models == [("all", "sim-vision"), *[("bead", "tig-ss304")] * 3]
    assert classifier.describe()["model"] == "sim-vision, tig-ss304"


def test_the_recipe_says_what_a_class_stands_for():
    judge, _ = stage(model="sim-vision", defects={"burn_through": "hole", "humping": "good"})
    defects = judge(weld_frames("burn_through", 5002)[0])[0].defects
    assert defects["hole"] > 0.5
    assert not {"burn_through", "humping"} & defects.keys()


@pytest.mark.parametrize(
    ("vision", "cause"),
    [
        ({"models": {"pool": "sim-vision"}}, "no region 'pool'"),
        ({"models": {"frame": ""}}, "no region to judge"),
        ({"defects": {"good": "porosity"}}, "no class named good"),
        ({"defects": {"burnthrough": "good"}}, "'burnthrough'"),
        ({"looks": {"frame": "missing.npz"}}, "missing.npz"),
    ],
)
def test_a_wrong_recipe_is_refused_at_the_start(vision, cause):
    with pytest.raises(InputError, match=cause):
        stage(**vision)


@pytest.mark.parametrize(
    ("probabilities", "novelty", "label"),
    [
        ((0.9, 0.1), 0.5, "good"),
        ((0.75, 0.25), 0.5, "unknown"),
        ((0.25, 0.75), 0.5, "hole"),
        ((0.4, 0.6), 0.5, "unknown"),
        ((0.9, 0.1), 1.1, "unknown"),
        ((0.9, 0.1), np.nan, "unknown"),
        ((np.nan, np.nan), 0.5, "unknown"),
    ],
)
def test_good_needs_the_most_certainty(probabilities, novelty, label):
    thresholds = Thresholds(min_probability=0.7, good_probability=0.8)
    assert choose_label(["good", "hole"], np.array(probabilities), novelty, thresholds) == label
