"""The stage of a profiler that leads the torch: a profile in, and the joint's fit-up out."""

import math

import numpy as np

from weld_monitor.core.evidence import Evidence, Status, exceedance
from weld_monitor.core.frozen import RepeatWatch
from weld_monitor.core.specs import Context
from weld_monitor.core.text import beyond_limit
from weld_monitor.samples import Moment, Profile
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.groove.gauge import GrooveGauge
from weld_monitor.senses.bead.groove.geometry import GrooveGeometry
from weld_monitor.senses.bead.picture import draw_section
from weld_monitor.senses.bead.scaling import Scaling
from weld_monitor.senses.bead.sense import FROZEN, FROZEN_REPEATS, SENSE, check_cloud_size
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.surfaces import merged_evidence
from weld_monitor.senses.bead.thinning import Thinning

_SOFTNESS_MM = 0.1


class GrooveSense:
    def __init__(self, settings: BeadSettings, context: Context = Context()) -> None:
        self._settings = settings
        self._gauge = GrooveGauge(settings, context.procedure.plate_thickness_mm)
        self._thinning = Thinning(context.procedure.travel_speed_mm_s)
        self._repeats = RepeatWatch(FROZEN_REPEATS)
        self._latest: tuple[Profile, GrooveGeometry] | None = None

    def process(self, sample: Profile, moment: Moment) -> list[Evidence]:
        check_cloud_size(sample)
        if moment.may_skip and not self._thinning.is_due(sample, moment):
            return []
        if len(sample.z) and self._repeats.is_frozen(sample.z.tobytes()):
            return [Evidence(sample.header, SENSE, Status.BROKEN, FROZEN)]
        return [merged_evidence([self._judge(line) for line in sample.lines()])]

    def _judge(self, line: Profile) -> Evidence:
        groove, settings = self._gauge.measure(line), self._settings
        self._latest = line, groove
        if not groove.valid:
            return Evidence(line.header, SENSE, Status.UNKNOWN, groove.reason)
        off_course_mm = abs(groove.root_mm - (settings.offset_mm or 0.0))
        checks = (
            ("gap_too_wide", "gap", groove.gap_mm, settings.max_gap_mm, 1),
            ("gap_too_narrow", "gap", groove.gap_mm, settings.min_gap_mm, -1),
            ("joint_mismatch", "mismatch", groove.mismatch_mm, settings.max_misalignment_mm, 1),
            ("joint_off_course", "offset", off_course_mm, settings.max_offset_mm, 1),
        )
        defects, reasons = {}, {}
        for defect, words, value, limit, sign in checks:
            if limit is None:
                continue
            if math.isnan(value):
                return Evidence(line.header, SENSE, Status.UNKNOWN, "reflections hide the root")
            defects[defect] = exceedance(sign * value, sign * limit, _SOFTNESS_MM)
            if defects[defect] > 0.5:
                reasons[defect] = beyond_limit(f"{words} ahead", value, limit, " mm")
        measures = {
            "offset_mm": groove.root_mm,
            "standoff_mm": groove.standoff_mm,
            "gap_mm": groove.gap_mm,
            "depth_mm": groove.depth_mm,
            "misalignment_mm": groove.mismatch_mm,
            "area_mm2": groove.area_mm2,
            "fill_mm2": groove.area_mm2 + settings.reinforcement_mm2,
        }
        measured = {name: float(value) for name, value in measures.items() if math.isfinite(value)}
        return Evidence(line.header, SENSE, Status.OK, "", defects, measured, reasons=reasons)

    def picture(self) -> np.ndarray | None:
        if self._latest is None:
            return None
        line, groove = self._latest
        caption = groove.reason or f"gap {groove.gap_mm:.2f} mm   area {groove.area_mm2:.1f} mm2"
        shown = Scaling(self._settings).windowed(line)
        return draw_section(shown, BeadGeometry(reason=caption), self._settings.z_is_distance)
