"""Learns the nominal joint, and limits for its fit-up, from the joints of good welds."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Taught
from weld_monitor.samples import Moment, Profile
from weld_monitor.senses.bead.groove.gauge import GrooveGauge
from weld_monitor.senses.bead.settings import BeadSettings

_EVERY_S = 0.1
_FEWEST_SECTIONS = 10
_NEARLY_ALL = 98
_MARGIN_MM = 0.5


class GrooveTeacher:
    """What the starting recipe sets is kept, as fit-up limits belong to the welding procedure."""

    def __init__(self, settings: BeadSettings, context: Context = Context()) -> None:
        self._settings = settings
        stated, thickness = settings.stated_z_down, context.procedure.plate_thickness_mm
        self._gauges = {
            z_down: GrooveGauge(settings.model_copy(update={"z_down": z_down}), thickness)
            for z_down in ((True, False) if stated is None else (stated,))
        }
        self._sections: dict[bool, list[tuple[float, ...]]] = defaultdict(list)
        self._studied_s: dict[int, float] = {}

    def study(self, weld: int, sample: Profile, moment: Moment) -> None:
        if weld in self._studied_s and moment.now_s - self._studied_s[weld] < _EVERY_S:
            return
        self._studied_s[weld] = moment.now_s
        for z_down, gauge in self._gauges.items():
            if (seen := gauge.measure(sample.lines()[-1])).valid:
                sizes = seen.root_mm, seen.standoff_mm, seen.area_mm2, seen.gap_mm, seen.mismatch_mm
                self._sections[z_down].append(sizes)

    def conclude(self, folder: Path, keep_all: bool = False) -> Taught:
        z_down = max(self._gauges, key=lambda each: len(self._sections[each]))
        if len(self._sections[z_down]) < _FEWEST_SECTIONS:
            raise InputError(
                "no groove was measured in any weld: see why with 'weld measure BAG --joint groove'"
            )
        roots, standoffs, areas, gaps, steps = (
            values[np.isfinite(values)] for values in np.array(self._sections[z_down]).T
        )
        learnt = {
            "offset_mm": np.median(roots),
            "standoff_mm": np.median(standoffs),
            "max_misalignment_mm": np.percentile(steps, _NEARLY_ALL) + _MARGIN_MM,
        }
        if len(areas) > len(roots) / 2:
            learnt["area_mm2"] = np.median(areas)
        if len(gaps) > len(roots) / 2:
            learnt["max_gap_mm"] = np.percentile(gaps, _NEARLY_ALL) + _MARGIN_MM
        unset = [key for key in learnt if getattr(self._settings, key) is None]
        settings = {key: round(float(learnt[key]), 3) for key in unset} | {"z_down": z_down}
        note = "The limits of fit-up lie just beyond the good joints: check them by your procedure."
        return Taught(settings, [0.0] * (max(self._studied_s) + 1), [note])
