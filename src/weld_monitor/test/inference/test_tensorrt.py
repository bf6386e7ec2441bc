"""The TensorRT path's logic, on the doubles. test_on_gpu.py runs the real thing."""

import contextlib
import gc
import sys

import numpy as np
import pytest
from inference.small_models import frames, small_model

from weld_monitor.core.errors import EngineError, InputError
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.engine import open_checked, open_engine
from weld_monitor.inference.plan_cache import CachedPlan

TENSORRT = InferenceSettings(backend="tensorrt")
CPU = InferenceSettings(backend="onnxruntime")
BUILD = "Builder.build_serialized_network"
EXECUTE = "IExecutionContext.execute_async_v3"


@pytest.fixture
def plan_file(board, model, weld_home):
    open_engine(model, TENSORRT)
    (path,) = weld_home.glob("engines/*.engine")
    return path


def assert_same_as_cpu(engine, model, batch):
    expected, actual = open_engine(model, CPU).run(batch), engine.run(batch)
    assert actual.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(actual[name], expected[name], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("size", "count"), [(1, 1), (3, 3), (3, 2), (3, 7), (64, 20)])
def test_any_batch_gives_the_cpu_result(board, model, size, count):
    assert_same_as_cpu(open_engine(model, TENSORRT, size), model, frames(count, seed=5))


def test_a_run_is_one_graph_launch_and_allocates_nothing(board, model):
    engine = open_engine(model, TENSORRT, 3)
    board.calls.clear()
    engine.run(frames(3))
    assert board.calls == {"cudaGraphLaunch": 1, "cudaStreamSynchronize": 1}


def test_results_outlive_the_next_run(board, model):
    engine = open_engine(model, TENSORRT)
    first = engine.run(frames(1, seed=1))["maps"]
    assert not np.array_equal(first, engine.run(frames(1, seed=2))["maps"])


@pytest.mark.parametrize("batch", [frames(1).astype(np.float32), frames(1)[:, :1]])
def test_a_wrong_input_is_not_cast_or_broadcast(board, model, batch):
    with pytest.raises(EngineError, match="takes uint8"):
        open_engine(model, TENSORRT).run(batch)


def test_auto_takes_tensorrt_in_fp16(board, calibrated):
    assert open_engine(calibrated).name == "tensorrt fp16"
    assert open_engine(calibrated, CPU).name == "onnxruntime fp32"


@pytest.mark.parametrize(
    ("unbuildable", "name"),
    [
        (set(), "tensorrt int8"),
        ({"int8"}, "tensorrt fp16"),
        ({"int8", "fp16"}, "tensorrt fp32"),
        ({"int8", "fp16", "fp32"}, "onnxruntime fp32"),
    ],
)
def test_a_failed_build_steps_down_and_says_so(board, calibrated, unbuildable, name, caplog):
    board.unbuildable = unbuildable
    assert open_engine(calibrated, InferenceSettings(precision="int8")).name == name
    assert caplog.text.count("stepping down") == len(unbuildable)
    assert caplog.text.count("TensorRT: no tactic fits") == len(unbuildable)
    assert "timing tactics" not in caplog.text


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda batch, values: values * 0, "differs from the stored reference"),
        (lambda batch, values: values[::-1], "differs from the stored reference"),
        (lambda batch, values: values * (np.nan if batch[1].min() == 255 else 1), "not finite"),
    ],
)
def test_an_engine_that_computes_wrongly_is_never_handed_out(
    board, calibrated, spoil, cause, caplog
):
    board.spoil["fp16"] = spoil
    assert open_engine(calibrated, TENSORRT, 3).name == "tensorrt fp32"
    assert cause in caplog.text


@pytest.mark.parametrize(
    "call",
    """cudaGetDeviceProperties cudaSetDeviceFlags cudaDriverGetVersion cudaStreamCreateWithFlags
    cudaMallocHost cudaMalloc cudaMemcpyAsync cudaStreamSynchronize cudaGraphLaunch
    Builder.__init__ Builder.create_network Builder.create_builder_config
    Builder.create_optimization_profile Builder.build_serialized_network OnnxParser.__init__
    OnnxParser.parse INetworkDefinition.get_input IOptimizationProfile.set_shape
    IBuilderConfig.add_optimization_profile Runtime.__init__ Runtime.deserialize_cuda_engine
    ICudaEngine.create_execution_context IExecutionContext.set_input_shape
    IExecutionContext.get_tensor_shape IExecutionContext.set_tensor_address
    IExecutionContext.execute_async_v3""".split(),  # noqa: SIM905
)
def test_each_failure_is_an_error_by_name_and_a_warning_on_auto(board, model, call, caplog):
    board.failing = {call}
    with pytest.raises(InputError):
        open_engine(model, TENSORRT)
    assert open_engine(model).name == "onnxruntime fp32"
    assert "the CPU" in caplog.text


