"""Learns how high a wall is, how much each layer adds, and how even its top is."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from weld_monitor.core.teaching import Sensitivity
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.graded_faults import SIZES_MM
from weld_monitor.senses.bead.seam import SeamTracker
from weld_monitor.senses.bead.settings import BeadSettings

_MARGIN, _NEARLY_ALL = 1.4, 98
_SAME_LAYER_MM, _LEAST_TOLERANCE_MM = 0.8, 0.4
# Steps that differ from their median by more than this share are not of one layer each.
_ALIKE_STEPS = 0.15
# A first layer stands higher than the others add, as the plate chills it.
_HIGHEST_FIRST_LAYER = 2.5
_HUMPING_STEP = 1.1


class Layer(NamedTuple):
    """The sections of one weld, between its ramps. `number` counts unmeasured welds too."""

    number: int
    part: str
    places_mm: np.ndarray
    heights_mm: np.ndarray
    areas_mm2: np.ndarray

    @property
    def height_mm(self) -> float:
        return float(np.median(self.heights_mm))


def wall_limits(layers: Sequence[Layer], settings: BeadSettings) -> dict[str, float]:
    """What the starting recipe sets is kept."""
    limits = {"humping_percent": max(_humping_percent(each, settings) for each in layers)}
    limits["highest_taught_mm"] = round(max(each.height_mm for each in layers), 2)
    if settings.max_waviness_mm is None:
        reach_mm = max(_reach_mm(each, each.height_mm) for each in layers)
        limits["max_waviness_mm"] = round(max(_MARGIN * reach_mm, _LEAST_TOLERANCE_MM), 2)
    if settings.height_mm is None and settings.layer_height_mm is None:
        limits |= _one_height(layers) or _growth(layers, settings)
    return limits


def height_sensitivities(layers: Sequence[Layer], taught: BeadSettings) -> list[Sensitivity]:
    """What takes each good layer, or nearly each place on it, beyond the taught limits."""
    over_mm = max(float(np.percentile(one.heights_mm - one.height_mm, 90)) for one in layers)
    needed_mm = {"a dip in the top": (taught.max_waviness_mm or math.inf) + over_mm}
    if taught.layer_height_mm:
        room_mm = taught.layer_tolerance_mm
        excesses_mm = (step_mm - taught.layer_height_mm for step_mm in _steps_mm(layers)[0])
        passing_mm = [mm for mm in excesses_mm if abs(mm) <= room_mm]
        needed_mm["a low layer"] = room_mm + max(passing_mm, default=0.0)
    return [
        Sensitivity(
            fault,
            next((f"{mm:g} mm" for mm in SIZES_MM if mm > least), None),
            f"{SIZES_MM[-1]:g} mm",
        )
        for fault, least in needed_mm.items()
    ]


def height_note(taught: BeadSettings) -> str:
    top = f"The wall's top is held to {taught.max_waviness_mm:g} mm from its median"
    if taught.layer_height_mm:
        layer = f"{taught.layer_height_mm:g} ± {taught.layer_tolerance_mm:g} mm"
        return f"{top}, and each layer must add {layer}."
    if taught.height_mm:
        return f"{top}, and its height to about {taught.height_mm:.2f} mm."
    return (
        f"{top}, but a low layer will pass: the wall does not grow evenly from weld to weld. "
        "Give its layers in their order with none left out, or set layer_height_mm."
    )


def _reach_mm(layer: Layer, from_mm: float) -> float:
    return float(np.percentile(np.abs(layer.heights_mm - from_mm), _NEARLY_ALL))


def _one_height(layers: Sequence[Layer]) -> dict[str, float]:
    """Nothing unless the welds are the same layer. A share of a tall wall would hide a lost one."""
    heights_mm = [each.height_mm for each in layers]
    if max(heights_mm) - min(heights_mm) > _SAME_LAYER_MM:
        return {}
    nominal = float(np.median(heights_mm))
    reach_mm = max(_reach_mm(each, nominal) for each in layers)
    percent = 100 * max(_MARGIN * reach_mm, _LEAST_TOLERANCE_MM) / nominal
    return {"height_mm": round(nominal, 3), "height_tolerance_percent": round(min(percent, 100), 2)}


def _steps_mm(layers: Sequence[Layer]) -> tuple[list[float], list[float]]:
    """What each layer added, and the height at which each wall was first seen."""
    steps_mm, starts_mm = [], [layers[0].height_mm]
    for below, above in pairwise(layers):
        rise_mm = above.height_mm - below.height_mm
        if above.part == below.part and rise_mm > -_LEAST_TOLERANCE_MM:
            steps_mm.append(rise_mm / (above.number - below.number))
        else:
            starts_mm.append(above.height_mm)
    return steps_mm, starts_mm


def _growth(layers: Sequence[Layer], settings: BeadSettings) -> dict[str, float]:
    steps_mm, starts_mm = _steps_mm(layers)
    layer_mm = float(np.median(steps_mm or [0.0]))
    strays_mm = np.abs(np.subtract(steps_mm, layer_mm))
    alike = strays_mm <= max(_ALIKE_STEPS * layer_mm, _LEAST_TOLERANCE_MM / 2)
    if layer_mm <= 0 or alike.sum() < max(2, 0.7 * len(steps_mm)):
        return {}
    limits, reach_mm = {"layer_height_mm": layer_mm}, float(strays_mm[alike].max())
    firsts_mm = [mm for mm in starts_mm if mm <= _HIGHEST_FIRST_LAYER * layer_mm]
    if firsts_mm and settings.first_layer_mm is None:
        limits["first_layer_mm"] = first_mm = float(np.median(firsts_mm))
        reach_mm = max(reach_mm, *(abs(mm - first_mm) for mm in firsts_mm))
    # A thin layer must not pass when it is missing.
    least_mm = min(settings.layer_tolerance_mm, layer_mm / 2)
    limits["layer_tolerance_mm"] = max(_MARGIN * reach_mm, least_mm)
    return {key: round(value, 2) for key, value in limits.items()}


def _humping_percent(layer: Layer, settings: BeadSettings) -> float:
    """Beyond the largest hump that would be found. A wall's thick ends are none."""
    percent = settings.humping_percent / _MARGIN
    while percent < 200 and any(_has_hump(layer, settings, percent, way) for way in (1, -1)):
        percent *= _HUMPING_STEP
    return round(min(_MARGIN * percent, 200), 1)


def _has_hump(layer: Layer, settings: BeadSettings, percent: float, way: int) -> bool:
    tracker = SeamTracker(settings.model_copy(update={"humping_percent": percent}))
    tracker.start_mm = -math.inf  # the ramps are cut off already
    for place_mm, area_mm2 in zip(layer.places_mm[::way], layer.areas_mm2[::way], strict=True):
        tracker.follow(BeadGeometry(valid=True, area_mm2=area_mm2), way * place_mm)
        if tracker.hump_mm:
            return True
    return False
