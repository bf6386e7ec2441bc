"""What every back end offers."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

Outputs = dict[str, np.ndarray]


class Engine(Protocol):
    name: str
    """The back end and the precision, as in "tensorrt fp16"."""

    def run(self, batch: np.ndarray) -> Outputs:
        """Feeds the graph's one input, batch first, and returns each output by name."""


def run_in_batches(run: Callable[[np.ndarray], Outputs], inputs: np.ndarray, size: int) -> Outputs:
    parts = [run(inputs[start : start + size]) for start in range(0, len(inputs), size)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
