"""The files of a model at each precision, and the list that ties them to its model.onnx."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from weld_monitor.core.inference_settings import PRECISIONS, Precision
from weld_monitor.inference.model import GRAPH_FILE

LIST_FILE = "variants.json"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Variant:
    folder: Path
    precision: Precision = "fp32"

    @property
    def graph(self) -> Path:
        return self._file(GRAPH_FILE)

    @property
    def reference(self) -> Path:
        return self._file("reference.npz")

    def sha256(self) -> str:
        return hashlib.sha256(self.graph.read_bytes()).hexdigest()

    def _file(self, name: str) -> Path:
        if self.precision == "fp32":
            return self.folder / name
        return self.folder / name.replace(".", f".{self.precision}.")


class VariantList(BaseModel):
    """The variants that calibration kept, with the evidence."""

    format_version: Literal[1] = 1
    frames: int
    sha256: dict[Precision, str]
    recall: dict[Precision, dict[str, float]]


def usable_variants(folder: Path) -> list[Variant]:
    """From the coarsest to fp32, without any that was changed or made from another model.onnx."""
    original = Variant(folder)
    if not (folder / LIST_FILE).exists():
        return [original]
    try:
        listed = VariantList.model_validate_json((folder / LIST_FILE).read_bytes()).sha256
    except ValidationError:
        listed = {}
    variants = [Variant(folder, precision) for precision in PRECISIONS if precision in listed]
    whole = [v for v in variants if v.graph.is_file() and v.sha256() == listed[v.precision]]
    if original not in whole or whole != variants:
        logger.warning(
            "%s lists variants that are damaged or belong to another %s; they are not used: "
            "run 'weld engine calibrate'",
            folder / LIST_FILE,
            GRAPH_FILE,
        )
    return whole if original in whole else [original]


def remove_variants(folder: Path) -> None:
    (folder / LIST_FILE).unlink(missing_ok=True)
    for variant in (Variant(folder, "int8"), Variant(folder, "fp16")):
        variant.graph.unlink(missing_ok=True)
        variant.reference.unlink(missing_ok=True)
