"""A model on disk: a folder with an ONNX file, a JSON card and reference outputs."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from weld_monitor.core import paths
from weld_monitor.core.errors import InputError, first_fault

GRAPH_FILE = "model.onnx"
CARD_FILE = "card.json"
# The hashes that a shipped model had with earlier cards, and that of its unchanged graph.
_TIG_GRAPH = "a9c5d64ee8b9ad4f6afa3dcbba902234155aec850e1f170118112bbc7900d963"
_EARLIER_HASHES = {
    "0af46dff91fad9abd9abac4cc8adc6439c56b7cd0e10ffbd1a16a6f633a9a903": _TIG_GRAPH,
    "dec8caa79891e2d28a94ab1a5946aba8b413f2c52b85345c5ce68a8d5b21f383": _TIG_GRAPH,
}


class Card(BaseModel):
    format_version: Literal[1] = 1
    name: str
    task: str
    classes: list[str] = []
    preprocessing: dict[str, Any] = {}
    thresholds: dict[str, Any] = {}
    simulated: bool
    data: str
    credit: str = ""
    licence: str = ""
    scores: dict[str, Any] = {}


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card

    @property
    def graph(self) -> Path:
        return self.folder / GRAPH_FILE

    def sha256(self) -> str:
        """Of all that decides a verdict: the graph, the card and the stored looks."""
        digest = hashlib.sha256(self.graph.read_bytes() + self.card.model_dump_json().encode())
        for file in sorted(self.folder.glob("*.npz")):
            if not file.name.startswith("reference."):
                digest.update(file.read_bytes())
        return digest.hexdigest()

    def has_features_of(self, sha256: str) -> bool:
        """Whether a look that was taught with the model of this hash works with this one."""
        graph = hashlib.sha256(self.graph.read_bytes()).hexdigest()
        return sha256 == self.sha256() or _EARLIER_HASHES.get(sha256) == graph


def shipped_models() -> list[str]:
    return sorted(card.parent.name for card in paths.MODELS.glob(f"*/{CARD_FILE}"))


def load_model(name_or_path: str | Path, task: str | None = None) -> Model:
    """Opens a shipped model by name, or any model by its folder or a file in that folder."""
    given = paths.MODELS / name_or_path if name_or_path in shipped_models() else Path(name_or_path)
    folder = given.parent if given.is_file() else given
    if not ((folder / CARD_FILE).is_file() and (folder / GRAPH_FILE).is_file()):
        raise InputError(
            f"no model at '{name_or_path}': give a folder with {GRAPH_FILE} and {CARD_FILE}, "
            f"or one of {', '.join(shipped_models())}"
        )
    try:
        card = Card.model_validate_json((folder / CARD_FILE).read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        cause = f"{folder / CARD_FILE}: {first_fault(error)}"
        raise InputError(f"{cause}; correct it, or train the model again") from None
    if task and card.task != task:
        raise InputError(f"'{name_or_path}' is a {card.task} model: give a {task} model")
    return Model(folder, card)
