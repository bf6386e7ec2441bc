"""The protocol that every back end follows, and the choice among them."""

from typing import Protocol

import numpy as np

from weld_monitor.inference.model import Model
from weld_monitor.inference.settings import InferenceSettings


class Engine(Protocol):
    name: str

    def run(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        """Feeds the graph's one input, batch first, and returns each output by name."""


def open_engine(model: Model, settings: InferenceSettings | None = None, batch: int = 1) -> Engine:
    """A warm engine, fastest for batches of size `batch`."""
    from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine

    return OnnxRuntimeEngine(model.graph)
