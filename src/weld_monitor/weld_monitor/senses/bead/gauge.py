"""Measures one laser profile, as a welding gauge would."""

import math

import numpy as np

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.calibration import Calibration
from weld_monitor.senses.bead.geometry import POINT_FIELDS, BeadGeometry
from weld_monitor.senses.bead.reading import COLUMNS, Refusal, reason
from weld_monitor.senses.bead.scaling import Scaling
from weld_monitor.senses.bead.settings import BeadSettings

# Width and height in mm, and height over width. A weld of many passes stays well below them.
_LARGEST = {"wall": (500.0, 1000.0, math.inf), "fillet": (150.0, 75.0, math.inf)}
_LARGEST_ON_PLATE = (80.0, 15.0, 1.5)
_REFUSAL, _AMOUNT, _WIDTH, _HEIGHT, _TILT, _LAYER = map(
    COLUMNS.index, ("refusal", "amount", "width_mm", "height_mm", "tilt_deg", "layer_height_mm")
)
_POINTS = [(COLUMNS.index(x), COLUMNS.index(z)) for x, z in POINT_FIELDS]


class BeadGauge(Scaling):
    """Holds no state: each profile is measured on its own."""

    def __init__(self, settings: BeadSettings, calibration: Calibration | None = None) -> None:
        from weld_monitor.senses.bead.section import compiled_measure

        super().__init__(settings, calibration)
        self._measure = compiled_measure()
        self._options = (
            settings.joint == "fillet",
            settings.joint == "wall",
            float(settings.min_width_mm),
            float(settings.min_height_mm),
            math.nan if settings.offset_mm is None else float(settings.offset_mm),
        )

    def measure(self, profile: Profile) -> BeadGeometry:
        values = self._read(*self.upright(profile))
        if values[_REFUSAL]:
            why = reason(Refusal(int(values[_REFUSAL])), values[_AMOUNT])
            return BeadGeometry(profile.header, False, why, *values[_AMOUNT + 1 :])
        joint, width, height = self.settings.joint, values[_WIDTH], values[_HEIGHT]
        widest, highest, steepest = _LARGEST.get(joint, _LARGEST_ON_PLATE)
        if width > widest or height > min(highest, steepest * width):
            why = (
                f"{width:.1f} by {height:.1f} mm is no {joint} weld's size: "
                "check the joint, the unit and how lost points are marked"
            )
            return BeadGeometry(profile.header, False, why)
        if joint == "wall" and self.settings.previous_height_mm is not None:
            values[_LAYER] = height - self.settings.previous_height_mm
        values[_TILT] -= self.calibration.tilt_deg
        for x, z in _POINTS:
            values[x] /= self.calibration.x_scale
            values[z] /= self._z_up
        return BeadGeometry(profile.header, True, "", *values[_AMOUNT + 1 :])

    def _read(self, x: np.ndarray, z: np.ndarray) -> list[float]:
        if len(x) != len(z):
            raise ValueError(f"a profile has {len(x)} values of x, but {len(z)} of z")
        x, z = np.ascontiguousarray(x, float), np.ascontiguousarray(z, float)
        values = self._measure(x, z, self._options).tolist()
        if values[_REFUSAL] == Refusal.OUT_OF_ORDER:
            order = x.argsort(kind="stable")
            values = self._measure(x[order], z[order], self._options).tolist()
        return values
