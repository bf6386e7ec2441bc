import json

import numpy as np
import onnx
import pytest
from inference.small_models import frames, small_graph
from onnx import numpy_helper

from weld_monitor.inference import calibration, quantisation
from weld_monitor.inference.calibration import calibrate
from weld_monitor.inference.engine import open_variant
from weld_monitor.inference.half_precision import to_fp16
from weld_monitor.inference.model import load_model, shipped_models
from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
from weld_monitor.inference.reference import deviation
from weld_monitor.inference.variants import usable_variants


def error_of(converted, graph):
    batch = frames(4, seed=9)
    return deviation(OnnxRuntimeEngine(converted).run(batch), OnnxRuntimeEngine(graph).run(batch))


def half_operators(graph):
    onnx.checker.check_model(graph, full_check=True)
    model = onnx.shape_inference.infer_shapes(graph).graph
    half = {v.name for v in model.value_info if v.type.tensor_type.elem_type == 10}
    return [node.op_type for node in model.node if node.output[0] in half]


def precisions(model):
    return [variant.precision for variant in usable_variants(model.folder)]


def test_fp16_leaves_normalisation_and_softmax_in_fp32():
    converted = to_fp16(small_graph(), frames(4))
    assert half_operators(converted) == ["Cast", "Conv", "Relu", "Conv", "Relu", "Conv"]
    assert 0 < error_of(converted, small_graph()) < 0.005


def test_layers_that_would_overflow_stay_in_fp32():
    assert half_operators(to_fp16(small_graph(gain=3e4), frames(4))) == ["Cast", "Conv", "Relu"]


def test_int8_is_symmetric_with_float_biases():
    converted = next(quantisation.int8_candidates(small_graph(), frames(16)))
    onnx.checker.check_model(converted, full_check=True)
    graph = onnx.load_model_from_string(converted).graph
    weights = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
    zeros = [weights[node.input[2]] for node in graph.node if node.op_type == "DequantizeLinear"]
    assert len(zeros) == 6
    assert all(zero.dtype == np.int8 and not zero.any() for zero in zeros)
    assert {values.dtype for values in weights.values()} == {np.dtype("i1"), np.dtype("f4")}
    assert 0 < error_of(converted, small_graph()) < 0.05


@pytest.mark.parametrize("between", ["Relu", "Abs"])
def test_int8_survives_channels_of_very_different_range(between):
    model = onnx.load_model_from_string(small_graph())
    model.graph.node[4].op_type = between
    gains = np.geomspace(1, 100, 8, dtype=np.float32)
    for weight in model.graph.initializer:
        factor = {"w1": gains[:, None, None, None], "w2": 1 / gains[:, None, None]}
        if weight.name in factor:
            values = numpy_helper.to_array(weight) * factor[weight.name]
            weight.CopyFrom(numpy_helper.from_array(values, weight.name))
    graph = model.SerializeToString()
    assert error_of(next(quantisation.int8_candidates(graph, frames(16))), graph) < 0.06


def test_a_variant_that_loses_recall_in_one_class_is_dropped(calibrated):
    def recall_of(engine):
        return {"good": 1.0, "bad": 0.7} if "int8" in engine.name else {"good": 0.5, "bad": 0.8}

    trials = calibrate(calibrated, frames(8), recall_of)
    assert [trial.objection for trial in trials] == ["", "", "bad falls from 0.800 to 0.700"]
    assert precisions(calibrated) == ["fp16", "fp32"]
    assert not (calibrated.folder / "model.int8.onnx").exists()


def test_fewer_layers_are_quantised_until_recall_holds(model):
    recalls = iter([1.0, 1.0, 0.9, 1.0])
    calibrate(model, frames(8), lambda engine: {"good": next(recalls)})
    nodes = onnx.load(model.folder / "model.int8.onnx").graph.node
    assert sum(node.op_type == "QuantizeLinear" for node in nodes) == 2


@pytest.mark.parametrize(
    ("wrong", "objection"),
    [(small_graph(gain=np.nan), "black or white"), (small_graph(seed=1), "differs from FP32")],
    ids=["not finite", "far off"],
)
def test_recall_alone_does_not_keep_a_variant(model, monkeypatch, wrong, objection):
    monkeypatch.setattr(calibration, "to_fp16", lambda graph, inputs: wrong)
    assert objection in calibrate(model, frames(8), lambda engine: {"good": 1.0})[1].objection
    assert precisions(model) == ["int8", "fp32"]


def test_no_calibration_frame_is_stored(calibrated):
    for path in calibrated.folder.glob("reference*.npz"):
        np.testing.assert_array_equal(np.load(path)["input"], frames(3))


@pytest.mark.parametrize("name", shipped_models())
def test_shipped_variants_are_current_and_pass_in_onnx_runtime(name):
    model = load_model(name)
    variants = usable_variants(model.folder)
    assert {variant.graph for variant in variants} == set(model.folder.glob("*.onnx"))
    for variant in variants:
        open_variant(variant, None)
    if len(variants) > 1:
        recall = json.loads((model.folder / "variants.json").read_text())["recall"]
        assert all(own[key] >= recall["fp32"][key] for own in recall.values() for key in own)
