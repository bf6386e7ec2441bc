"""Measures one laser profile, as a welding gauge would."""

import math
from typing import Any

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.calibration import Calibration, load_calibration
from weld_monitor.senses.bead.fillet import measure_fillet
from weld_monitor.senses.bead.geometry import POINT_FIELDS, BeadGeometry, Unmeasurable
from weld_monitor.senses.bead.raised import measure_raised
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.trace import Trace, clean


class BeadGauge:
    """Holds no state: each profile is measured on its own."""

    def __init__(self, settings: BeadSettings, calibration: Calibration | None = None) -> None:
        self.settings = settings
        stored = load_calibration(settings.calibration) if settings.calibration else Calibration()
        self._calibration = calibration or stored
        self._z_up = self._calibration.z_scale * (-1 if settings.z_down else 1)
        self._low = -math.inf if settings.window_min_mm is None else settings.window_min_mm
        self._high = math.inf if settings.window_max_mm is None else settings.window_max_mm

    def windowed(self, profile: Profile) -> Profile:
        if self._low == -math.inf and self._high == math.inf:
            return profile
        inside = (profile.x >= self._low) & (profile.x <= self._high)
        return Profile(profile.header, profile.x[inside], profile.z[inside])

    def measure(self, profile: Profile) -> BeadGeometry:
        profile, x_scale = self.windowed(profile), self._calibration.x_scale
        x = profile.x if x_scale == 1 else profile.x * x_scale
        try:
            measured = self._dimensions(clean(x, profile.z * self._z_up))
        except Unmeasurable as failure:
            return BeadGeometry(profile.header, False, str(failure), **failure.measured)
        measured["tilt_deg"] -= self._calibration.tilt_deg
        for x_name, z_name in POINT_FIELDS:
            measured[x_name] /= x_scale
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
