"""Runs a sound model, whether trained on labels or taught from good welds."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import ANOMALY, GOOD, UNKNOWN, exceedance
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.model import Model
from weld_monitor.senses.sound import descriptor

TASK = "sound"
_MEMORY_WINDOWS = 15
WINDOW_PREPROCESSING = {"input": "window", "descriptor_version": descriptor.VERSION}


@dataclass(frozen=True, slots=True)
class SoundJudgement:
    """`anomaly_score` is above 1 for sound that is unlike all that the model learnt from."""

    label: str
    anomaly_score: float = float("nan")
    probabilities: dict[str, float] = field(default_factory=dict)

    @property
    def defects(self) -> dict[str, float]:
        return {name: p for name, p in self.probabilities.items() if name != GOOD}


class SoundModel:
    def __init__(
        self,
        model: Model,
        settings: InferenceSettings,
        preprocessing: Mapping[str, object] = WINDOW_PREPROCESSING,
    ) -> None:
        if model.card.preprocessing != preprocessing:
            raise InputError(
                f"the model '{model.card.name}' does not take this version's "
                f"{preprocessing['input']}s of sound: train one with 'weld train audio'"
            )
        self.card = model.card
        self.engine = open_engine(model, settings)
        self._strange: deque[bool] = deque(maxlen=_MEMORY_WINDOWS)

    def judge(self, description: np.ndarray) -> SoundJudgement:
        outputs = self.engine.run(description[None])
        score = outputs["anomaly_score"].item()
        if not np.isfinite(score):
            return SoundJudgement(UNKNOWN)
        if "probabilities" not in outputs:
            odd = exceedance(score, 1.0, 0.25)
            return SoundJudgement(
                ANOMALY if score > 1 else GOOD, score, {GOOD: 1 - odd, ANOMALY: odd}
            )
        # Foreign sound now and then strays into a class: one familiar window is not enough.
        self._strange.append(score > 1)
        if score > 1 or 2 * sum(self._strange) > len(self._strange):
            return SoundJudgement(UNKNOWN, score)
        named = dict(zip(self.card.classes, outputs["probabilities"][0].tolist(), strict=True))
        return SoundJudgement(max(named, key=named.__getitem__), score, named)
