"""Runs a trained image classifier: class, calibrated probabilities, anomaly score and maps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.evidence import ANOMALY, GOOD, UNKNOWN
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.appearance import AppearanceModel
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.lighting import lighting
from weld_monitor.inference.model import Model, load_model
from weld_monitor.inference.preprocessing import Preprocessing

TASK = "vision"
FEATURES_TASK = "vision_features"
GOOD_LOOK_FILE = "good.npz"
KNOWN_LOOK_FILE = "known.npz"
LIGHTING_FILE = "lighting.npz"
_Part = TypeVar("_Part", bound=BaseModel)


class Thresholds(BaseModel, frozen=True):
    """The card's `thresholds`."""

    temperature: float = Field(1.0, gt=0)
    min_probability: float = Field(0.0, ge=0, le=1)
    good_probability: float = Field(0.5, ge=0, le=1)


@dataclass(frozen=True, slots=True)
class Judgement:
    """`anomaly` (against good frames) and `novelty` (against all classes) have their limit at 1.

    The maps cover the image on a coarse grid. A model with no `good` class has no anomaly score.
    """

    label: str
    probabilities: dict[str, float]
    anomaly: float
    novelty: float
    heat: np.ndarray | None  # (rows, columns)
    # (rows, columns, classes): their means are the logits
    class_maps: np.ndarray = field(default_factory=lambda: np.empty((0, 0, 0)))
    reason: str = ""  # what the anomaly score stands for, where a taught look can say
    # What a taught look finds in a frame that is not good.
    shows_hole: bool = False
    is_glaring: bool = False

    @property
    def is_of_taught_look(self) -> bool:
        return bool(self.reason)

    @property
    def doubt(self) -> str:
        """Why the label is `unknown`, or nothing."""
        if self.label != UNKNOWN:
            return ""
        return "of no clear class" if self.novelty <= 1 else "unlike the training frames"


def softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=-1, keepdims=True)


def pooled(patches: np.ndarray) -> np.ndarray:
    """Each frame's features as a single patch."""
    return patches.mean(axis=(1, 2), keepdims=True, dtype=np.float32)


def choose_label(
    classes: Sequence[str], probabilities: np.ndarray, novelty: float, thresholds: Thresholds
) -> str:
    """The likeliest class, unless the frame is unfamiliar or the model is unsure of it."""
    best = int(probabilities.argmax())
    least = thresholds.min_probability
    if classes[best] == GOOD:
        least = max(least, thresholds.good_probability)
    return classes[best] if novelty <= 1 and probabilities[best] >= least else UNKNOWN


def _read_card(model: Model, schema: type[_Part], content: dict[str, Any]) -> _Part:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        raise InputError(
            f"the card in {model.folder}: {first_fault(error)}; train the model again"
        ) from None


class FeatureModel:
    """Describes each patch of an image, and judges nothing."""

    def __init__(
        self, model: Model, inference: InferenceSettings | None = None, batch: int = 1
    ) -> None:
        self.model = model
        self.preprocessing = _read_card(model, Preprocessing, model.card.preprocessing)
        self.engine = open_engine(model, inference, batch)

    def _prepared(self, images: Sequence[np.ndarray]) -> np.ndarray:
        return np.stack([self.preprocessing.prepare(image) for image in images])

    def patches(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """The features that a look is learnt from: (images, rows, columns, depth)."""
        return self.engine.run(self._prepared(images))["patches"]


class ImageModel(FeatureModel):
    def __init__(
        self,
        model: Model | str | Path,
        inference: InferenceSettings | None = None,
        batch: int = 1,
    ) -> None:
        model = model if isinstance(model, Model) else load_model(model, TASK)
        super().__init__(model, inference, batch)
        self._thresholds = _read_card(model, Thresholds, model.card.thresholds)
        self.classes, folder = model.card.classes, model.folder
        self._known_look = AppearanceModel.load(folder / KNOWN_LOOK_FILE)
        has_lighting = (folder / LIGHTING_FILE).is_file()
        self._lighting = AppearanceModel.load(folder / LIGHTING_FILE) if has_lighting else None
        self._good_look = (
            AppearanceModel.load(folder / GOOD_LOOK_FILE) if GOOD in self.classes else None
        )

    def judge(
        self, images: Sequence[np.ndarray], looks: Sequence[AppearanceModel | None] | None = None
    ) -> list[Judgement]:
        """Judges grey or BGR uint8 images of any sizes, in one forward pass.

        An image with a taught look is `good` or `anomaly` by that alone, and has no classes.
        """
        outputs = self.engine.run(prepared := self._prepared(images))
        textures = outputs.get("texture", outputs["patches"])
        looks = looks or [None] * len(images)
        rows = prepared, outputs["class_maps"], outputs["patches"], textures, looks
        return [self._judgement(*row) for row in zip(*rows, strict=True)]

    def _judgement(
        self,
        prepared: np.ndarray,
        maps: np.ndarray,
        patches: np.ndarray,
        texture: np.ndarray,
        taught: AppearanceModel | None,
    ) -> Judgement:
        look = taught or self._good_look
        heat, anomaly = None, math.nan
        if look:
            heat = look.heat(patches if taught else texture)
            anomaly = look.frame_score(heat)
        if taught:
            label = GOOD if anomaly <= 1 else ANOMALY
            if math.isnan(anomaly):
                label = UNKNOWN
            return Judgement(label, {}, anomaly, math.nan, heat, maps)
        probabilities = softmax(maps.mean(axis=(0, 1)) / self._thresholds.temperature)
        novelty = self._known_look.heat(pooled(patches[None])).item()
        if self._lighting:
            novelty = max(novelty, self._lighting.heat(lighting(prepared)).item())
        label = choose_label(self.classes, probabilities, novelty, self._thresholds)
        if label == GOOD and anomaly > 1:
            label = UNKNOWN
        by_class = dict(zip(self.classes, probabilities.tolist(), strict=True))
        return Judgement(label, by_class, anomaly, novelty, heat, maps)
