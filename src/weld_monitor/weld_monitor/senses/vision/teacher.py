"""Learns what each region looks like in good welds, for a set-up that no model has seen."""

import math
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import ANOMALY, GOOD
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Sensitivity, Taught
from weld_monitor.inference.image_model import FEATURES_TASK, FeatureModel
from weld_monitor.inference.model import load_model
from weld_monitor.samples import Moment, Regions
from weld_monitor.senses.vision.arc_light import ArcLight, Light, add_if_new
from weld_monitor.senses.vision.bursts import Bursts
from weld_monitor.senses.vision.faults import sensitivities
from weld_monitor.senses.vision.look import reduced
from weld_monitor.senses.vision.look_fitting import LookFit
from weld_monitor.senses.vision.panel import Panel, model_names
from weld_monitor.senses.vision.regions import widest_view
from weld_monitor.senses.vision.settings import (
    FEATURE_MODEL,
    WHOLE_TABLE,
    RegionSettings,
    VisionSettings,
)
from weld_monitor.sensors.camera.health import View, ViewCheck

MIN_WELDS = 3
# The first welds are studied closely. Of many, each needs less.
_CLOSE_WELDS, _CLOSE_BURSTS, _FEW_BURSTS = 10, 24, 6
_LIGHT_SPACING_S, _LIGHTS_A_WELD = 0.25, 40
# The limits pass what lasts a few frames, so the supervisor need not wait long.
_HOLD_S = 0.2
_CONVINCING_SHARE = 0.8
_SLACK = 0.01  # of the frame
_ARC_LIGHT_FILE = "arc-light.npz"


