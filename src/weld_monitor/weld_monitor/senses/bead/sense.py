"""The bead stage: a laser profile in; its dimensions and what they say about the weld out."""

import math
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import HOLLOW, Evidence, Status
from weld_monitor.core.frozen import RepeatWatch
from weld_monitor.core.specs import Context
from weld_monitor.core.text import spoken
from weld_monitor.core.travel import Travel
from weld_monitor.samples import Arc, Moment, Profile
from weld_monitor.senses.bead.gauge import BeadGauge
from weld_monitor.senses.bead.geometry import NO_BEAD, BeadGeometry
from weld_monitor.senses.bead.height_swing import HeightSwing
from weld_monitor.senses.bead.hidden import HiddenSection
from weld_monitor.senses.bead.hollow import hollow_area_mm2, plate_step_mm
from weld_monitor.senses.bead.iso5817 import JUDGED_ON_RAMPS, Check, LevelScreen, load_limits
from weld_monitor.senses.bead.picture import draw_section
from weld_monitor.senses.bead.seam import MAX_GAP_MM, SeamTracker
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.bead.signs import Signs
from weld_monitor.senses.bead.surfaces import merged_evidence
from weld_monitor.senses.bead.thinning import Thinning

SENSE = "bead"
MAX_POINTS = 100_000
MAX_LINES = 200
_MEASURES = (
    *("width_mm", "height_mm", "area_mm2", "offset_mm", "standoff_mm", "toe_angle_deg"),
    *("undercut_mm", "underfill_mm", "misalignment_mm", "throat_mm", "layer_height_mm", "quality"),
)
_SIZES = ("width_mm", "height_mm", "area_mm2")
_measures_of = attrgetter(*_MEASURES)
FROZEN, FROZEN_REPEATS = "the profiler repeats its profiles", 3
# An arc that is back within this much travel goes on with the same bead.
_FLICKER_MM = 2.0
_TOE_SOFTNESS_DEG = 4.0
# The smallest step that can be told in a flat profile.
_FLUSH_FLOOR_MM = 0.15
# A hollow is a hole from this share of the thickness, or from this depth if that is not known.
_HOLE_SHARE, _HOLE_MM = 0.4, 2.0


def check_cloud_size(sample: Profile) -> None:
    if len(sample.x) > MAX_POINTS or len(sample.rows) > MAX_LINES:
        raise InputError(
            f"a cloud of {len(sample.x)} points: publish at most {MAX_POINTS} points and "
            f"{MAX_LINES} lines a message"
        )


