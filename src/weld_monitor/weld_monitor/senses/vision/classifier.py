"""The defect_classifier stage: regions in, evidence and a classification of each region out."""

import math
from collections.abc import Sequence

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import (
    ANOMALY,
    GOOD,
    UNJUDGED,
    UNUSUAL,
    Evidence,
    Status,
    exceedance,
)
from weld_monitor.core.specs import Context
from weld_monitor.inference.image_model import ImageModel, Judgement
from weld_monitor.samples import REPEATED, Arc, Header, Moment, Region, Regions
from weld_monitor.senses.vision.arc_light import ArcLight, ArcWatch
from weld_monitor.senses.vision.look import UNUSUAL_FROM
from weld_monitor.senses.vision.overlay import draw_judged, explained
from weld_monitor.senses.vision.panel import Panel
from weld_monitor.senses.vision.regions import widest_view
from weld_monitor.senses.vision.results import DefectClassification
from weld_monitor.senses.vision.settings import WHOLE_FRAME, VisionSettings
from weld_monitor.sensors.camera.health import View

SENSE = "vision"
_ANOMALY_SOFTNESS, _TAUGHT_SOFTNESS = 0.2, 0.1
# A fade changes the whole picture. It explains no spot that is this many times as odd as the scene.
_MOST_SPOT_IN_FADE = 1.25
_NO_ARC = "the image shows no arc"


