"""Finds how far the laser trails the torch, if the starting recipe does not say."""

import statistics

from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.teaching import Taught
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.settings import BeadSettings

# A ball of spatter is shorter than this.
_LEAST_BEAD_MM = 2.0


class LagScout:
    """The lag is where the first unbroken run of bead begins."""

    def __init__(self, settings: BeadSettings) -> None:
        self._is_needed = "lag_mm" not in settings.model_fields_set
        self._gauge = BeadGauge(settings)
        self._bead_from_mm: dict[int, float] = {}

    def study(self, weld: int, profile: Profile, command: WeldCommand, now_s: float) -> None:
        at_mm = command.position_mm
        if not self._is_needed or at_mm - self._bead_from_mm.get(weld, at_mm) >= _LEAST_BEAD_MM:
            return
        if self._gauge.measure(profile).valid:
            self._bead_from_mm.setdefault(weld, at_mm)
        else:
            self._bead_from_mm.pop(weld, None)

    def conclude(self) -> Taught:
        if not self._is_needed:
            return Taught({})
        lag_mm = round(statistics.median(self._bead_from_mm.values() or [0.0]), 1)
        note = "lag_mm is where the bead first came into view: measure it."
        return Taught({"lag_mm": lag_mm}, notes=[note])
