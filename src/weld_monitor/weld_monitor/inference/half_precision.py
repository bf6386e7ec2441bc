"""Rewrites a graph so that its heavy layers compute in FP16.

The stock converters pass every tensor through FP16, even between two nodes that they leave in
FP32, so the brightness statistics of a white frame overflow. Here casts stand only at the borders.
"""

import copy

import numpy as np
import onnx
from onnx import TensorProto

from weld_monitor.inference.graph_edits import channel_peaks, rebuilt, weights_of

_HEAVY = {"Conv", "Gemm", "MatMul"}
# These follow a heavy layer into FP16. Sums, norms, softmax and all else stay in FP32.
_FOLLOWING = {
    *("Add", "Mul", "Concat", "Flatten", "Reshape", "Transpose", "AveragePool", "MaxPool"),
    *("Clip", "HardSigmoid", "HardSwish", "LeakyRelu", "Relu", "Sigmoid", "Tanh"),
}
# Leaves room for frames that excite a layer eight times as much as any that was tried.
_LARGEST = float(np.finfo(np.float16).max) / 8


def _cast(source: str, target: str, kind: int) -> onnx.NodeProto:
    return onnx.helper.make_node("Cast", [source], [target], to=kind)


def to_fp16(graph: bytes, inputs: np.ndarray) -> bytes:
    """Inputs and outputs keep their types.

    The normalisation, which is all before the first convolution, stays in FP32, and so does any
    node that `inputs` take near overflow.
    """
    model = onnx.load_model_from_string(graph)
    weights = weights_of(model)
    results = [name for node in model.graph.node for name in node.output if name]
    floats = channel_peaks(model, results, inputs)
    floats |= {
        name: np.abs(values) for name, values in weights.items() if values.dtype == np.float32
    }
    too_large = {name for name, peaks in floats.items() if not np.all(peaks <= _LARGEST)}
    halves: dict[str, str] = {}
    computed_in_half: set[str] = set()
    past_normalisation: set[str] = set()
    nodes: list[onnx.NodeProto] = []

    def half_of(name: str) -> str:
        if name not in halves:
            halves[name] = f"{name}/fp16"
            if name in weights:
                weights[halves[name]] = weights[name].astype(np.float16)
            else:
                nodes.append(_cast(name, halves[name], TensorProto.FLOAT16))
        return halves[name]

    for node in map(copy.deepcopy, model.graph.node):
        result = node.output[0]
        if node.op_type == "Conv" or not past_normalisation.isdisjoint(node.input):
            past_normalisation.update(node.output)
        heavy = node.op_type in _HEAVY and result in past_normalisation
        follows = node.op_type in _FOLLOWING and not computed_in_half.isdisjoint(node.input)
        if (heavy or follows) and result in floats and too_large.isdisjoint([*node.input, result]):
            node.input[:] = [half_of(name) if name in floats else name for name in node.input]
            node.output[0] = halves[result] = f"{result}/fp16"
            computed_in_half.add(result)
            nodes += [node, _cast(halves[result], result, TensorProto.FLOAT)]
        else:
            nodes.append(node)
    return rebuilt(model, nodes, weights).SerializeToString()
