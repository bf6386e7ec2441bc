import math

import cv2
import numpy as np
import pytest
from made_frames import weld_frames

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Status
from weld_monitor.samples import Arc, Frame, Header, Moment, Region, Regions
from weld_monitor.senses.vision.classifier import DefectClassifier
from weld_monitor.senses.vision.look_fitting import moved
from weld_monitor.senses.vision.scout import RegionScout
from weld_monitor.senses.vision.settings import RegionSettings
from weld_monitor.senses.vision.splitter import RoiSplitter
from weld_monitor.senses.vision.teacher import VisionTeacher
from weld_monitor.senses.vision.trained_regions import regions_trained_for, state_region
from weld_monitor.sim.camera import SimCamera
from weld_monitor.sim.camera_upsets import CameraUpsets
from weld_monitor.sim.process import SetUp, WeldProcess

SETUP = 5


def whole(pixels):
    return Regions(Header(), 320, 256, (Region("frame", 0, 0, pixels),))


def settings(folder=None, **vision):
    return Recipe.model_validate({"vision": vision}, context={"folder": folder}).vision


def teach(welds, folder, keep_all=False, idle=(), **vision):
    teacher = VisionTeacher(settings(**vision))
    for weld, frames in enumerate(welds):
        for index, pixels in enumerate(frames):
            teacher.study(weld, whole(pixels), Moment(0.2 * index))
    for index, pixels in enumerate(idle):
        teacher.study_idle(whole(pixels), Moment(100 + index))
    return teacher.conclude(folder, keep_all)


def judged(vision, frames):
    classifier = DefectClassifier(vision)
    return [classifier.process(whole(p), Moment(n / 25))[0] for n, p in enumerate(frames)]


def lit_cell(level, lamp=None, count=12):
    """A textured scene with sensor noise. A lamp has a wide halo, as an arc has."""
    rng = np.random.default_rng(0)
    scene = level * cv2.resize(rng.uniform(0.2, 1.4, (16, 20)), (320, 256), interpolation=0)
    if lamp:
        y, x = np.mgrid[:256, :320]
        scene += 240 / (1 + (np.hypot(x - lamp[0], y - lamp[1]) / 35) ** 2)
    return [rng.normal(scene, 2).clip(0, 255).astype(np.uint8) for _ in range(count)]


@pytest.fixture(scope="module")
def good_welds():
    return [weld_frames("good", seed, SETUP) for seed in range(5)]


