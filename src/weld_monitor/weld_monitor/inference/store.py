"""Writes a trained model."""

from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.inference.model import CARD_FILE, Card, Model
from weld_monitor.inference.onnx_runtime import OnnxRuntimeEngine
from weld_monitor.inference.protocol import run_in_batches
from weld_monitor.inference.reference import Reference, all_finite
from weld_monitor.inference.variants import Variant, remove_variants


def write_variant(variant: Variant, graph: bytes, reference_input: np.ndarray) -> None:
    """Stores the graph with its outputs in ONNX Runtime, which every engine must then match."""
    outputs = run_in_batches(OnnxRuntimeEngine(graph).run, reference_input, 1)
    if not all_finite(outputs):
        raise InputError(
            f"the model for {variant.folder} gives outputs that are not finite, and was not "
            "written: check its data, and train it again"
        )
    write_atomically(variant.graph, graph)
    Reference(reference_input, outputs).write(variant.reference)


def save_model(folder: Path, graph: bytes, card: Card, reference_input: np.ndarray) -> Model:
    """Stores the model with its outputs for `reference_input`, a small synthetic batch.

    The batch is shipped with the model, so it must hold none of the training data.
    """
    write_variant(Variant(folder), graph, reference_input)
    remove_variants(folder)
    write_atomically(folder / CARD_FILE, (card.model_dump_json(indent=2) + "\n").encode())
    return Model(folder, card)
