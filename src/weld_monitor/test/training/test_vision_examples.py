import json

import numpy as np
import pytest
from made_frames import class_folders, save, spot

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.training.vision.examples import load_examples, without_runs
from weld_monitor.training.vision.layouts import find_recordings
from weld_monitor.training.vision.plan import Plan

SMALL = Plan(size=(32, 32))


def labelled_runs(*paths, **options):
    return sorted({(one.label, one.run) for one in find_recordings(paths, **options)})


def test_class_folders_give_tidy_classes_and_a_bounded_sample(tmp_path):
    recordings = find_recordings([class_folders(tmp_path, runs=2, frames=5)])
    examples = load_examples(recordings, SMALL, frames_per_run=3)
    assert examples.classes == ["good", "burn_through"]
    assert np.unique(examples.runs, return_counts=True)[1].tolist() == [3] * 4
    assert not examples.preprocessing.colour
    holes = [image.min() < 15 for image in examples.images]
    assert holes == (examples.labels == 1).tolist()


def test_loose_images_share_a_run_by_name_across_splits(tmp_path):
    for name in ("train/OK/a7_001.png", "test/OK/a7_002.png", "test/OK/b2 (1).PNG"):
        save(tmp_path / name, spot(False, 0))
    assert labelled_runs(tmp_path) == [("good", "a7"), ("good", "b2")]
    assert len(labelled_runs(tmp_path, independent=True)) == 3


def test_the_json_layout(tmp_path):
    (tmp_path / "labels.txt").write_text("LABELS:\r\n\r\ngood weld \t 0\r\nburn through 1\r\n")
    (tmp_path / "train").mkdir()
    index = tmp_path / "train" / "train.json"
    index.write_text(json.dumps({"run 1/a.png": 0, "run 2\\a.png": 1}), "utf-8-sig")
    assert labelled_runs(tmp_path) == [("burn_through", "run 2"), ("good", "run 1")]
    for number, cause in ((2, "class 2"), (0, "'burn_through' is empty")):
        index.write_text(json.dumps({"run 1/a.png": number}))
        with pytest.raises(InputError, match=cause):
            labelled_runs(index)


def test_bags_give_the_frames_of_their_spans_cut_to_a_region(weld, tmp_path):
    for seed in (1, 2):
        words = ("--seed", seed, "--seconds", 3, "--sensors", "camera", "--json")
        assert weld("simulate", "burn_through", "-o", tmp_path / f"bag{seed}", *words).rows
    recipe = Recipe.model_validate({"regions": {"strip": {"height": 0.25}}})
    recordings = without_runs(find_recordings([tmp_path]), ["bag2"])
    examples = load_examples(recordings, Plan("basic"), recipe, "strip", frames_per_run=4)
    assert examples.labels.tolist() == [0] * 4 + [1] * 4
    assert examples.preprocessing.width > 4 * examples.preprocessing.height
    with pytest.raises(InputError, match="'bag3'"):
        without_runs(recordings, ["bag3"])
    with pytest.raises(InputError, match="strip"):
        load_examples(recordings, SMALL, recipe, "pool")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda root: (root / "porosity").mkdir(), "class 'porosity' is empty"),
        (lambda root: (root / "Good" / "Good0" / "1.png").write_text("no"), "1.png"),
        (lambda root: save(root / "crack" / "only" / "0.png", spot(1, 0)), "'crack' has a single"),
        (lambda root: save(root / "unknown" / "0.png", spot(1, 0)), "cannot name a class"),
    ],
)
def test_a_flaw_in_the_data_is_named(weld, tmp_path, spoil, cause):
    spoil(class_folders(tmp_path / "data", runs=2, frames=2))
    for words in (("train", "vision", "-o", tmp_path / "model"), ("evaluate",)):
        outcome = weld(*words, tmp_path / "data")
        assert outcome.code == 2
        assert cause in outcome.err
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("shape", [(20, 24), (32, 32), (40, 50), (48, 200)])
def test_a_small_crop_is_learnt_as_sharp_as_it_is_judged(tmp_path, shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for label in ("good", "crack"):
        save(tmp_path / label / "0.png", pixels)
    examples = load_examples(find_recordings([tmp_path]), SMALL)
    prepare = examples.preprocessing.prepare
    assert np.array_equal(prepare(examples.images[0]), prepare(pixels))
