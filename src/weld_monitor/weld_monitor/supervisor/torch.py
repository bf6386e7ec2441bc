"""Follows the torch through one weld, from the arc and the travel speed, and draws its course."""

import math

from weld_monitor.core.decisions import Phase
from weld_monitor.core.traits import ArcPerception
from weld_monitor.core.travel import Travel
from weld_monitor.samples import Arc
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.course import Course, Zone
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.stitches import Stitches

_CRATER_MM = 5.0
# Below this share of the procedure's speed, the torch stands.
_STANDING = 0.05
# The slowest sense takes this long to agree that the arc is out.
_AGREEING_S = 0.7
# A torch that stands for longer between two stitches has given the weld up.
_LONGEST_PAUSE_S = 5.0


class Torch:
    """Times count from the weld's start. `doubt` says why its length cannot be trusted."""

    def __init__(self, plan: Plan) -> None:
        self.course = Course()
        self._travel = Travel(plan.procedure.travel_speed_mm_s, start_s=0.0)
        self.follow_plan(plan)
        self.is_moving: bool | None = None  # None where the cell reports no speed
        self.has_lit = self.has_reached_main = False
        self.welding_s = 0.0  # when a weld was last on
        self.moved_s = 0.0  # when the cell last reported travel
        self.doubt = ""
        self.burnt_s = self._welded_mm = 0.0
        self._seam_ended_s = math.inf
        self._stitch_lit_after_s = 0.0  # of burning
        self._was_seen_dark = False
        self._out_since_s: dict[str, float] = {}  # by witness

    def follow_plan(self, plan: Plan) -> None:
        self._plan, self._settings = plan, plan.supervisor
        self._travel.programmed_mm_s = plan.procedure.travel_speed_mm_s
        self._least_share = 1 - plan.procedure.length_tolerance_percent / 100
        self.stitches = Stitches(plan.procedure, self.course)

    def follow(self, now_s: float, arc: ArcView, speed_mm_s: float, trim_percent: float) -> None:
        course, programmed = self.course, self._plan.procedure.travel_speed_mm_s
        self.is_moving = None if math.isnan(speed_mm_s) else speed_mm_s > _STANDING * programmed
        if self.is_moving:
            self.moved_s = now_s
        has_given_up = self.is_moving is False and now_s - self.moved_s > _LONGEST_PAUSE_S
        is_pausing = self.has_lit and self.stitches.is_in_gap and not has_given_up
        # A robot waits for the arc.
        is_welding = arc.welding == Arc.ON and (self.has_lit or self._may_be_unnoticed(now_s))
        step_mm = self._travel.advance(now_s, speed_mm_s, is_welding or is_pausing, trim_percent)
        if course.zone != Zone.UNWELDED:
            self.burnt_s += now_s - course.now_s
        elif is_pausing:
            self._stitch_lit_after_s = self.burnt_s
        if course.zone != Zone.UNWELDED or is_pausing:
            self._welded_mm += step_mm
        course.move(now_s, step_mm)
        if arc.welding == Arc.ON or is_pausing:
            self.welding_s = now_s
        self._note_witnesses(now_s, arc)
        if not arc.burning:
            course.enter(Zone.UNWELDED, self._went_out_s(now_s))
        elif self.has_lit:
            course.enter(self._burning_zone(now_s, arc), now_s)
        else:
            self._light(now_s, arc)

    def _may_be_unnoticed(self, now_s: float) -> bool:
        """Sound and slow readings notice an arc late. Only a camera shows that there is none."""
        return not self._was_seen_dark and now_s <= self._settings.signal_slack_s

    def _light(self, now_s: float, arc: ArcView) -> None:
        self.has_lit = True
        was_unnoticed = self._may_be_unnoticed(now_s)
        self.course.enter(self._burning_zone(now_s, arc), 0.0 if was_unnoticed else now_s)
        if was_unnoticed:
            self._welded_mm = self.course.position_mm

    def _burning_zone(self, now_s: float, arc: ArcView) -> Zone:
        if self.burnt_s - self._stitch_lit_after_s < self._settings.ignition_s:
            return Zone.IGNITION
        if self.stitches.is_stitch_ending:
            return Zone.CRATER
        # A cell may drop its signal when it begins to fill the crater.
        if self._is_past_seam(now_s) or (arc.defies_signal and self.is_moving is False):
            return Zone.CRATER
        self.has_reached_main = True
        return Zone.MAIN

    def _is_past_seam(self, now_s: float) -> bool:
        wanted_mm = self._plan.procedure.seam_length_mm
        # A torch that halts near enough to the end has come to its crater.
        share = self._least_share if self.is_moving is False else 1.0
        if not wanted_mm or self._welded_mm < share * wanted_mm:
            return False
        self._seam_ended_s = min(self._seam_ended_s, now_s)
        too_far = self.is_moving and self._welded_mm > wanted_mm / self._least_share + _CRATER_MM
        if too_far or now_s - self._seam_ended_s > self._settings.crater_fill_s:
            self.doubt = f"the arc burned on past the recipe's {wanted_mm:g} mm"
            return False
        return True

    def _note_witnesses(self, now_s: float, arc: ArcView) -> None:
        """Keeps since when each prompt witness has said that there is no arc."""
        if Arc.OFF not in (arc.signal, *arc.votes.values()):
            self._out_since_s.clear()
            return
        out = [
            name
            for name, vote in arc.votes.items()
            if vote == Arc.OFF and self._plan.senses[name].traits.arc != ArcPerception.HEARS
        ]
        if arc.signal == Arc.OFF and arc.seen != Arc.ON:
            out.append("cell")
        self._out_since_s = {name: self._out_since_s.get(name, now_s) for name in out}
        self._was_seen_dark |= arc.seen == Arc.OFF and not self.has_lit

    def _went_out_s(self, now_s: float) -> float:
        """When the first witness said so, leaving out any that has been wrong for long."""
        earliest_s = max(now_s - _AGREEING_S, 0.0)
        return min((s for s in self._out_since_s.values() if s > earliest_s), default=now_s)

    def phase(self, arc: ArcView) -> Phase:
        is_at_end = self._seam_ended_s < math.inf and not self.doubt
        is_filling = self.course.zone == Zone.CRATER and not self.stitches.is_in_gap
        if arc.welding != Arc.ON or is_filling or is_at_end:
            return Phase.CRATER
        return Phase.MAIN if self.has_reached_main else Phase.IGNITION

    @property
    def arc_ended_s(self) -> float:
        """When the arc last burned."""
        course = self.course
        return course.zone_from_s if course.zone == Zone.UNWELDED else course.now_s

    def shortfall(self) -> str:
        """Says so if less was welded than the recipe's seam."""
        wanted_mm, course = self._plan.procedure.seam_length_mm, self.course
        welded_mm = sum(
            course.place_at(end_s) - course.place_at(start_s)
            for zone, start_s, end_s in course.stretches()
            if zone != Zone.UNWELDED
        )
        welded_mm += self.stitches.excused_mm()
        if wanted_mm and welded_mm < self._least_share * wanted_mm:
            return f"only {welded_mm:.0f} of the recipe's {wanted_mm:g} mm were welded"
        return ""
