"""A small image model in the form of the shipped ones, and the GPU double's installation."""

import importlib.machinery
import sys
import types

import numpy as np
from inference import cuda_double, tensorrt_double
from onnx import TensorProto, helper, numpy_helper

from weld_monitor.inference.calibration import calibrate
from weld_monitor.inference.model import Card
from weld_monitor.inference.store import save_model

SIDE = 32


def frames(count, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, SIDE, SIDE, 1), dtype=np.uint8)


def small_graph(seed=0, gain=1.0):
    """`gain` swells the second layer's output and is taken out again in the third."""
    rng = np.random.default_rng(seed)
    weights = {
        "scale": np.array(1 / 64),
        "w1": rng.normal(0, 0.3, (8, 1, 3, 3)),
        "w2": rng.normal(0, 0.1, (8, 8, 3, 3)) * gain,
        "b2": rng.normal(0, 0.1, 8) * gain,
        "w3": rng.normal(0, 0.3, (2, 8, 1, 1)) / gain,
    }
    node = helper.make_node
    nodes = [
        node("Cast", ["image"], ["pixels"], to=TensorProto.FLOAT),
        node("Transpose", ["pixels"], ["planes"], perm=[0, 3, 1, 2]),
        node("Mul", ["planes", "scale"], ["scaled"]),
        node("Conv", ["scaled", "w1"], ["c1"], strides=[2, 2], pads=[1] * 4),
        node("Relu", ["c1"], ["r1"]),
        node("Conv", ["r1", "w2", "b2"], ["c2"], strides=[2, 2], pads=[1] * 4),
        node("Relu", ["c2"], ["features"]),
        node("Conv", ["features", "w3"], ["maps"]),
        node("ReduceMean", ["maps"], ["logits"], axes=[2, 3], keepdims=0),
        node("Softmax", ["logits"], ["probabilities"]),
    ]
    tensor = helper.make_tensor_value_info
    graph = helper.make_graph(
        nodes,
        "small",
        [tensor("image", TensorProto.UINT8, ["batch", SIDE, SIDE, 1])],
        [
            tensor("probabilities", TensorProto.FLOAT, ["batch", 2]),
            tensor("maps", TensorProto.FLOAT, ["batch", 2, SIDE // 4, SIDE // 4]),
        ],
        [numpy_helper.from_array(w.astype(np.float32), name) for name, w in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return model.SerializeToString()


def small_model(folder, seed=0, variants=False):
    card = Card(name="small", task="test", classes=["good", "bad"], simulated=True, data="noise")
    model = save_model(folder, small_graph(seed), card, frames(3))
    if variants:
        calibrate(model, frames(8, seed=1), lambda engine: {"good": 1.0})
    return model


def install_gpu_double(monkeypatch):
    """Modules that have the checked names and no others."""
    monkeypatch.setattr(cuda_double, "board", cuda_double.Board())
    for name, double in (("tensorrt", tensorrt_double), ("cuda.bindings.runtime", cuda_double)):
        module = types.ModuleType(name)
        module.__spec__ = importlib.machinery.ModuleSpec(name, None)
        vars(module).update({key: getattr(double, key) for key in double.__all__})
        monkeypatch.setitem(sys.modules, name, module)
    return cuda_double.board
