import math
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from inference.small_models import frames, small_graph, small_model

from weld_monitor.core.errors import InputError
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference import gpu
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.reference import deviation
from weld_monitor.inference.store import save_model


@pytest.fixture(autouse=True)
def no_tensorrt(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "tensorrt", None)
    monkeypatch.setattr(gpu, "JETSON_RELEASE", tmp_path / "nv_tegra_release")


def test_auto_is_fp32_on_the_cpu_and_quiet(calibrated, caplog):
    engine = open_engine(calibrated)
    assert engine.name == "onnxruntime fp32"
    assert engine.run(frames(5))["probabilities"].sum(axis=1) == pytest.approx(np.ones(5))
    assert not caplog.text


def test_a_jetson_without_tensorrt_says_so(model, caplog):
    gpu.JETSON_RELEASE.touch()
    assert open_engine(model).name == "onnxruntime fp32"
    assert "models run on the CPU" in caplog.text


def test_tensorrt_by_name_never_falls_back(model):
    with pytest.raises(InputError, match="TensorRT cannot be used"):
        open_engine(model, InferenceSettings(backend="tensorrt"))


def test_a_missing_variant_gives_way_with_a_warning(model, caplog):
    assert open_engine(model, InferenceSettings(precision="int8")).name == "onnxruntime fp32"
    assert "no int8 variant" in caplog.text


@pytest.mark.parametrize("name", ["model.onnx", "reference.npz"])
@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_a_cut_file_is_refused(model, name, share):
    path = model.folder / name
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        open_engine(model)


def test_a_model_without_its_reference_is_refused(model):
    (model.folder / "reference.npz").unlink()
    with pytest.raises(InputError, match="cannot be checked"):
        open_engine(model)


def test_other_weights_fail_the_self_check(model):
    model.graph.write_bytes(small_graph(seed=1))
    with pytest.raises(InputError, match="differs from the stored reference"):
        open_engine(model)


def test_a_model_that_gives_nan_does_not_replace_a_good_one(model):
    before = model.graph.read_bytes()
    with pytest.raises(InputError, match="not finite"):
        save_model(model.folder, small_graph(gain=math.nan), model.card, frames(2))
    assert model.graph.read_bytes() == before


def test_retraining_removes_the_variants(calibrated):
    small_model(calibrated.folder, seed=1)
    assert {path.name for path in calibrated.folder.iterdir()} == {
        "card.json",
        "model.onnx",
        "reference.npz",
    }


def test_variants_of_an_older_model_are_never_used(calibrated, tmp_path, caplog):
    shutil.copytree(small_model(tmp_path / "new", 1).folder, calibrated.folder, dirs_exist_ok=True)
    assert open_engine(calibrated, InferenceSettings(precision="int8")).name == "onnxruntime fp32"
    assert "weld engine calibrate" in caplog.text


@pytest.mark.parametrize(
    ("name", "left"),
    [("model.int8.onnx", "fp16"), ("reference.int8.npz", "fp16"), ("variants.json", "fp32")],
)
def test_a_damaged_variant_gives_way(calibrated, name, left, caplog):
    (calibrated.folder / name).write_bytes(b"cut")
    assert open_engine(calibrated, InferenceSettings(precision="int8")).name.endswith(left)
    assert caplog.text


@given(st.floats(1e-2, 1e6), st.floats(0, 1), st.integers(1, 20))
def test_one_wrong_sample_shows_at_any_scale_and_in_any_batch(scale, error, count):
    expected = np.full((count, 4), scale)
    actual = expected.copy()
    actual[-1] *= 1 + error
    assert deviation({"y": actual}, {"y": expected}) == pytest.approx(error, abs=1e-9)


@pytest.mark.parametrize(
    "actual", [{"y": np.array([[math.nan]])}, {"y": np.ones((1, 2))}, {"z": np.ones((1, 1))}]
)
def test_outputs_that_cannot_be_compared_do_not_agree(actual):
    assert deviation(actual, {"y": np.ones((1, 1))}) == math.inf


def test_onnx_runtime_sends_no_usage_reports():
    script = "import os, weld_monitor.inference; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    clean = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=clean, text=True) == "1\n"
