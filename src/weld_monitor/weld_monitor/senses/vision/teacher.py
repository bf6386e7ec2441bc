"""Learns what each region looks like in good welds, for a set-up that no model has seen."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import GOOD
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Taught
from weld_monitor.inference.appearance import AppearanceModel, held_out_scores
from weld_monitor.samples import Moment, Regions
from weld_monitor.senses.vision.panel import Panel
from weld_monitor.senses.vision.settings import (
    WHOLE_TABLE,
    RegionSettings,
    VisionSettings,
)
from weld_monitor.sensors.camera.health import View

MIN_WELDS = 3
_FIRST_SPACING_S = 0.08
_FRAMES_A_WELD = 64
# A weld's level is what its worst stretch scores: one spark or flash does not count.
_STRETCH_FRAMES = 5
# Welds differ from each other more than frames of one weld do, and a handful understates by how
# much. So the limit keeps clear of both the worst level and the usual one.
_OVER_WORST, _OVER_USUAL = 1.1, 1.3
_ODD_OVER_USUAL = 1.5
_CONVINCING_SHARE = 0.95
_SLACK = 0.01  # of the frame


class _Weld:
    """Features of evenly spread frames. A long weld keeps fewer a second."""

    def __init__(self) -> None:
        self.frames: list[dict[str, np.ndarray]] = []
        self.due_s, self._spacing_s = -math.inf, _FIRST_SPACING_S

    def add(self, features: dict[str, np.ndarray], now_s: float) -> None:
        self.frames.append(features)
        if len(self.frames) > _FRAMES_A_WELD:
            self.frames, self._spacing_s = self.frames[::2], 2 * self._spacing_s
        self.due_s = now_s + self._spacing_s

    def features(self, region: str) -> np.ndarray:
        """(frames, crops, rows, columns, depth)"""
        return np.stack([frame[region] for frame in self.frames])


class VisionTeacher:
    """A model that the starting recipe names keeps its classes, if it finds the welds good."""

    def __init__(self, given: VisionSettings, context: Context = Context()) -> None:
        regions = given.regions or WHOLE_TABLE
        everywhere = "model" in given.model_fields_set
        self._named = {name for name in regions if everywhere or name in given.models}
        judged = [region for name, region in regions.items() if given.models.get(name) != ""]
        # A small crop changes much when the camera shifts a little, and would stop good welds.
        self._covered = [
            name
            for name, region in regions.items()
            if name not in self._named and any(_covers(other, region) for other in judged)
        ]
        models = given.models | dict.fromkeys(self._covered, "")
        self._settings = given.model_copy(update={"looks": {}, "models": models})
        self._panel = Panel(self._settings, context.inference)
        self._welds: defaultdict[int, _Weld] = defaultdict(_Weld)
        self._verdicts: Counter[tuple[str, bool]] = Counter()

    def study(self, weld: int, sample: Regions, moment: Moment) -> None:
        if (
            moment.now_s < self._welds[weld].due_s
            or self._panel.check_view(sample) is not View.CLEAR
        ):
            return
        crops = defaultdict(list)
        for region, judgement in self._panel.judge(sample):
            crops[region.name].append(judgement.patches)
            good = self._settings.defects.get(judgement.label, judgement.label) == GOOD
            self._verdicts[region.name, good and not judgement.anomaly > 1] += 1
        features = {name: np.array(own, np.float16) for name, own in crops.items()}
        self._welds[weld].add(features, moment.now_s)

    def conclude(self, folder: Path) -> Taught:
        """A weld that the camera could not see has an infinite oddness."""
        names = [name for name in self._panel.models if not self._convincing(name)]
        oddness = np.full(max(self._welds, default=-1) + 1, math.inf)
        seen = [n for n, weld in self._welds.items() if len(weld.frames) >= _STRETCH_FRAMES]
        oddness[seen] = 0.0
        seen = _usual(oddness)
        levels = {name: self._levels(name, seen) for name in names}
        for own in levels.values():
            oddness[seen] = np.maximum(oddness[seen], own / (_ODD_OVER_USUAL * np.median(own)))
        usual = _usual(oddness)
        looks = {name: f"vision-{name}.npz" for name in names}
        for name, file in looks.items():
            own = levels[name] if usual == seen else self._levels(name, usual)
            limit = max(_OVER_WORST * own.max(), _OVER_USUAL * np.median(own))
            features = np.concatenate([self._welds[weld].features(name) for weld in usual])
            look = _learn(features).with_limit(float(limit))
            replace(look, model=self._panel.models[name].model.sha256()).save(folder / file)
        settings = {"looks": looks, **({"models": self._settings.models} if self._covered else {})}
        return Taught(settings, oddness.tolist(), self._notes(names, len(usual)))

    def _convincing(self, region: str) -> bool:
        good, other = self._verdicts[region, True], self._verdicts[region, False]
        return region in self._named and good >= _CONVINCING_SHARE * (good + other)

    def _levels(self, region: str, welds: list[int]) -> np.ndarray:
        """Each weld's level, by a look that was learnt without it."""
        features = [self._welds[weld].features(region) for weld in welds]
        crops = np.concatenate([np.concatenate(own) for own in features])
        owners = np.repeat(welds, [own.shape[0] * own.shape[1] for own in features])
        scores, levels = held_out_scores(crops, owners, _learn), []
        for weld, own in zip(welds, features, strict=True):
            worst_crops = scores[owners == weld].reshape(own.shape[:2]).max(axis=1)
            stretches = np.lib.stride_tricks.sliding_window_view(worst_crops, _STRETCH_FRAMES)
            levels.append(np.median(stretches, axis=1).max())
        return np.maximum(levels, 1e-6)

    def _notes(self, taught: list[str], welds: int) -> list[str]:
        notes = [
            f"The model of '{name}' did not find these welds good, so its classes are not used."
            for name in taught
            if name in self._named
        ]
        if taught:
            notes.append(
                f"The look of {', '.join(taught)} was learnt from {welds} welds. It finds gross "
                "changes and names none; label defects and run 'weld train vision' for more."
            )
        if self._covered:
            notes.append(f"Judged only as part of a larger region: {', '.join(self._covered)}.")
        return notes


def _learn(features: np.ndarray) -> AppearanceModel:
    # A patch of a deep backbone sees most of the region, so all of them are evidence.
    return AppearanceModel.learn(features, share=1.0)


def _covers(outer: RegionSettings, inner: RegionSettings) -> bool:
    if outer.contours or outer.squares or inner.contours or outer.follow_arc != inner.follow_arc:
        return False
    return (
        outer.width * outer.height > inner.width * inner.height
        and outer.x <= inner.x <= outer.x + outer.width - inner.width + _SLACK
        and outer.y <= inner.y <= outer.y + outer.height - inner.height + _SLACK
    )


def _usual(oddness: np.ndarray) -> list[int]:
    usual: list[int] = np.flatnonzero(oddness <= 1).tolist()
    if len(usual) < MIN_WELDS:
        raise InputError(
            f"the camera saw only {len(usual)} alike welds clearly: give at least {MIN_WELDS}, "
            "and check the view with 'weld preview'"
        )
    return usual
