"""Builds the ONNX graphs of sound models."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from weld_monitor.senses.sound.novelty import Gaussians

INPUT = "description"
OPSET = 17
_IR_VERSION = 8


class Graph:
    """Starts empty, or from a classifier that another exporter wrote with the same input."""

    def __init__(self, size: int, classifier: onnx.ModelProto | None = None) -> None:
        self._size = size
        self._model = classifier or helper.make_model(
            helper.make_graph([], "sound", [_tensor(INPUT, size)], []),
            opset_imports=[helper.make_opsetid("", OPSET)],
            ir_version=_IR_VERSION,
        )

    def add_network(self, layers: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """Layers of (weights, biases), with ReLU between them and softmax after."""
        value = self._node("Gemm", INPUT, *layers[0])
        for layer in layers[1:]:
            value = self._node("Gemm", self._node("Relu", value), *layer)
        self._output("probabilities", self._node("Softmax", value, axis=1), len(layers[-1][1]))

    def add_anomaly_score(self, gaussians: Gaussians, limits: np.ndarray) -> None:
        """Computes `gaussians.scores`."""
        offsets = self._node("Gemm", INPUT, gaussians.whitening, -gaussians.centres)
        weights = gaussians.grouping / np.tile(limits, gaussians.shape[0]) ** 2
        squares = self._node("MatMul", self._node("Mul", offsets, offsets), weights)
        by_class = self._node("Reshape", squares, np.array([-1, *gaussians.shape], np.int64))
        worst = self._node("ReduceMax", by_class, axes=[2], keepdims=0)
        self._output(
            "anomaly_score", self._node("Sqrt", self._node("ReduceMin", worst, axes=[1])), 1
        )

    def reference_input(self) -> np.ndarray:
        return np.random.default_rng(0).normal(0, 1, (4, self._size)).astype(np.float32)

    def to_bytes(self) -> bytes:
        return self._model.SerializeToString()

    def _node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        graph = self._model.graph
        name = f"sound_{len(graph.node)}"
        names = [v if isinstance(v, str) else f"{name}_{i}" for i, v in enumerate(inputs)]
        for value, own in zip(inputs, names, strict=True):
            if not isinstance(value, str):
                constant = value if value.dtype == np.int64 else value.astype(np.float32)
                graph.initializer.append(numpy_helper.from_array(constant, own))
        graph.node.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _output(self, name: str, value: str, size: int) -> None:
        self._model.graph.node.append(helper.make_node("Identity", [value], [name]))
        self._model.graph.output.append(_tensor(name, size))


def _tensor(name: str, size: int) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", size])
