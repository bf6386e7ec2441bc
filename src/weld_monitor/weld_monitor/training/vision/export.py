"""Writes a trained network as a model folder, after checking its graph against torch."""

import io
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from weld_monitor.core.errors import InputError
from weld_monitor.inference.appearance import AppearanceModel
from weld_monitor.inference.image_model import GOOD_LOOK_FILE, KNOWN_LOOK_FILE, LIGHTING_FILE
from weld_monitor.inference.model import Card, Model
from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
from weld_monitor.inference.preprocessing import Preprocessing
from weld_monitor.inference.store import save_model
from weld_monitor.training.vision.trainer import Trained

_TOLERANCE = 1e-3


def to_onnx(network: Any, sample: np.ndarray) -> bytes:
    """The graph, which gives the same outputs as the network on `sample`.

    The network is a torch module that has `output_names`.
    """
    graph, names = io.BytesIO(), network.output_names
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but writes opset 17
        torch.onnx.export(
            network,
            (torch.from_numpy(sample[:1]),),
            graph,
            input_names=["pixels"],
            output_names=names,
            dynamic_axes={name: {0: "batch"} for name in ["pixels", *names]},
            opset_version=17,
            dynamo=False,
        )
        expected = network(torch.from_numpy(sample))
    found = OnnxRuntimeEngine(graph.getvalue()).run(sample)
    for name, values in zip(names, expected, strict=True):
        deviation = np.abs(found[name] - values.numpy()).max() / (1 + float(values.abs().max()))
        if not deviation < _TOLERANCE:
            raise InputError(
                f"the ONNX graph's {name} differ from torch's by {deviation:.1e}, so no model "
                "was written: choose another --architecture"
            )
    return graph.getvalue()


def synthetic_batch(preprocessing: Preprocessing) -> np.ndarray:
    """Two cloudy images, which may ship with a model as they show nothing of its data."""
    clouds = np.random.default_rng(0).integers(10, 200, (2, 9, 12, 3), np.uint8)
    return np.stack([preprocessing.prepare(cv2.resize(cloud, (160, 120))) for cloud in clouds])


def write_model(
    folder: Path,
    trained: Trained,
    good_look: AppearanceModel | None,
    card: Card,
    sample: np.ndarray,
) -> Model:
    graph = to_onnx(trained.network, sample)
    trained.known_look.save(folder / KNOWN_LOOK_FILE)
    (folder / LIGHTING_FILE).unlink(missing_ok=True)
    if trained.lighting:
        trained.lighting.save(folder / LIGHTING_FILE)
    if good_look:
        good_look.save(folder / GOOD_LOOK_FILE)
    return save_model(folder, graph, card, synthetic_batch(Preprocessing(**card.preprocessing)))
