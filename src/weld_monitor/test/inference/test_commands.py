import json
import shutil
import sys

import cv2
import numpy as np
import pytest

from weld_monitor.app.models import models_of
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.inference.model import load_model


def test_build_prints_latency_beside_onnx_runtime(weld, board, calibrated, weld_home):
    (row,) = weld("engine", "build", calibrated.folder, "--precision", "int8", "--json").rows
    assert row["engine"] == "tensorrt int8"
    assert row["speedup"] == pytest.approx(row["onnxruntime_ms"] / row["latency_ms"])
    assert len(list(weld_home.glob("engines/*.engine"))) == 1


def test_build_without_tensorrt_is_an_error(weld, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    outcome = weld("engine", "build", model.folder)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)


def test_check_names_the_variant_that_fails(weld, board, calibrated):
    board.spoil["fp16"] = lambda batch, values: -values
    outcome = weld("engine", "check", calibrated.folder, "--json")
    rows = [json.loads(line) for line in outcome.out.splitlines()]
    assert outcome.code == 1
    assert [row["passed"] for row in rows] == [True, False, True]
    assert rows[1]["latency_ms"] is None
    assert "differs" in rows[1]["error"]


def test_bench_takes_the_models_and_back_end_of_a_recipe(weld, board, calibrated, tmp_path):
    recipe = tmp_path / "job.yaml"
    recipe.write_text("vision: {model: calibrated}\ninference: {backend: onnxruntime}")
    rows = weld("engine", "bench", "--recipe", recipe, "--runs", 3, "--batch", 5, "--json").rows
    assert [row["engine"] for row in rows] == [f"onnxruntime {p}" for p in ("fp32", "fp16", "int8")]


@pytest.mark.parametrize("words", [["--runs", "0"], ["--batch", "17"], ["no-such-model"]])
def test_bad_arguments(weld, words):
    assert weld("engine", "bench", *words).code == 2


def test_the_models_of_every_job_and_enabled_sense_are_found():
    base = Recipe(
        regions={"pool": {}, "arc": {}},
        vision={"model": "unused", "models": {"pool": "b", "arc": ""}},
        ring={"model": "off"},
    )
    job = Recipe(vision={"model": "a"}, sound={"model": "c"}, bead={"hidden_model": "d"})
    assert sorted(name for name, _ in models_of(RecipeBook(base, {1: job}))) == list("abcd")


@pytest.fixture
def labelled(tmp_path):
    def write(classes):
        for name in classes:
            (tmp_path / "frames" / name).mkdir(parents=True)
            cloud = np.random.default_rng(len(name)).integers(0, 200, (6, 8), np.uint8)
            cv2.imwrite(str(tmp_path / "frames" / name / "1.png"), cv2.resize(cloud, (96, 64)))
        return tmp_path / "frames"

    return write


def test_calibration_needs_every_class(weld, labelled, tmp_path):
    folder = shutil.copytree(load_model("tig-ss304").folder, tmp_path / "own")
    outcome = weld("engine", "calibrate", folder, labelled(["good", "burn_through"]))
    assert outcome.code == 2
    assert "do not share contamination" in outcome.err


def test_calibrate_lists_what_it_kept(weld, labelled, tmp_path):
    model = load_model("sim-ring")
    folder = shutil.copytree(model.folder, tmp_path / "own")
    rows = weld("engine", "calibrate", folder, labelled(model.card.classes), "--json").rows
    assert [row["precision"] for row in rows] == ["fp32", "fp16", "int8"]
    assert rows[0]["recall"].keys() >= {*model.card.classes, "good by anomaly score"}
    listed = json.loads((folder / "variants.json").read_text())["recall"]
    assert listed == {row["precision"]: row["recall"] for row in rows if row["kept"]}
