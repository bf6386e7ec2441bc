"""The outputs stored with a model, and the self-check of an engine against them."""

import io
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import EngineError, InputError
from weld_monitor.core.inference_settings import Precision
from weld_monitor.core.paths import write_atomically
from weld_monitor.inference.array_files import ARCHIVE_DAMAGE
from weld_monitor.inference.protocol import Engine, Outputs, run_in_batches

# The largest `deviation` that rounding explains. A wrong engine gives about 1.
TOLERANCE: dict[Precision, float] = {"fp32": 0.002, "fp16": 0.08, "int8": 0.25}
# An output smaller than this throughout is compared absolutely: it is mostly rounding.
_SMALLEST_SCALE = 1e-3


@dataclass(frozen=True)
class Reference:
    input: np.ndarray
    outputs: Outputs

    def write(self, path: Path) -> None:
        content = io.BytesIO()
        np.savez_compressed(content, input=self.input, **self.outputs)  # type: ignore[arg-type]
        write_atomically(path, content.getvalue())

    @classmethod
    def read(cls, path: Path) -> "Reference":
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                outputs = dict(stored)
            return cls(outputs.pop("input"), outputs)
        except (OSError, KeyError, ValueError, *ARCHIVE_DAMAGE):
            raise InputError(
                f"{path} is missing or damaged, so the model cannot be checked: "
                "copy the model's whole folder again, or train it again"
            ) from None


def black_and_white(example: np.ndarray) -> np.ndarray:
    """The two frames that overflow half precision first, shaped like those of `example`."""
    return np.stack([np.zeros_like(example[0]), np.full_like(example[0], 255)])


def all_finite(outputs: Outputs) -> bool:
    return all(np.isfinite(values).all() for values in outputs.values())


def deviation(actual: Outputs, expected: Outputs) -> float:
    """The RMS error of the worst sample of the worst output, over that output's RMS."""
    if actual.keys() != expected.keys() or not (all_finite(actual) and all_finite(expected)):
        return math.inf
    worst = 0.0
    for name, stored in expected.items():
        if actual[name].shape != stored.shape:
            return math.inf
        wanted = stored.reshape(len(stored), -1).astype(np.float64)
        squares = (actual[name].reshape(wanted.shape) - wanted) ** 2
        scale = max(math.sqrt(np.mean(wanted**2)), _SMALLEST_SCALE)
        worst = max(worst, math.sqrt(squares.mean(axis=1).max()) / scale)
    return worst


def self_check(engine: Engine, reference: Reference, precision: Precision, batch: int) -> float:
    """The engine's deviation from the reference, if it passes. This also warms it."""
    if precision != "fp32" and reference.input.dtype == np.uint8:
        extremes = run_in_batches(engine.run, black_and_white(reference.input), batch)
        if not all_finite(extremes):
            raise EngineError("its outputs for a black or a white frame are not finite")
    found = deviation(run_in_batches(engine.run, reference.input, batch), reference.outputs)
    if found > TOLERANCE[precision]:
        raise EngineError(
            f"it differs from the stored reference by {found:.3g}, "
            f"where {TOLERANCE[precision]} is allowed"
        )
    return found
