"""Estimates what lies under the surface from the visible bead and the process values."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ValidationError

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context
from weld_monitor.inference.engine import open_engine
from weld_monitor.inference.model import load_model
from weld_monitor.samples import CellState
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.settings import BeadSettings

TASK = "geometry"
OUTPUT = "areas"
BEAD_INPUTS = ("width_mm", "w2_mm", "w3_mm", "h1_mm", "h2_mm", "h3_mm")
THICKNESS = "plate_thickness_mm"


class FittedRange(BaseModel):
    """Where the training welds lay: each input's range, and an ellipsoid for their combination."""

    inputs: list[str]
    low: list[float]
    high: list[float]
    mean: list[float]
    whitening: list[list[float]]
    radius: float


class Estimate(NamedTuple):
    """Each area with its `_low` and `_high` bound, or else why they are withheld."""

    values: dict[str, float]
    withheld: str = ""


def bounds_of(area: str) -> tuple[str, str]:
    stem = area.removesuffix("_mm2")
    return f"{stem}_low_mm2", f"{stem}_high_mm2"


class HiddenSection:
    def __init__(self, settings: BeadSettings, context: Context) -> None:
        model = load_model(settings.hidden_model, TASK)
        try:
            self._range = FittedRange.model_validate(model.card.preprocessing)
            self._margins = {
                area: float(model.card.thresholds[area]) for area in model.card.classes
            }
        except (ValidationError, KeyError):
            raise InputError(f"the card of {model.folder} is incomplete: train it again") from None
        self._mean, self._whitening = np.array(self._range.mean), np.array(self._range.whitening)
        self._thickness = context.procedure.plate_thickness_mm or math.nan
        self._engine = open_engine(model, context.inference)
        self.names = [name for area in self._margins for name in (area, *bounds_of(area))]

    def estimate(self, bead: BeadGeometry, cell: CellState) -> Estimate:
        fitted, inputs = self._range, []
        for name, low, high in zip(fitted.inputs, fitted.low, fitted.high, strict=True):
            source = bead if name in BEAD_INPUTS else cell
            value = self._thickness if name == THICKNESS else getattr(source, name, math.nan)
            if math.isnan(value):
                return Estimate({}, f"{name} is not known")
            if not low <= value <= high:
                return Estimate({}, f"{name} is outside the fitted {low:.3g} to {high:.3g}")
            inputs.append(value)
        if math.hypot(*self._whitening.dot(inputs - self._mean)) > fitted.radius:
            return Estimate({}, "no fitted weld had such a combination of values")
        areas = self._engine.run(np.array([inputs], np.float32))[OUTPUT][0].tolist()
        values: dict[str, float] = {}
        for (name, margin), area in zip(self._margins.items(), areas, strict=True):
            low_name, high_name = bounds_of(name)
            values |= {name: area, low_name: max(area - margin, 0.0), high_name: area + margin}
        return Estimate(values)
