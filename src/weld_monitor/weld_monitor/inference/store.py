"""Writes a trained model."""

import io
from pathlib import Path

import numpy as np

from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.model import CARD_FILE, GRAPH_FILE, Card, Model
from weld_monitor.paths import write_atomically

REFERENCE_FILE = "reference.npz"


def save_model(folder: Path, graph: bytes, card: Card, reference_input: np.ndarray) -> Model:
    """Stores the model with its outputs for `reference_input`, a small synthetic batch.

    The batch is shipped with the model, so it must hold none of the training data.
    """
    write_atomically(folder / GRAPH_FILE, graph)
    model = Model(folder, card)
    reference = io.BytesIO()
    outputs = open_engine(model).run(reference_input)
    np.savez_compressed(reference, input=reference_input, **outputs)  # type: ignore[arg-type]
    write_atomically(folder / REFERENCE_FILE, reference.getvalue())
    write_atomically(folder / CARD_FILE, (card.model_dump_json(indent=2) + "\n").encode())
    return model
