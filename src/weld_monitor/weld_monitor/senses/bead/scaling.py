"""Puts a profiler's points in true millimetres, within the window and with z up."""

import math

import numpy as np

from weld_monitor.samples import Profile
from weld_monitor.senses.bead.calibration import Calibration, load_calibration
from weld_monitor.senses.bead.settings import BeadSettings


class Scaling:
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
