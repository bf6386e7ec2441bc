"""Adds the INT8 Q/DQ nodes that TensorRT takes: symmetric, with float biases.

Plain quantisation ruins small mobile networks, whose channels differ widely in range. So the
channels are evened out first, and the layers that still do the most harm stay in FP32.
"""

import copy
import math
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import onnx
from onnx.helper import make_node

from weld_monitor.inference.graph_edits import channel_peaks, rebuilt, weights_of
from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
from weld_monitor.inference.reference import deviation

_LEVELS = 127
_TINY = 1e-12
# A channel that the frames hardly excite is raised no more than this.
_MOST_GAIN = 100.0
_TRIAL_FRAMES = 8
# Of the convolutions. With fewer than half in INT8 there is no speed to gain.
_SHARES = (1.0, 0.8, 0.65, 0.5)


def _convolutions(model: onnx.ModelProto) -> list[onnx.NodeProto]:
    weights = weights_of(model)
    return [
        node
        for node in model.graph.node
        if node.op_type == "Conv" and all(name in weights for name in node.input[1:])
    ]


def _filter_peaks(kernel: np.ndarray) -> np.ndarray:
    return np.maximum(np.abs(kernel).reshape(len(kernel), -1).max(axis=1), _TINY)


def _gains(kernel: np.ndarray, peaks: np.ndarray) -> tuple[np.ndarray, int] | None:
    """The gain of each input channel that the kernel should take over, and along which axis."""
    ranges = np.maximum(peaks / (peaks.max() + _TINY), 1 / _MOST_GAIN)
    if len(ranges) > 1 and kernel.shape[:2] == (len(ranges), 1):
        # A depthwise filter has a step of its own, so it takes the whole gain for free.
        return ranges, 0
    if len(ranges) > 1 and kernel.shape[1] == len(ranges):
        # Otherwise channels and weights share the difficulty, as in SmoothQuant.
        shares = _filter_peaks((kernel.T / _filter_peaks(kernel)).T.swapaxes(0, 1))
        return np.sqrt(ranges / np.maximum(shares, 1 / _MOST_GAIN)), 1
    return None


def _equalised(model: onnx.ModelProto, inputs: np.ndarray) -> onnx.ModelProto:
    """The same function, with the input channels of each convolution more alike in range."""
    model = copy.deepcopy(model)
    weights, convolutions = weights_of(model), _convolutions(model)
    peaks = channel_peaks(model, (node.input[0] for node in convolutions), inputs)
    uses = Counter(name for node in model.graph.node for name in node.input)
    uses.update(output.name for output in model.graph.output)
    # The convolution whose weights can scale a tensor without touching anything else.
    makers: dict[str, onnx.NodeProto] = {}

    def scale(node: onnx.NodeProto, index: int, factors: np.ndarray, axis: int = 0) -> None:
        values, name = weights[node.input[index]], f"{node.output[0]}/weight{index}"
        scaled = values.swapaxes(axis, -1) * factors.astype(np.float32)
        weights[name], node.input[index] = scaled.swapaxes(axis, -1), name

    nodes = []
    for node in model.graph.node:
        maker, name = makers.get(next(iter(node.input), "")), node.output[0]
        if node in convolutions and (found := _gains(weights[node.input[1]], peaks[node.input[0]])):
            gains, axis = found
            scale(node, 1, gains, axis)
            if maker:
                for index in range(1, len(maker.input)):
                    scale(maker, index, 1 / gains)
            else:
                shape = (1, -1) + (1,) * (weights[node.input[1]].ndim - 2)
                weights[f"{name}/gain"] = (1 / gains).astype(np.float32).reshape(shape)
                nodes.append(make_node("Mul", [node.input[0], f"{name}/gain"], [f"{name}/even"]))
                node.input[0] = f"{name}/even"
        if uses[name] == 1 and node in convolutions:
            makers[name] = node
        elif uses[name] == 1 and node.op_type == "Relu" and maker:
            makers[name] = maker
        nodes.append(node)
    return rebuilt(model, nodes, weights)


def _with_qdq(model: onnx.ModelProto, input_peaks: Mapping[str, float]) -> bytes:
    """Quantises the convolutions that `input_peaks` names by their outputs."""
    weights, nodes = weights_of(model), []

    def steps(name: str, peaks: np.ndarray) -> list[str]:
        weights[f"{name}/scale"] = np.asarray(peaks / _LEVELS, np.float32)
        weights[f"{name}/zero"] = np.zeros(peaks.shape, np.int8)
        return [f"{name}/int8", f"{name}/scale", f"{name}/zero"]

    for node in map(copy.deepcopy, model.graph.node):
        if node.output[0] in input_peaks:
            image, kernel = f"{node.output[0]}/input", f"{node.output[0]}/kernel"
            levels, *grid = steps(image, np.array(input_peaks[node.output[0]] + _TINY))
            values = weights[node.input[1]]
            peaks = _filter_peaks(values)
            weights[f"{kernel}/int8"] = np.round(values.T / peaks * _LEVELS).T.astype(np.int8)
            nodes += [
                make_node("QuantizeLinear", [node.input[0], *grid], [levels]),
                make_node("DequantizeLinear", [levels, *grid], [image]),
                make_node("DequantizeLinear", steps(kernel, peaks), [kernel], axis=0),
            ]
            node.input[:2] = [image, kernel]
        nodes.append(node)
    return rebuilt(model, nodes, weights).SerializeToString()


def int8_candidates(graph: bytes, inputs: np.ndarray) -> Iterator[bytes]:
    """Graphs with all, then ever fewer, convolutions in INT8, over the ranges of `inputs`."""
    model = _equalised(onnx.load_model_from_string(graph), inputs)
    sources = {node.output[0]: node.input[0] for node in _convolutions(model)}
    peaks = channel_peaks(model, sources.values(), inputs)
    trial = inputs[:: max(len(inputs) // _TRIAL_FRAMES, 1)]
    expected = OnnxRuntimeEngine(graph).run(trial)

    def quantised(layers: list[str]) -> bytes:
        return _with_qdq(model, {name: float(peaks[sources[name]].max()) for name in layers})

    def harm(layers: list[str]) -> float:
        return deviation(OnnxRuntimeEngine(quantised(layers)).run(trial), expected)

    order = sorted(sources, key=lambda name: harm([name]))
    for count in dict.fromkeys(math.ceil(share * len(order)) for share in _SHARES):
        yield quantised(order[:count])
