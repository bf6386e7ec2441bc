"""Watches the arc for the start of the next weld."""

import math

from weld_monitor.samples import Arc
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.sensors import Sensors

# An arc that the cell does not signal begins a weld once it has lasted this long.
_FLASH_S = 0.06


class IgnitionWatch:
    def __init__(self) -> None:
        self.has_seen_idle = False
        self.is_lit = False
        self.denied_s = 0.0  # how long the cell alone has denied an arc that a camera sees
        self._obeyed_signal_s = -math.inf

    def follow(self, arc: ArcView, sensors: Sensors, now_s: float, elapsed_s: float) -> None:
        if arc.welding == Arc.OFF:
            self.has_seen_idle = True
        self.denied_s = self.denied_s + elapsed_s if sensors.cell_alone_denies(arc) else 0.0
        # A sense that has not yet spoken may be the one that contradicts the others.
        if not arc.defies_signal or sensors.are_starting():
            self._obeyed_signal_s = now_s
        is_flash = arc.defies_signal and now_s - self._obeyed_signal_s < _FLASH_S
        self.is_lit = arc.welding == Arc.ON and not is_flash