class BeadSense:
    def __init__(self, settings: BeadSettings, context: Context = Context()) -> None:
        self._settings = settings
        thickness = context.procedure.plate_thickness_mm
        self._hole_mm = _HOLE_SHARE * thickness if thickness else _HOLE_MM
        self._gauge = BeadGauge(settings)
        self._travel = Travel(context.procedure.travel_speed_mm_s)
        self._thinning = Thinning(context.procedure.travel_speed_mm_s)
        self._seam = SeamTracker(settings)
        self._swing = HeightSwing()
        limits = load_limits(settings.limits)
        self._screen = LevelScreen(limits, settings.quality_level, settings, thickness)
        self._hidden = HiddenSection(settings, context) if settings.hidden_model else None
        self._tolerances = settings.tolerances()
        self._humping_reason = (
            f"the section rises and falls by more than its limit of {settings.humping_percent:g}%"
        )
        self._necking_reason = (
            f"the bead narrows by more than its limit of {settings.necking_percent:g}%"
        )
        self._ignition_mm: float | None = None
        self._arc_out_mm: float | None = None
        self._arc_out_s = -math.inf
        self._latest: tuple[Profile, BeadGeometry] | None = None
        self._repeats = RepeatWatch(FROZEN_REPEATS)

    def process(self, sample: Profile, moment: Moment) -> list[Evidence | BeadGeometry]:
        check_cloud_size(sample)
        if moment.may_skip and not self._thinning.is_due(sample, moment):
            return []
        start_mm = self._travel.position_mm
        end_mm = self._travel.position_at(moment)
        self._follow_arc(moment.arc or moment.cell.arc, end_mm, moment.now_s)
        if len(sample.z) and self._repeats.is_frozen(sample.z.tobytes()):
            frozen = BeadGeometry(sample.header, reason=FROZEN)
            return [Evidence(sample.header, SENSE, Status.BROKEN, FROZEN), frozen]
        if not sample.rows:
            return [*self._judge(sample, moment, start_mm, end_mm)]
        spans = pairwise(np.linspace(start_mm, end_mm, len(sample.rows) + 1).tolist())
        lines = zip(sample.lines(), spans, strict=True)
        judged = [self._judge(line, moment, *span) for line, span in lines]
        return [merged_evidence([evidence for evidence, _ in judged]), judged[-1][1]]

    def _judge(
        self, sample: Profile, moment: Moment, start_mm: float, end_mm: float
    ) -> tuple[Evidence, BeadGeometry]:
        bead = self._gauge.measure(sample)
        if is_flush := self._is_flush(bead):
            step_mm = plate_step_mm(*self._gauge.upright(sample))
            bead = replace(
                bead, misalignment_mm=step_mm, underfill_mm=0.0, floor_mm=_FLUSH_FLOOR_MM
            )
        self._latest = sample, bead
        under_way = self._seam.start_mm is not None
        # Until the laser reaches this weld, it may be looking at a tack or at the last weld.
        if self._ignition_mm is None or end_mm - self._ignition_mm >= self._settings.lag_mm:
            self._seam.follow(bead, end_mm)
        if under_way and self._seam.start_mm is None:
            self._screen.reset()
        values = zip(_MEASURES, _measures_of(bead), strict=True)
        measures = {name: value for name, value in values if not math.isnan(value)}
        if bead.sunk:
            measures[HOLLOW] = hollow_area_mm2(*self._gauge.upright(sample), bead.floor_mm)
        elif bead.reason == NO_BEAD:
            measures[HOLLOW] = 0.0
        is_full_bead = bead.valid and bead.height_mm > 0 and self._seam.settled(end_mm)
        if is_full_bead and (swing := self._swing.percent(bead.height_mm, end_mm)):
            measures["height_swing_percent"] = swing
        if self._hidden and bead.valid:
            measures |= self._hidden.estimate(bead, moment.cell).values
        signs = self._signs(bead, start_mm, end_mm)
        status = Status.OK if bead.valid or signs.defects or is_flush else Status.UNKNOWN
        evidence = Evidence(
            sample.header,
            SENSE,
            status,
            bead.reason,
            signs.defects,
            measures,
            reasons=signs.reasons,
        )
        return evidence, bead

    def _is_flush(self, bead: BeadGeometry) -> bool:
        return self._settings.flush and bead.bare

    def _follow_arc(self, arc: Arc, position_mm: float, now_s: float) -> None:
        if arc != Arc.ON:
            if self._ignition_mm is not None and self._arc_out_mm is None:
                self._arc_out_mm, self._arc_out_s = position_mm, now_s
            if position_mm - (self._arc_out_mm or 0.0) > self._settings.lag_mm + MAX_GAP_MM:
                self._ignition_mm = self._arc_out_mm = None
        elif self._has_flickered(position_mm, now_s):
            self._arc_out_mm = None
        elif self._ignition_mm is None or self._arc_out_mm is not None:
            self._ignition_mm, self._arc_out_mm = position_mm, None
            self._seam.reset()
            self._screen.reset()

    def _has_flickered(self, position_mm: float, now_s: float) -> bool:
        if self._arc_out_mm is None:
            return False
        # With no speed from the cell, no travel is counted while the arc is out.
        programmed_mm = (now_s - self._arc_out_s) * self._travel.programmed_mm_s
        travelled_mm = position_mm - self._arc_out_mm
        return (travelled_mm if travelled_mm > 0 else programmed_mm) < _FLICKER_MM

    def _is_on_stop_ramp(self, position_mm: float) -> bool:
        """Whether the laser is near where the arc went out, as the torch runs on."""
        if self._arc_out_mm is None:
            return False
        return position_mm - self._settings.lag_mm > self._arc_out_mm - self._settings.ramp_mm

    def picture(self) -> np.ndarray | None:
        if self._latest is None:
            return None
        profile, bead = self._latest
        return draw_section(self._gauge.windowed(profile), bead, self._settings.z_is_distance)

    def _weld_is_due(self, position_mm: float) -> bool:
        """Whether there should be a full bead here. Before it, a hollow is the open joint."""
        settings, ignition = self._settings, self._ignition_mm
        passed = (
            ignition is not None and position_mm - ignition >= settings.lag_mm + settings.ramp_mm
        )
        return passed or self._seam.settled(position_mm)

    def _signs(self, bead: BeadGeometry, start_mm: float, end_mm: float) -> Signs:
        signs, flush = Signs(), self._settings.flush
        is_due = self._weld_is_due(end_mm)
        is_sunk = bead.underfill_mm > 0 and is_due
        # A flush weld has no bead whose rise and fall could be followed.
        is_humping = self._seam.hump_mm is not None and not flush
        if not (bead.valid or is_sunk or self._is_flush(bead)):
            if is_humping and bead.bare:
                signs.either("humping", True, self._humping_reason)
            return signs
        is_past_start = is_due if flush else self._seam.settled(end_mm)
        is_between_ramps = is_past_start and not self._is_on_stop_ramp(end_mm)
        for name, check in self._screen.check(bead, start_mm, end_mm).items():
            if is_between_ramps or is_sunk or name in JUDGED_ON_RAMPS:
                _add_imperfection(name, check, bead.floor_mm, signs)
        if is_between_ramps or is_sunk:
            depth = bead.underfill_mm if is_sunk else 0.0
            signs.above("burn_through", "a hollow of", depth, self._hole_mm, 0.15 * self._hole_mm)
            if "burn_through" in signs.reasons:
                signs.drop("underfill")
        if bead.valid and is_past_start and not flush:
            signs.either("humping", is_humping, self._humping_reason)
            if is_between_ramps:
                signs.either("necking", self._seam.neck_from_mm is not None, self._necking_reason)
        if is_between_ramps and not bead.sunk:
            self._add_departures(bead, signs)
        return signs

    def _add_departures(self, bead: BeadGeometry, signs: Signs) -> None:
        """From the recipe's own nominal bead. Over a tack, its size and shape do not apply."""
        is_over_tack = self._seam.is_over_tack
        flank_mm = self._settings.flank_room_mm(bead.height_mm)
        extra_mm = {"offset_mm": flank_mm, "width_mm": 2 * flank_mm}
        for name, (nominal, tolerance) in self._tolerances.items():
            if is_over_tack and name in _SIZES:
                continue
            if not math.isnan(value := getattr(bead, name)):
                signs.outside("bead_drift", name, value, nominal, tolerance + extra_mm.get(name, 0))
        most, step = self._settings.max_misalignment_mm, abs(bead.misalignment_mm)
        if most is not None and not math.isnan(step):
            signs.above("misalignment", "a step between the plates of", step, most, most / 4)
        least, angle = self._settings.min_toe_angle_deg, bead.toe_angle_deg
        if least is not None and not (math.isnan(angle) or is_over_tack):
            signs.below("toe_angle", "toe angle", angle, least, _TOE_SOFTNESS_DEG, "°")
        if bead.valid and (most := self._settings.max_height_to_width):
            ratio = 0.0 if is_over_tack else bead.height_mm / bead.width_mm
            signs.above("peaked_bead", "height over width", ratio, most, most / 40, unit="")


def _add_imperfection(name: str, check: Check, floor_mm: float, signs: Signs) -> None:
    if name == "toe_angle":
        signs.below(name, "toe angle", check.size, check.limit, _TOE_SOFTNESS_DEG, "°")
    else:
        limit, softness = check.size - check.excess, floor_mm / 2 + check.limit / 10
        signs.above(name, spoken(name), check.size, limit, softness)