class VisionTeacher:
    """A classifier that the starting recipe names is kept, unless it finds these welds bad."""

    def __init__(self, given: VisionSettings, context: Context = Context()) -> None:
        self._given, regions = given, given.regions or WHOLE_TABLE
        chosen = model_names(given)
        self._classifiers = _named_classifiers(given)
        # A small crop changes much when the camera shifts a little, and would stop good welds.
        self._covered = [
            name
            for name in chosen
            if name not in self._classifiers
            and name not in given.models
            and any(_covers(regions[other], regions[name]) for other in chosen)
        ]
        self._judged = [name for name in chosen if name not in self._covered]
        self._features = FeatureModel(load_model(FEATURE_MODEL), context.inference)
        self._panel = None
        if self._classifiers:
            models = {name: self._classifiers.get(name, "") for name in regions}
            only_named = given.model_copy(update={"looks": {}, "models": models})
            self._panel = Panel(only_named, context.inference)
        self._view = ViewCheck()
        self._welds: dict[int, Bursts] = {}
        self._lights: defaultdict[int, list[Light]] = defaultdict(list)
        self._idle: list[Light] = []
        self._light_s = -math.inf
        self._verdicts: Counter[tuple[str, bool]] = Counter()

    def study(self, weld: int, sample: Regions, moment: Moment) -> None:
        if weld not in self._welds:
            self._welds[weld] = Bursts(_CLOSE_BURSTS if weld < _CLOSE_WELDS else _FEW_BURSTS)
            self._light_s = -math.inf
        view = widest_view(sample, self._given.regions)
        is_clear = self._view.check(view, sample.header) is View.CLEAR
        if not (is_clear and self._welds[weld].wants(moment.now_s)):
            return
        crops = defaultdict(list)
        for region in sample.regions:
            if region.name in self._judged:
                crops[region.name].append(reduced(region.pixels, self._features))
        self._welds[weld].add(crops, moment.now_s)
        if len(self._lights[weld]) < _LIGHTS_A_WELD and self._is_light_due(moment.now_s):
            self._lights[weld].append(Light(view))
        for region, judgement in self._panel.judge(sample) if self._panel else ():
            good = self._given.defects.get(judgement.label, judgement.label) == GOOD
            self._verdicts[region.name, good and not judgement.anomaly > 1] += 1

    def study_idle(self, sample: Regions, moment: Moment) -> None:
        if self._is_light_due(moment.now_s):
            view = widest_view(sample, self._given.regions)
            if ViewCheck().check(view) is View.CLEAR:
                add_if_new(Light(view), self._idle)

    def _is_light_due(self, now_s: float) -> bool:
        # Each recording's time starts again.
        if abs(now_s - self._light_s) < _LIGHT_SPACING_S:
            return False
        self._light_s = now_s
        return True

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        """A weld that the camera could not see has an infinite oddness."""
        names = [name for name in self._judged if self._good_share(name) < _CONVINCING_SHARE]
        oddness = np.full(max(self._welds, default=-1) + 1, math.inf)
        seen = _enough([number for number, bursts in self._welds.items() if bursts])
        fits = {name: self._fit(name, seen) for name in names}
        oddness[seen] = np.max([np.zeros(len(seen)), *(f.oddness() for f in fits.values())], axis=0)
        usual = seen if keep_all else _enough([weld for weld in seen if oddness[weld] <= 1])
        looks = {name: f"vision-{name}.npz" for name in names}
        found: list[Sensitivity] = []
        for name, file in looks.items():
            fit = fits[name] if usual == seen else self._fit(name, usual)
            fit.look.save(folder / file)
            welds = [self._welds[weld].of(name) for weld in usual]
            found += sensitivities(name, welds, fit.left_out, self._features)
        lights = [light for weld in usual for light in self._lights[weld]]
        ArcLight.learn(lights, self._idle).save(folder / _ARC_LIGHT_FILE)
        settings: dict[str, Any] = {"looks": looks, "arc_light": _ARC_LIGHT_FILE}
        if models := dict.fromkeys(self._covered, "") | dict.fromkeys(names, FEATURE_MODEL):
            settings["models"] = self._given.models | models
        holds_s = {ANOMALY: _HOLD_S} if names else {}
        return Taught(settings, oddness.tolist(), self._notes(names, len(usual)), found, holds_s)

    def _fit(self, region: str, welds: list[int]) -> LookFit:
        return LookFit([self._welds[weld].of(region) for weld in welds], self._features)

    def _good_share(self, region: str) -> float:
        good, other = self._verdicts[region, True], self._verdicts[region, False]
        return good / max(good + other, 1)

    def _notes(self, taught: list[str], welds: int) -> list[str]:
        notes = [
            f"The model of '{name}' did not find these welds good: it passed "
            f"{self._good_share(name):.0%} of their frames, of {_CONVINCING_SHARE:.0%} needed. "
            "A look replaces it; train it on this set-up to keep its classes."
            for name in taught
            if name in self._classifiers
        ]
        if taught:
            notes.append(
                f"The look of {', '.join(taught)} was learnt from {welds} welds. It names no "
                "defect; label some and run 'weld train vision' for that."
            )
        if self._covered:
            notes.append(f"Judged only as part of a larger region: {', '.join(self._covered)}.")
        return notes


def _named_classifiers(given: VisionSettings) -> dict[str, str]:
    """By region. The default model does not count."""
    everywhere = "model" in given.model_fields_set
    return {
        name: model
        for name, model in given.model_of_regions().items()
        if (everywhere or name in given.models) and load_model(model).card.task != FEATURES_TASK
    }


def _covers(outer: RegionSettings, inner: RegionSettings) -> bool:
    if outer.contours or outer.squares or inner.contours:
        return False
    if outer.width * outer.height <= inner.width * inner.height:
        return False
    return outer.width == outer.height == 1 or (
        outer.follow_arc == inner.follow_arc
        and outer.x <= inner.x <= outer.x + outer.width - inner.width + _SLACK
        and outer.y <= inner.y <= outer.y + outer.height - inner.height + _SLACK
    )


def _enough(welds: list[int]) -> list[int]:
    if len(welds) < MIN_WELDS:
        raise InputError(
            f"the camera saw only {len(welds)} alike welds clearly: give at least {MIN_WELDS}, "
            "and check the view with 'weld preview'"
        )
    return welds
