"""A fitted classifier and its anomaly score as one ONNX graph."""

import warnings

import numpy as np
import onnx

from weld_monitor.senses.sound.graph import INPUT, OPSET, Graph
from weld_monitor.training.audio.classifiers import NETWORK
from weld_monitor.training.audio.search import Fitted


def to_graph(fitted: Fitted) -> Graph:
    size = fitted.pipeline.n_features_in_
    if fitted.name == NETWORK:
        # By hand, since skl2onnx uses ai.onnx.ml operators, which TensorRT does not parse.
        graph = Graph(size)
        graph.add_network(_layers(fitted))
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # skl2onnx reads deprecated attributes
            graph = Graph(size, _converted(fitted, size))
    graph.add_anomaly_score(fitted.gaussians, fitted.limits)
    return graph


def _layers(fitted: Fitted) -> list[tuple[np.ndarray, np.ndarray]]:
    scaler, network = fitted.pipeline[0], fitted.pipeline[-1]
    layers = list(zip(network.coefs_, network.intercepts_, strict=True))
    weights, biases = layers[0]
    weights = weights / scaler.scale_[:, None]
    layers[0] = (weights, biases - scaler.mean_ @ weights)
    weights, biases = layers[-1]
    if len(biases) == 1:  # two classes share one logit
        layers[-1] = (np.pad(weights, ((0, 0), (1, 0))), np.pad(biases, (1, 0)))
    return layers


def _converted(fitted: Fitted, size: int) -> onnx.ModelProto:
    from skl2onnx import convert_sklearn
    from skl2onnx.common.data_types import FloatTensorType

    model = convert_sklearn(
        fitted.pipeline,
        initial_types=[(INPUT, FloatTensorType([None, size]))],
        options={id(fitted.pipeline[-1]): {"zipmap": False}},
        target_opset={"": OPSET, "ai.onnx.ml": 3},
    )
    del model.graph.output[0]  # the label, which follows from the probabilities
    # The converter states the oldest opset that its own nodes need.
    others = [opset for opset in model.opset_import if opset.domain]
    del model.opset_import[:]
    model.opset_import.extend([*others, onnx.helper.make_opsetid("", OPSET)])
    return model
