"""Measures one laser profile, as a welding gauge would."""

import math
from typing import Any

import numpy as np

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.calibration import Calibration, load_calibration
from weld_monitor.senses.bead.fillet import measure_fillet
from weld_monitor.senses.bead.geometry import POINT_FIELDS, BeadGeometry, Unmeasurable
from weld_monitor.senses.bead.raised import measure_raised
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.trace import Trace, clean

# Width and height in mm, and height over width. A weld of many passes stays well below them.
_LARGEST = {"wall": (500.0, 1000.0, math.inf), "fillet": (150.0, 75.0, math.inf)}
_LARGEST_ON_PLATE = (80.0, 15.0, 1.5)


def _check_size(joint: str, measured: dict[str, Any]) -> None:
    width, height = measured["width_mm"], measured["height_mm"]
    widest, highest, steepest = _LARGEST.get(joint, _LARGEST_ON_PLATE)
    if width > widest or height > min(highest, steepest * width):
        raise Unmeasurable(
            f"{width:.1f} by {height:.1f} mm is no {joint} weld's size: "
            "check the joint, the unit and how lost points are marked"
        )


class BeadGauge:
    """Holds no state: each profile is measured on its own."""

    def __init__(self, settings: BeadSettings, calibration: Calibration | None = None) -> None:
        self.settings = settings
        stored = load_calibration(settings.calibration) if settings.calibration else Calibration()
        self.calibration = calibration or stored
        self._z_up = self.calibration.z_scale * (-1 if settings.z_is_distance else 1)
        self._low = -math.inf if settings.window_min_mm is None else settings.window_min_mm
        self._high = math.inf if settings.window_max_mm is None else settings.window_max_mm

    def windowed(self, profile: Profile) -> Profile:
        """In true millimetres."""
        if (scale := self.settings.mm_per_decoded_mm) != 1:
            profile = Profile(profile.header, profile.x * scale, profile.z * scale)
        if self._low == -math.inf and self._high == math.inf:
            return profile
        inside = (profile.x >= self._low) & (profile.x <= self._high)
        return Profile(profile.header, profile.x[inside], profile.z[inside])

    def upright(self, profile: Profile) -> tuple[np.ndarray, np.ndarray]:
        """The window's points, to scale and with z up."""
        profile, x_scale = self.windowed(profile), self.calibration.x_scale
        return profile.x if x_scale == 1 else profile.x * x_scale, profile.z * self._z_up

    def measure(self, profile: Profile) -> BeadGeometry:
        try:
            measured = self._dimensions(clean(*self.upright(profile)))
            _check_size(self.settings.joint, measured)
        except Unmeasurable as failure:
            return BeadGeometry(profile.header, False, str(failure), **failure.measured)
        measured["tilt_deg"] -= self.calibration.tilt_deg
        for x_name, z_name in POINT_FIELDS:
            measured[x_name] /= self.calibration.x_scale
            measured[z_name] /= self._z_up
        return BeadGeometry(profile.header, True, "", **measured)

    def _dimensions(self, trace: Trace) -> dict[str, Any]:
        settings = self.settings
        smallest = settings.min_width_mm, settings.min_height_mm
        if settings.joint == "fillet":
            return measure_fillet(trace, *smallest)
        measured = measure_raised(trace, *smallest, settings.offset_mm)
        if settings.joint == "wall" and settings.previous_height_mm is not None:
            measured["layer_height_mm"] = measured["height_mm"] - settings.previous_height_mm
        return measured