@pytest.mark.parametrize(
    "call", ["cudaStreamBeginCapture", "capturing", "cudaStreamEndCapture", "cudaGraphInstantiate"]
)
def test_a_failed_capture_costs_only_speed(board, model, call, caplog):
    board.failing = {call}
    assert_same_as_cpu(open_engine(model, TENSORRT), model, frames(2, seed=5))
    assert "without a CUDA graph" in caplog.text


@pytest.mark.parametrize("call", ["cudaGraphLaunch", "cudaStreamSynchronize"])
def test_a_fault_in_service_never_returns_the_last_result(board, model, call):
    engine = open_engine(model, TENSORRT)
    board.failing = {call}
    with pytest.raises(EngineError, match=f"{call} failed: cudaErrorUnknown"):
        engine.run(frames(1))


@pytest.mark.parametrize("failing", [set(), {"cudaMalloc"}, {EXECUTE}, {"capturing"}])
def test_all_is_freed_however_far_it_got(board, model, failing, caplog):
    caplog.set_level("ERROR")  # A kept warning would keep its exception, and that the engine.
    board.failing = failing
    with contextlib.suppress(InputError):
        open_engine(model, TENSORRT)
    gc.collect()
    assert board.calls["cudaMallocHost"]
    assert not board.held


def test_a_failure_to_free_does_not_keep_the_rest(board, model):
    board.failing = {"cudaFree", "cudaGraphDestroy"}
    open_engine(model, TENSORRT)
    gc.collect()
    assert {kind for kind, _ in board.held.values()} == {"device", "graph"}


def test_no_driver(board, model, monkeypatch):
    def refuse(device):
        raise RuntimeError("Failed to dlopen libcuda.so.1")

    monkeypatch.setattr(sys.modules["cuda.bindings.runtime"], "cudaGetDeviceProperties", refuse)
    with pytest.raises(InputError, match=r"libcuda.*NVIDIA runtime"):
        open_engine(model, TENSORRT)


def test_an_old_tensorrt_is_named(board, model):
    sys.modules["tensorrt"].__version__ = "8.6.2"
    with pytest.raises(InputError, match=r"8\.6\.2 is older"):
        open_engine(model, TENSORRT)


def test_one_plan_serves_later_starts_and_other_batches(board, model, plan_file):
    open_engine(model, TENSORRT, 4)
    assert board.calls[BUILD] == 1
    open_checked(model, TENSORRT, rebuild=True)
    assert board.calls[BUILD] == 2


@pytest.mark.parametrize("change", ["version", "device", "model", "options"])
def test_a_plan_is_not_taken_for_anything_else(board, model, plan_file, change, monkeypatch):
    if change == "version":
        sys.modules["tensorrt"].__version__ = "11.1.0"
    elif change == "device":
        board.name = b"Thor"
    elif change == "model":
        small_model(model.folder, seed=1)
    else:
        monkeypatch.setattr("weld_monitor.inference.gpu.BUILD_OPTIONS", "other")
    open_engine(model, TENSORRT)
    (other,) = set(plan_file.parent.glob("*.engine")) - {plan_file}
    other.write_bytes(plan_file.read_bytes())
    open_engine(model, TENSORRT)
    assert board.calls[BUILD] == 3


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-1] + b"?"])
def test_a_damaged_plan_is_rebuilt_unseen_by_tensorrt(board, model, plan_file, damage):
    whole = plan_file.read_bytes()
    plan_file.write_bytes(damage(whole))
    open_engine(model, TENSORRT)
    assert board.calls[BUILD] == board.calls["Runtime.deserialize_cuda_engine"] == 2
    assert plan_file.read_bytes() == whole


def test_a_plan_that_tensorrt_refuses_is_rebuilt(board, model, monkeypatch, caplog):
    monkeypatch.setattr(CachedPlan, "read", lambda self: b"foreign")
    assert open_engine(model, TENSORRT).name == "tensorrt fp32"
    assert "refuses" in caplog.text


def test_a_plan_that_another_node_built_meanwhile_is_taken(board, model, plan_file, monkeypatch):
    aside = plan_file.rename(plan_file.with_suffix(".aside"))
    monkeypatch.setattr("fcntl.flock", lambda file, mode: aside.rename(plan_file))
    open_engine(model, TENSORRT)
    assert board.calls[BUILD] == 1


def test_an_unwritable_cache_costs_only_time(board, model, weld_home, caplog):
    (weld_home / "engines").touch()
    assert open_engine(model, TENSORRT).name == "tensorrt fp32"
    assert "not kept" in caplog.text
