"""Makes a model's FP16 and INT8 variants, and keeps those that lose no recall."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from weld_monitor.core.inference_settings import Precision
from weld_monitor.core.paths import write_atomically
from weld_monitor.inference.half_precision import to_fp16
from weld_monitor.inference.model import Model
from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
from weld_monitor.inference.protocol import Engine, run_in_batches
from weld_monitor.inference.quantisation import int8_candidates
from weld_monitor.inference.reference import (
    TOLERANCE,
    Reference,
    all_finite,
    black_and_white,
    deviation,
)
from weld_monitor.inference.store import write_variant
from weld_monitor.inference.variants import LIST_FILE, Variant, VariantList, remove_variants

Recall = dict[str, float]

# The layers' ranges come from this many frames, spread over all; recall comes from every frame.
_RANGE_FRAMES = 256


@dataclass(frozen=True)
class Trial:
    """`deviation` is from FP32, on the calibration frames. With no `objection` it was kept."""

    precision: Precision
    recall: Recall
    deviation: float = math.nan
    objection: str = ""


def _objections(recall: Recall, baseline: Recall) -> list[str]:
    return [
        f"{name} falls from {before:.3f} to {recall[name]:.3f}"
        for name, before in baseline.items()
        if recall[name] < before
    ]


def calibrate(
    model: Model, frames: np.ndarray, recall_of: Callable[[Engine], Recall]
) -> list[Trial]:
    """Replaces the model's variants. `frames` are inputs of its graph; none of them is stored."""
    original = Variant(model.folder)
    graph, reference = original.graph.read_bytes(), Reference.read(original.reference)
    spread = frames[np.linspace(0, len(frames) - 1, min(len(frames), _RANGE_FRAMES)).astype(int)]
    extremes = black_and_white(frames)
    exact = OnnxRuntimeEngine(graph)
    expected, baseline = run_in_batches(exact.run, spread, 1), recall_of(exact)
    graphs: dict[Precision, bytes] = {}

    def attempt(precision: Precision, converted: bytes) -> Trial:
        engine = OnnxRuntimeEngine(converted, precision)
        if not all_finite(engine.run(extremes)):
            return Trial(precision, {}, objection="a black or white frame gives no finite output")
        recall = recall_of(engine)
        objections = _objections(recall, baseline)
        found = deviation(run_in_batches(engine.run, spread, 1), expected)
        # The other half is left for the GPU's own way of rounding.
        if found > (allowed := TOLERANCE[precision] / 2):
            objections.append(f"it differs from FP32 by more than {allowed}")
        if not objections:
            graphs[precision] = converted
        return Trial(precision, recall, found, "; ".join(objections))

    trials = [
        Trial("fp32", baseline),
        attempt("fp16", to_fp16(graph, np.concatenate([spread, extremes, reference.input]))),
    ]
    for candidate in int8_candidates(graph, spread):
        int8 = attempt("int8", candidate)
        if not int8.objection:
            break
    trials.append(int8)

    remove_variants(model.folder)
    for precision, converted in graphs.items():
        write_variant(Variant(model.folder, precision), converted, reference.input)
    kept = {trial.precision: trial.recall for trial in trials if not trial.objection}
    hashes = {precision: Variant(model.folder, precision).sha256() for precision in kept}
    listing = VariantList(frames=len(frames), sha256=hashes, recall=kept)
    write_atomically(model.folder / LIST_FILE, (listing.model_dump_json(indent=2) + "\n").encode())
    return trials
