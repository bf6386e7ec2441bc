"""What the rewrites to FP16 and INT8 have in common."""

import copy
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import onnx
from onnx import numpy_helper

from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine


def weights_of(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    """With the second names that an exporter gives to weights that happen to be equal."""
    weights = {weight.name: numpy_helper.to_array(weight) for weight in model.graph.initializer}
    for node in model.graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]]
    return weights


def channel_peaks(
    model: onnx.ModelProto, names: Iterable[str], inputs: np.ndarray
) -> dict[str, np.ndarray]:
    """The largest magnitudes that `inputs` cause, along axis 1, in each named FP32 tensor."""
    tapped = copy.deepcopy(model)
    del tapped.graph.output[:]
    tapped.graph.output.extend(onnx.ValueInfoProto(name=name) for name in dict.fromkeys(names))
    engine = OnnxRuntimeEngine(tapped.SerializeToString())
    peaks: dict[str, np.ndarray] = {}
    for sample in inputs:
        for name, values in engine.run(sample[None]).items():
            if values.dtype == np.float32:
                others = tuple(axis for axis in range(values.ndim) if axis != 1)
                peaks[name] = np.maximum(peaks.get(name, 0), np.abs(values).max(others, initial=0))
    return peaks


def rebuilt(
    model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto], weights: Mapping[str, np.ndarray]
) -> onnx.ModelProto:
    """The model with these nodes and weights, less any that its outputs do not need."""
    needed, kept = {output.name for output in model.graph.output}, []
    for node in reversed(nodes):
        if not needed.isdisjoint(node.output) and node.output[0] not in weights:
            needed.update(node.input)
            kept.append(node)
    stored = [numpy_helper.from_array(w, name) for name, w in weights.items() if name in needed]
    old = model.graph
    return onnx.helper.make_model(
        onnx.helper.make_graph(kept[::-1], old.name, old.input, old.output, stored),
        opset_imports=model.opset_import,
        ir_version=model.ir_version,
    )
