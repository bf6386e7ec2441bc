"""Runs a sound model, whether trained on labels or taught from good welds."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from pydantic import ValidationError

from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.evidence import ANOMALY, GOOD, UNKNOWN, exceedance
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.model import Card, Model
from weld_monitor.senses.sound import descriptor
from weld_monitor.senses.sound.departure import DepartureWatch, Texture, TextureLimits
from weld_monitor.senses.sound.features import Features
from weld_monitor.senses.sound.judgement import SoundJudgement, score_check
from weld_monitor.senses.sound.settings import TEXTURE_LIMITS

TASK = "sound"
_MEMORY_WINDOWS = 15
WINDOW_PREPROCESSING = {"input": "window", "descriptor_version": descriptor.VERSION}
_UNFAMILIAR = "unlike the model's training sound"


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
        self._limits = _texture_limits(model.card)
        self._departure: DepartureWatch | None = None
        self._were_unfamiliar: deque[bool] = deque(maxlen=_MEMORY_WINDOWS)

    def forget_arc(self) -> None:
        self._departure = None

    def judge_window(self, features: Features) -> SoundJudgement:
        description = descriptor.describe(features)
        judgement = self.judge(description)
        if self._limits is None or judgement.label == UNKNOWN:
            return judgement
        self._departure = self._departure or DepartureWatch(self._limits)
        texture = Texture.of(features)
        measures = descriptor.rhythm_measures(description) | {"clicks_db": texture.clicks_db}
        return replace(self._departure.judge(judgement.anomaly_score, texture), measures=measures)

    def judge(self, description: np.ndarray) -> SoundJudgement:
        outputs = self.engine.run(description[None])
        score = outputs["anomaly_score"].item()
        if not np.isfinite(score):
            return SoundJudgement(UNKNOWN, doubt=_UNFAMILIAR)
        if "probabilities" not in outputs:
            anomaly = exceedance(score, 1.0, 0.25)
            probabilities = {GOOD: 1 - anomaly, ANOMALY: anomaly}
            if score <= 1:
                return SoundJudgement(GOOD, score, probabilities)
            reason = score_check(score, 1.0).words()
            return SoundJudgement(ANOMALY, score, probabilities, {ANOMALY: reason})
        # Foreign sound now and then strays into a class: one familiar window is not enough.
        self._were_unfamiliar.append(score > 1)
        if score > 1 or 2 * sum(self._were_unfamiliar) > len(self._were_unfamiliar):
            return SoundJudgement(UNKNOWN, score, doubt=_UNFAMILIAR)
        named = dict(zip(self.card.classes, outputs["probabilities"][0].tolist(), strict=True))
        reasons = {
            name: f"{p:.0%} sure that it hears {name}, above its limit of 50%"
            for name, p in named.items()
            if p > 0.5 and name != GOOD
        }
        return SoundJudgement(max(named, key=named.__getitem__), score, named, reasons)


def _texture_limits(card: Card) -> TextureLimits | None:
    """Classifiers have none, nor have the models that release 0.1.0 taught."""
    if TEXTURE_LIMITS not in card.thresholds:
        return None
    try:
        return TextureLimits.model_validate(card.thresholds[TEXTURE_LIMITS])
    except ValidationError as error:
        raise InputError(f"the model '{card.name}': {first_fault(error)}; teach it again") from None