@pytest.fixture(scope="module")
def taught(good_welds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    lesson = teach(good_welds, folder, idle=lit_cell(15, lamp=(60, 200)))
    return lesson, settings(folder, **lesson.settings)


@pytest.mark.parametrize("upset", [(0, 0, 1), (0.03, -0.03, 1.2), (-0.03, 0.03, 0.8)])
def test_good_welds_pass_in_another_pose_and_exposure(taught, upset):
    frames = [moved(pixels, *upset) for pixels in weld_frames("good", 10, SETUP)]
    evidence = judged(taught[1], frames)
    assert {(one.status, one.arc) for one in evidence} == {(Status.OK, Arc.ON)}
    assert np.median([max(one.defects.values()) for one in evidence]) < 0.1


def test_a_hole_is_an_anomaly_that_is_worded_and_outlined(taught):
    frames = weld_frames("good", 11, SETUP)[:4]
    x, y = cv2.minMaxLoc(cv2.blur(frames[0], (25, 25)))[3]
    classifier = DefectClassifier(taught[1])
    for pixels in frames:
        holed = cv2.circle(pixels.copy(), (x, y), 20, 25, cv2.FILLED)
        evidence = classifier.process(whole(holed), Moment(0))[0]
    assert (evidence.defects["anomaly"] > 0.95, evidence.arc) == (True, Arc.ON)
    assert "above its limit of" in evidence.reasons["anomaly"]
    picture = classifier.picture().astype(int)
    rows, columns = np.nonzero(picture[..., 2] - picture[..., 1] > 180)
    assert np.hypot(columns / 2 - x, rows / 2 - y).max() < 45
    assert picture[2 * y, 2 * x].tolist() == [25, 25, 25]


def test_thick_smoke_on_the_dark_nozzle_is_no_spot_but_a_hole_shows(tmp_path, monkeypatch):
    lesson = teach([weld_frames("good", seed, 21) for seed in range(5)], tmp_path)
    monkeypatch.setattr(CameraUpsets, "_puff", lambda *_: 0.6)

    def defects(scenario, seed):
        process = WeldProcess(scenario, seed, 5.0, SetUp.numbered(21, harsh=True))
        camera = SimCamera(seed, process.setup)
        for _ in range(150):
            camera.pass_over(process.step(0.02))
        frames = [camera.render(process.step(0.02)) for _ in range(6)]
        return judged(settings(tmp_path, **lesson.settings), frames)[-1].defects

    assert defects("good", 12)["unusual"] < 0.5 < defects("burn_through", 10)["anomaly"]


def test_the_lesson_says_what_it_can_detect(taught):
    lesson, _ = taught
    assert max(lesson.oddness) < 1
    hole = lesson.sensitivities[0]
    assert (hole.fault, hole.largest_tried) == ("a dark hole", "4% of the frame")
    assert float(hole.smallest.partition("%")[0]) <= 1.5


def test_a_look_refuses_another_model(taught):
    other = taught[1].model_copy(update={"models": {"frame": "sim-vision"}})
    with pytest.raises(InputError, match="another model"):
        DefectClassifier(other)
    with pytest.raises(InputError, match="has no look"):
        DefectClassifier(settings(model="look-features"))


@pytest.mark.parametrize("scene", [lit_cell(60), lit_cell(160), lit_cell(15, lamp=(60, 200))])
def test_a_lit_idle_cell_has_no_arc_before_or_after_a_weld(taught, scene):
    weld = weld_frames("good", 12, SETUP)
    arcs = [one.arc for one in judged(taught[1], [*scene[:6], *weld, *scene[6:]])]
    assert arcs[:6] == [Arc.OFF] * 6
    assert set(arcs[6:-6]) == {Arc.ON}
    assert arcs[-3:] == [Arc.OFF] * 3


def away_from_arc(pixels):
    x, y = cv2.minMaxLoc(cv2.blur(pixels, (25, 25)))[3]
    rows, columns = np.mgrid[:256, :320]
    return np.hypot(columns - x, rows - y)


def test_a_crater_that_glows_in_a_lit_cell_is_no_arc_but_one_in_smoke_may_be(taught):
    weld = weld_frames("good", 12, SETUP)
    glow = 110 * np.exp(-((away_from_arc(weld[0]) / 15) ** 2)) + 20
    idle = [(0.7 * cell + glow).clip(0, 255).astype(np.uint8) for cell in lit_cell(110, count=3)]
    smoky = [(0.6 * pixels + 70).astype(np.uint8) for pixels in weld[:3]]
    assert {one.arc for one in judged(taught[1], weld + idle)[-3:]} == {Arc.OFF}
    assert {one.arc for one in judged(taught[1], weld + smoky)[-3:]} == {Arc.UNKNOWN}


def test_a_fading_arc_is_doubted_but_one_that_stays_weak_or_drops_at_once_is_an_anomaly(taught):
    weld = weld_frames("good", 12, SETUP, count=50)
    away = away_from_arc(weld[0])

    def evidence(sizes):
        frames = []
        for pixels, size in zip(weld, sizes, strict=False):
            core = np.exp(-((away / (8 + 40 * size)) ** 2))
            frames.append((pixels * (size**2 + (1 - size**2) * core)).astype(np.uint8))
        return judged(taught[1], frames)

    fading = evidence([1] * 5 + np.linspace(1, 0.35, 20).tolist() + [0.35] * 25)
    assert max(one.defects.get("anomaly", 0) for one in fading[:25]) <= 0.5
    assert (fading[24].status, fading[24].detail) == (Status.UNKNOWN, "the arc is fading")
    assert fading[-1].defects["anomaly"] > 0.5
    dropped = evidence([1] * 5 + [0.35] * 8)
    assert {one.status for one in dropped} == {Status.OK}
    assert dropped[-1].defects["anomaly"] > 0.5


def test_a_dip_in_the_light_hides_no_crust(taught):
    weld = weld_frames("good", 12, SETUP, count=18)
    is_crust = np.roll(away_from_arc(weld[0]), -30, axis=1) < 25
    grain = cv2.resize(np.random.default_rng(0).uniform(0, 1, (64, 80)), (320, 256)) > 0.5
    crusted = [np.where(is_crust, np.maximum(f, 60) * (0.55 + 1.3 * grain), f) for f in weld[10:]]
    dimmed = [(0.8 * pixels).clip(0, 255).astype(np.uint8) for pixels in crusted]
    evidence = judged(taught[1], weld[:10] + dimmed)
    assert all(one.defects.get("anomaly", 0) > 0.5 for one in evidence[13:])


def test_a_flash_is_doubted_only_at_ignition_and_hides_no_hole(taught):
    weld = weld_frames("good", 12, SETUP, count=16)
    away = away_from_arc(weld[0])
    flashing = [cv2.add(1.3 * f, 700 * np.exp(-((away / 45) ** 2)), dtype=cv2.CV_8U) for f in weld]
    evidence = judged(taught[1], flashing)
    assert {one.detail for one in evidence[:12]} == {"the ignition flashes"}
    assert evidence[-1].defects["anomaly"] > 0.5
    holed = [np.where(away < 20, 25, pixels).astype(np.uint8) for pixels in flashing[:4]]
    assert judged(taught[1], holed)[-1].defects["anomaly"] > 0.5


def test_a_strange_arc_burns_and_is_an_anomaly(taught):
    evidence = judged(taught[1], [pixels[::-1] for pixels in weld_frames("burn_through", 3, 2)])
    assert {(one.arc, one.defects["anomaly"] > 0.5) for one in evidence[3:]} == {(Arc.ON, True)}


def test_faulty_and_unseen_welds_are_odd(good_welds, tmp_path):
    dark = [np.zeros((256, 320), np.uint8)] * 8
    oddness = teach([*good_welds, dark, weld_frames("burn_through", 20, SETUP)], tmp_path).oddness
    assert max(oddness[:5]) < 1 < oddness[6]
    assert oddness[5] == math.inf
    with pytest.raises(InputError, match="only 2"):
        teach([*good_welds[:2], dark], tmp_path)


@pytest.mark.parametrize("keep_all", [False, True])
def test_an_odd_weld_is_learnt_only_if_all_are_kept(good_welds, tmp_path, keep_all):
    odd = weld_frames("burn_through", 20, SETUP)
    lesson = teach([*good_welds[:3], odd], tmp_path, keep_all)
    assert lesson.oddness[3] > 1
    evidence = judged(settings(tmp_path, **lesson.settings), odd)
    assert (np.median([one.defects["unusual"] for one in evidence]) < 0.5) == keep_all


def test_a_named_model_keeps_its_classes_only_where_it_fits(good_welds, tmp_path):
    known = [weld_frames("good", seed) for seed in range(5001, 5004)]
    kept = teach(known, tmp_path, model="sim-vision").settings
    assert (kept["looks"], kept.get("models")) == ({}, None)
    lesson = teach(good_welds[:3], tmp_path, model="tig-ss304")
    assert list(lesson.settings["looks"]) == ["frame"]
    assert "did not find these welds good" in lesson.notes[0]


def test_a_named_model_gets_the_region_that_it_was_trained_for():
    assert RegionScout(settings(model="sim-vision")).conclude().settings == {}
    regions = RegionScout(settings(model="sim-humping")).conclude().settings["regions"]
    assert (list(regions), regions["bead"]["squares"]) == (["bead"], 3)
    with pytest.raises(InputError, match="where its region 'arc' lies"):
        RegionScout(settings(models={"arc": "sim-vision"}))


def test_training_states_its_region_but_spares_a_recipe_of_the_user(tmp_path):
    (tmp_path / "model.onnx").touch()
    (tmp_path / "card.json").write_text('{"name":"m","task":"vision","simulated":true,"data":""}')
    for region in (RegionSettings(width=0.3), RegionSettings(width=0.5)):
        state_region(tmp_path, "no", region)
        assert regions_trained_for(settings(model=str(tmp_path))) == {"no": region}
    (tmp_path / "recipe.yaml").write_text("name: mine")
    state_region(tmp_path, "no", region)
    assert (tmp_path / "recipe.yaml").read_text() == "name: mine"


def test_a_region_inside_another_is_left_to_that_one(good_welds, tmp_path):
    inner = {"x": 0.1, "y": 0.1, "width": 0.5, "height": 0.5}
    vision = settings(regions={"all": {}, "arc": inner, "wire": {**inner, "contours": True}})
    teacher, splitter = VisionTeacher(vision), RoiSplitter(vision)
    for weld, frames in enumerate(good_welds[:3]):
        for index, pixels in enumerate(frames):
            moment = Moment(0.2 * index)
            teacher.study(weld, splitter.process(Frame(Header(), pixels), moment)[0], moment)
    lesson = teacher.conclude(tmp_path).settings
    assert (list(lesson["looks"]), lesson["models"]["arc"]) == (["all", "wire"], "")