class DefectClassifier:
    def __init__(self, settings: VisionSettings, context: Context = Context()) -> None:
        self._settings = settings
        self._panel = panel = Panel(settings, context.inference)
        self._newest: tuple[Regions, list[tuple[Region, Judgement]], str] | None = None
        self._arc = ArcWatch(ArcLight.load(settings.arc_light) if settings.arc_light else None)
        classified = (model for name, model in panel.models.items() if name not in settings.looks)
        _check_classes(settings, [model for model in classified if isinstance(model, ImageModel)])

    def process(self, sample: Regions, moment: Moment) -> list[Evidence | DefectClassification]:
        if absent := self._panel.models.keys() - {region.name for region in sample.regions}:
            raise InputError(f"the region '{min(absent)}' is missing: give each node one recipe")
        view = self._panel.check_view(sample)
        judged = self._panel.judge(sample) if view is View.CLEAR else []
        self._newest = sample, judged, view.fault
        pixels = widest_view(sample, self._settings.regions)
        if not judged:
            arc = self._arc.see_unclear(pixels, view)
            return [Evidence(sample.header, SENSE, view.status, view.fault, arc=arc)]
        is_recognised = any(_is_recognised(judgement) for _, judgement in judged)
        is_still = sample.header.frame_id == REPEATED
        arc = self._arc.see(pixels, is_recognised, is_still, moment.now_s)
        evidence = self._evidence(sample.header, judged, arc)
        if arc == Arc.OFF and evidence.status == Status.OK:
            evidence = Evidence(sample.header, SENSE, Status.BLINDED, _NO_ARC, arc=arc)
        elif not is_still and (doubt := self._unsettled_arc(judged, moment.now_s)):
            evidence = Evidence(sample.header, SENSE, Status.UNKNOWN, doubt, arc=arc)
        return [evidence, *(self._classification(sample.header, *pair) for pair in judged)]

    def _unsettled_arc(self, judged: Sequence[tuple[Region, Judgement]], now_s: float) -> str:
        """Says so if a flash or a fade can explain why the frame is unlike the taught welds."""
        odd = [judgement for _, judgement in judged if judgement.label not in (GOOD, UNUSUAL)]
        if not odd or any(one.shows_hole or not one.is_of_taught_look for one in odd):
            return ""
        if self._arc.is_igniting(now_s) and all(one.is_glaring for one in odd):
            return "the ignition flashes"
        is_all_over = all(one.anomaly <= _MOST_SPOT_IN_FADE * one.novelty for one in odd)
        return "the arc is fading" if self._arc.is_fading and is_all_over else ""

    def _classification(
        self, header: Header, region: Region, judgement: Judgement
    ) -> DefectClassification:
        height, width = region.pixels.shape[:2]
        return DefectClassification(
            *(header, region.name, region.x, region.y, width, height),
            model=self._panel.models[region.name].model.card.name,
            label=judgement.label,
            probabilities=judgement.probabilities,
            anomaly=judgement.anomaly,
            novelty=judgement.novelty,
        )

    def _evidence(
        self, header: Header, judged: Sequence[tuple[Region, Judgement]], arc: Arc
    ) -> Evidence:
        """The worst of the regions. A defect in one counts, even with doubt in another."""
        defects: dict[str, float] = {}
        reasons: dict[str, str] = {}
        doubt, suspected, unjudged = "", False, 0
        for region, judgement in judged:
            is_bad = False
            if judgement.doubt:
                doubt = f"the region '{region.name}' is {judgement.doubt}"
            # A familiar frame can be clearly bad, even if it is not clear which defect it shows.
            if not judgement.doubt or judgement.novelty <= 1:
                own = self._defects(judgement)
                named = sum(p for name, p in own.items() if name not in (ANOMALY, UNUSUAL))
                is_bad = max(named, own.get(ANOMALY, 0.0)) >= 0.5
                for name, probability in own.items():
                    if probability >= max(defects.get(name, 0.0), 0.5):
                        reasons[name] = _reason(name, probability, region, judgement)
                    defects[name] = max(probability, defects.get(name, 0.0))
            suspected |= is_bad
            if judgement.doubt and not is_bad:
                unjudged += 1
        scores = [one.anomaly for _, one in judged if math.isfinite(one.anomaly)]
        measures = {"anomaly_score": max(scores)} if scores else {}
        if distances := [one.novelty for _, one in judged if one.is_of_taught_look]:
            measures["look_distance"] = max(distances)
        if doubt and not suspected:
            return Evidence(header, SENSE, Status.UNKNOWN, doubt, measures=measures, arc=arc)
        if unjudged:
            measures[UNJUDGED] = unjudged / len(judged)
        return Evidence(header, SENSE, Status.OK, "", defects, measures, arc, reasons=reasons)

    def _defects(self, judgement: Judgement) -> dict[str, float]:
        defects: dict[str, float] = {}
        for label, probability in judgement.probabilities.items():
            name = self._settings.defects.get(label, label)
            defects[name] = defects.get(name, 0.0) + probability
        defects.pop(GOOD, None)
        if judgement.is_of_taught_look:
            defects[ANOMALY] = exceedance(judgement.anomaly, 1.0, _TAUGHT_SOFTNESS)
            defects[UNUSUAL] = exceedance(judgement.anomaly, UNUSUAL_FROM, _TAUGHT_SOFTNESS)
        elif math.isfinite(judgement.anomaly):
            defects[ANOMALY] = exceedance(judgement.anomaly, 1.0, _ANOMALY_SOFTNESS)
        return defects

    def picture(self) -> np.ndarray | None:
        return draw_judged(*self._newest) if self._newest else None

    def explanation(self) -> tuple[np.ndarray, ...]:
        if self._newest is None:
            return ()
        sample, judged, _ = self._newest
        suspected = [
            (region, judgement)
            for region, judgement in judged
            if max(self._defects(judgement).values(), default=0) >= 0.5
        ]
        return explained(sample, suspected)

    def describe(self) -> dict[str, str]:
        models = dict.fromkeys(self._panel.models.values())
        return {
            "model": ", ".join(model.model.card.name for model in models),
            "backend": ", ".join(dict.fromkeys(model.engine.name for model in models)),
        }


def _is_recognised(judgement: Judgement) -> bool:
    """Whether the frame is known for a weld. One unlike all good welds may be a lit, idle cell."""
    if judgement.is_of_taught_look:
        return judgement.novelty <= 1
    return not (judgement.novelty > 1 or judgement.anomaly > 1)


def _reason(defect: str, probability: float, region: Region, judgement: Judgement) -> str:
    if defect not in (ANOMALY, UNUSUAL):
        words = f"{defect} is {probability:.0%} likely, above its limit of 50%"
    else:
        words = judgement.reason or f"anomaly score {judgement.anomaly:.2f}, above its limit of 1"
    return words if region.name == WHOLE_FRAME else f"in the region '{region.name}', {words}"


def _check_classes(settings: VisionSettings, models: Sequence[ImageModel]) -> None:
    for model in models:
        if GOOD not in (settings.defects.get(name, name) for name in model.classes):
            raise InputError(
                f"the model {model.model.card.name} has no class named good: in vision.defects, "
                f"map those of {', '.join(model.classes)} that this job allows to good"
            )
    for name in settings.defects:
        if models and not any(name in model.classes for model in models):
            raise InputError(f"vision.defects names '{name}', a class of no model: correct it")
