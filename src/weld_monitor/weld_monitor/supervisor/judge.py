"""Weighs each sample of one weld, for the spot that it shows."""

import math
from collections import defaultdict, deque

from weld_monitor.core.decisions import Phase
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState
from weld_monitor.supervisor.after_weld import AfterWeld
from weld_monitor.supervisor.along import AlongWatch, Reading
from weld_monitor.supervisor.arc_faults import ArcWatch
from weld_monitor.supervisor.camera_delays import CameraDelays
from weld_monitor.supervisor.changes import ChangeWatch
from weld_monitor.supervisor.course import Zone
from weld_monitor.supervisor.coverage import Coverage
from weld_monitor.supervisor.fusion import Alarm, Fusion
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.seam_map import SeamMap
from weld_monitor.supervisor.steadiness import Steadiness
from weld_monitor.supervisor.tack import Tack
from weld_monitor.supervisor.torch import Torch
from weld_monitor.supervisor.trimmer import Trimmer

_MOST_SEEN_AHEAD = 20_000


class Judge:
    """Judges by one plan. Times count from the weld's start."""

    def __init__(
        self,
        plan: Plan,
        torch: Torch,
        delays: CameraDelays,
        trimmer: Trimmer,
        after_weld: AfterWeld,
    ) -> None:
        self._plan, self._settings = plan, plan.supervisor
        self._torch, self._course, self._delays = torch, torch.course, delays
        self._trimmer, self._after_weld = trimmer, after_weld
        self.arc_watch = ArcWatch(plan, torch)
        self.coverage = Coverage(plan, torch.course)
        self._fusion = Fusion(plan)
        self._along = AlongWatch(plan)
        self._changes = ChangeWatch(plan)
        self._steadiness = Steadiness(plan.trims.response_s)
        self._tack = Tack(plan.procedure.tack_s, self._along) if plan.procedure.tack_s else None
        self._seen_ahead: dict[str, deque[tuple[float, Evidence, bool]]] = defaultdict(
            lambda: deque(maxlen=_MOST_SEEN_AHEAD)
        )

    def weigh(
        self, evidence: Evidence, health: SensorHealth, time_s: float, phase: Phase
    ) -> Reading | None:
        """Takes the sample for the spot that it shows, which the torch may have left long ago."""
        name, course = evidence.sense, self._course
        traits = self._plan.senses[name].traits
        shown_s = time_s - health.late_s
        place_mm = course.place_at(shown_s)
        if traits.lead_mm:
            reading = Reading(name, shown_s, place_mm + traits.lead_mm, evidence.measures)
            self._look_ahead(evidence, reading, health, time_s, phase)
            return None
        if traits.lag_mm:
            if place_mm <= traits.lag_mm:
                return None
            place_mm -= traits.lag_mm
            shown_s = course.time_at(place_mm)
        middle_mm = place_mm
        if traits.window_s:  # a mean shows the middle of its window
            middle_mm = course.place_at(max(shown_s - traits.window_s / 2, 0.0))
        is_ok = evidence.status == Status.OK
        judged = evidence.is_judged_whole() and evidence.arc != Arc.OFF and health.is_in_time
        looked = bool(evidence.defects) or self._along.checks(name, evidence.measures)
        self.coverage.add(name, shown_s, judged, looked)

        torch_s = shown_s
        if delay_s := self._delays.by_camera.get(name):
            torch_s = min(shown_s, time_s - delay_s)
            place_mm = course.place_at(torch_s)
        zone = course.zone_at(torch_s)
        is_main = zone == Zone.MAIN
        in_full = is_main and (self._tack is None or traits.can_judge_tacks)
        is_followed = in_full and self._tack is None
        steady_from_s = self._steadiness.from_s
        reading = Reading(name, shown_s, middle_mm, evidence.measures, is_followed, steady_from_s)
        if is_main and phase != Phase.CRATER:
            health.expect_judgement(evidence)
        if traits.nominal_bead and zone != Zone.UNWELDED:
            self._after_weld.follow_bead(evidence, reading)
        if not is_ok:
            if is_main and evidence.shows_bare_plate():
                self._after_weld.hear(reading)
            return None
        if not is_main and zone == Zone.UNWELDED and not self._may_be_lit(evidence, torch_s):
            return None
        defects = evidence.defects if in_full else self._plan.gross_defects(evidence)
        self._fusion.add(name, defects, evidence.reasons, health, place_mm, time_s)
        if is_followed:
            self._along.add(reading, health.period_s)
            self._changes.add(reading)
            self._trimmer.observe(reading, health.period_s)
            self._after_weld.hear(reading)
        elif in_full and self._tack:
            self._tack.add(evidence, torch_s)
        return reading

    def _look_ahead(
        self, evidence: Evidence, ahead: Reading, health: SensorHealth, time_s: float, phase: Phase
    ) -> None:
        """Bad fit-up counts at once. An unseen joint counts only if the torch gets that far."""
        name, place_mm, course = evidence.sense, ahead.place_mm, self._course
        waiting = self._seen_ahead[name]
        waiting.append((place_mm, evidence, health.is_in_time))
        is_on_seam = place_mm <= (self._plan.procedure.seam_length_mm or math.inf)
        if evidence.status == Status.OK and is_on_seam and phase != Phase.CRATER:
            self._fusion.add(name, evidence.defects, evidence.reasons, health, place_mm, time_s)
            self._trimmer.leading.observe(ahead)
            self._after_weld.hear(ahead)
        while waiting and waiting[0][0] <= course.position_mm:
            place_mm, reached, was_in_time = waiting.popleft()
            judged = reached.is_judged_whole() and was_in_time
            self.coverage.add(name, course.time_at(place_mm), judged, looked_for_defects=False)
            if phase == Phase.MAIN:
                health.expect_judgement(reached)

    def _may_be_lit(self, evidence: Evidence, shown_s: float) -> bool:
        """Whether a sample may show an arc that the others have not yet agreed on."""
        looks_at_torch = not self._plan.senses[evidence.sense].traits.lag_mm
        lit_s = max(self._torch.welding_s, self.arc_watch.disputed_at_s)
        is_near_arc = shown_s - lit_s <= self._settings.crater_s
        return looks_at_torch and is_near_arc and evidence.arc != Arc.OFF

    def follow_set_points(self, time_s: float, elapsed_s: float, cell: CellState) -> None:
        """In the main phase: trims, wire feed and travel speed change what the senses find."""
        if self._trimmer.is_trimming:
            self._along.note_trims(self._trimmer.trims)
        self._steadiness.follow(time_s, elapsed_s, cell, self._trimmer.trims)

    def alarms(self, time_s: float, phase: Phase) -> list[Alarm]:
        """One for each defect: the one that names its limits at the place, if there is one."""
        if phase != Phase.CRATER:
            self._fusion.forget_silent(time_s)
        alarms = self._changes.alarms() + self._fusion.alarms() + self._along.alarms()[::-1]
        return list({each.defect: each for each in alarms}.values()) if alarms else []

    def alarms_at_end(self) -> list[Alarm] | None:
        """Those of a tack, which is judged as a whole. None for any other weld."""
        return self._tack.alarms(self._course.position_mm) if self._tack else None

    def doubt(self, seam: SeamMap) -> str:
        """Why the finished weld cannot be ok, or nothing."""
        doubts = (
            self.arc_watch.doubt(),
            self._tack.doubt(seam.burnt_s) if self._tack else self._unsettled(),
            seam.doubt() if seam.has_main_phase else self._too_short(seam.burnt_s),
            self._along.doubt(),
        )
        return next(filter(None, doubts), "")

    def _unsettled(self) -> str:
        """A defect at the very end has no time to last for its hold."""
        ending_mm = self._course.place_at(self._torch.arc_ended_s - self._settings.ending_s)
        suspicion = self._fusion.unsettled(ending_mm if self._settings.ending_s else math.inf)
        return f"the weld ended under suspicion: {suspicion}" if suspicion else ""

    def _too_short(self, burnt_s: float) -> str:
        allowed_s = self._settings.ignition_s
        return f"the arc burned {burnt_s:.1f} s, within the {allowed_s:g} s allowed for ignition"
