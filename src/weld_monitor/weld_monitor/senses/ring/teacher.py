"""Learns part types, limits and the look of a good seam from pictures of good parts."""

import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Taught
from weld_monitor.inference.appearance import AppearanceModel, held_out_scores
from weld_monitor.samples import Frame, Moment
from weld_monitor.senses.ring.sense import look_at
from weld_monitor.senses.ring.settings import MAX_PART_TYPES, RingSettings
from weld_monitor.senses.ring.surface import open_model, tile_features
from weld_monitor.senses.ring.tiles import unwrap_seam

LOOK_FILE = "ring-good.npz"
MIN_PARTS, MAX_PARTS = 5, 1000
# Limits lie this many standard deviations from the good parts' mean.
_LIMIT_SIGMAS = 4.0
_ODD_SIGMAS = 5.0


@dataclass(frozen=True)
class _Part:
    radius: float
    seam_radius: float
    width: float
    extremes: tuple[float, float, float]  # offset, minus the least width, and the greatest
    features: np.ndarray


class RingTeacher:
    """Each part is one weld, and its first frame is the one that counts."""

    def __init__(self, settings: RingSettings, context: Context = Context()) -> None:
        self._settings = settings
        self._model = open_model(settings, context) if settings.surface else None
        self._parts: dict[int, _Part | None] = {}

    def study(self, weld: int, sample: Frame, moment: Moment) -> None:
        if weld in self._parts:
            return
        if len(self._parts) >= MAX_PARTS:
            raise InputError(f"there are over {MAX_PARTS} parts to teach: give fewer")
        self._parts[weld] = None
        view = look_at(sample.pixels, self._settings)
        part, seam = view.part, view.seam
        if not (part and seam and seam.whole_in_view):
            return
        if seam.continuity < self._settings.min_continuity:
            return
        features = np.empty(0)
        if self._model:
            strip = unwrap_seam(view.image, seam, self._settings.stain_fill)
            features = tile_features(self._model, strip)
        least, greatest = seam.width_range
        extremes = (seam.middle.distance_to(part), -least, greatest)
        self._parts[weld] = _Part(part.radius, seam.middle.radius, seam.width, extremes, features)

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        """A part with no whole seam, or with too few of its size, has an infinite oddness."""
        parts = {weld: part for weld, part in self._parts.items() if part}
        oddness = np.full(max(self._parts, default=-1) + 1, math.inf)
        groups = self._group_by_radius(parts)
        for group in groups:
            extremes = np.array([parts[weld].extremes for weld in group])
            oddness[group] = _oddness(extremes, _least_margins(parts[group[0]])).max(axis=1)
        most_odd = sys.float_info.max if keep_all else 1.0
        usual = self._usual(oddness, most_odd)
        settings: dict[str, Any] = {"enabled": True}
        if self._model:
            scores = _worst_tiles([parts[weld].features for weld in usual])
            unlike = _oddness(scores[:, None], 0.5 * np.median(scores, keepdims=True))[:, 0]
            oddness[usual] = np.maximum(oddness[usual], unlike)
            usual = self._usual(oddness, most_odd)
            features = [parts[weld].features for weld in usual]
            if unlike.max() > 1:
                scores = _worst_tiles(features)
            limit = max(scores.mean() + 3 * scores.std(ddof=1), 1.05 * scores.max())
            AppearanceModel.learn(np.concatenate(features)).with_limit(float(limit)).save(
                folder / LOOK_FILE
            )
            settings.update(good_look=LOOK_FILE, good_look_model=self._model.model.sha256())
        notes = [f"Round seams were taught on {len(usual)} of {len(oddness)} parts."]
        if self._settings.parts:
            notes.append("The part types and their limits are those of the starting recipe.")
        else:
            kept = (
                [parts[weld] for weld in group if oddness[weld] <= most_odd] for group in groups
            )
            types = [_part_type(members) for members in kept if len(members) > 1]
            settings["parts"] = {f"part_{number}": t for number, t in enumerate(types, 1)}
        return Taught(settings, oddness.tolist(), notes)

    def _group_by_radius(self, parts: dict[int, _Part]) -> list[list[int]]:
        reach = 1 + self._settings.radius_tolerance_percent / 100
        groups: list[list[int]] = []
        for weld in sorted(parts, key=lambda weld: parts[weld].radius):
            if not groups or parts[weld].radius > reach * parts[groups[-1][0]].radius:
                groups.append([])
            groups[-1].append(weld)
        return [group for group in groups if len(group) >= MIN_PARTS][:MAX_PART_TYPES]

    @staticmethod
    def _usual(oddness: np.ndarray, most_odd: float) -> np.ndarray:
        usual = np.flatnonzero(oddness <= most_odd)
        if len(usual) < MIN_PARTS:
            raise InputError(
                f"too few of the {len(oddness)} pictures show alike parts with a whole seam: "
                f"give at least {MIN_PARTS} of each type, and check them with 'weld ring'"
            )
        return usual


def _least_margins(part: _Part) -> np.ndarray:
    """A handful of parts can agree closely by chance, so limits keep at least this far away."""
    return np.array([max(1.0, 0.01 * part.radius), 0.15 * part.width, 0.15 * part.width])


def _oddness(values: np.ndarray, least_margins: np.ndarray) -> np.ndarray:
    """How far above the usual each of (parts, figures) lies, with 1 as the limit."""
    excess = values - np.median(values, axis=0)
    sigma = 1.4826 * np.median(np.abs(excess), axis=0)
    return np.maximum(excess, 0) / np.maximum(_ODD_SIGMAS * sigma, 1.5 * least_margins + 1e-9)


def _worst_tiles(features: list[np.ndarray]) -> np.ndarray:
    """Each part's worst tile, against a look learnt without that part."""
    part = np.repeat(np.arange(len(features)), [len(tiles) for tiles in features])
    scores = held_out_scores(np.concatenate(features), part)
    return np.maximum.reduceat(scores, np.unique(part, return_index=True)[1])


def _part_type(parts: list[_Part]) -> dict[str, float]:
    extremes, least = np.array([part.extremes for part in parts]), _least_margins(parts[0])
    margins = np.maximum(_LIMIT_SIGMAS * extremes.std(axis=0, ddof=1), least)
    limits = np.maximum(extremes.mean(axis=0) + margins, extremes.max(axis=0) + least / 4)
    lengths = {
        "radius_px": np.median([part.radius for part in parts]),
        "seam_radius_px": np.median([part.seam_radius for part in parts]),
        "max_offset_px": limits[0],
        "min_width_px": max(-limits[1], 0.1),
        "max_width_px": limits[2],
    }
    return {key: round(float(value), 2) for key, value in lengths.items()}
