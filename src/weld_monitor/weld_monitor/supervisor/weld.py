"""One weld in progress: what each sample shows of it, and what is wrong with it now."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from weld_monitor.core.decisions import Finding, Phase, Verdict, WeldSummary
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState, Header
from weld_monitor.supervisor.along import AlongWatch, Reading
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT, ArcWatch
from weld_monitor.supervisor.camera_delays import CameraDelays
from weld_monitor.supervisor.changes import ChangeWatch
from weld_monitor.supervisor.course import Zone
from weld_monitor.supervisor.coverage import Coverage
from weld_monitor.supervisor.epilogue import Epilogue
from weld_monitor.supervisor.fusion import Alarm, Fusion
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.ledger import Ledger, finding_of
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.sensors import CELL, Sensors
from weld_monitor.supervisor.steadiness import Steadiness
from weld_monitor.supervisor.tack import Tack
from weld_monitor.supervisor.torch import Torch
from weld_monitor.supervisor.trimmer import NEUTRAL, Trimmer
from weld_monitor.supervisor.walls import Walls
from weld_monitor.supervisor.whereabouts import Whereabouts

_BURN_BACK_S = 0.2  # how long an arc takes to go out once the cell has ended it
_SLOWEST = 3  # times slower than the procedure's travel speed
# Signals come at their own rates, so the names of part and seam may come this long after the arc.
_NAMING_S = 0.25
_MOST_SEEN_AHEAD = 20_000


class Weld:
    def __init__(
        self, number: int, plan: Plan, sensors: Sensors, cell: CellState, now_s: float, shadow: bool
    ) -> None:
        self._shadow = shadow
        self._sensors, self._started_s = sensors, now_s
        self._torch = Torch(plan)
        self._course = self._torch.course
        self._delays = CameraDelays(plan)
        self._whereabouts = Whereabouts()
        self._signal, self._signalled_s = Arc.UNKNOWN, 0.0
        self._identity: tuple[str, str] | None = None  # once the cell has signalled this weld
        self._seen_ahead: dict[str, deque[tuple[float, Evidence, bool]]] = defaultdict(
            lambda: deque(maxlen=_MOST_SEEN_AHEAD)
        )
        self.ledger = Ledger(number, cell, shadow)
        self.phase = Phase.IGNITION
        self.is_from_files = False
        self.present: list[Finding] = []
        self.follow_plan(plan)

    def follow_plan(self, plan: Plan) -> None:
        """Judges by this plan from now on. Only the torch's course so far is kept."""
        self._plan, self._settings = plan, plan.supervisor
        self._torch.follow_plan(plan)
        self._arc_watch = ArcWatch(plan, self._torch)
        self._coverage = Coverage(plan, self._course)
        self._fusion = Fusion(plan)
        self._along = AlongWatch(plan)
        self._changes = ChangeWatch(plan)
        self._steadiness = Steadiness(plan.trims.response_s)
        self._tack = Tack(plan.procedure.tack_s, self._along) if plan.procedure.tack_s else None
        self.trimmer = Trimmer(plan)
        self.epilogue = Epilogue(plan, self.ledger, self._started_s, self._whereabouts.path)

    def may_be_named(self, now_s: float, arc: ArcView) -> bool:
        if self.phase != Phase.IGNITION or arc.welding != Arc.ON:
            return False
        if self._identity is None:
            return arc.signal == Arc.ON or now_s - self._started_s <= _NAMING_S
        return arc.signal == Arc.ON and now_s - self._started_s <= _NAMING_S

    def name(self, cell: CellState, arc: ArcView) -> None:
        self.ledger.cell = cell
        if arc.signal == Arc.ON:
            self._identity = cell.part, cell.seam

    @property
    def position_mm(self) -> float:
        return self._course.position_mm

    @property
    def is_running_out(self) -> bool:
        """Whether the arc is out for good, and the verdict only waits for a late sense."""
        return self._course.now_s - self._torch.welding_s > self._settings.crater_s

    def is_on_its_seam(self, cell: CellState, arc: ArcView) -> bool:
        """Whether the cell has not yet come to the crater, or to its next weld."""
        has_signalled_end = arc.defies_signal and self._identity is not None
        welds_on = self._torch.is_moving and self._course.now_s - self._signalled_s > _BURN_BACK_S
        is_ending = self.phase == Phase.CRATER or (has_signalled_end and not welds_on)
        return not (is_ending or self._is_next_seam(cell, arc))

    def _is_next_seam(self, cell: CellState, arc: ArcView) -> bool:
        has_risen = arc.signal == Arc.ON and self._signal != Arc.ON
        return has_risen and self._identity not in (None, (cell.part, cell.seam))

    def start_at(self, place_mm: float) -> None:
        """For a weld that is noticed only once the torch has come this far."""
        self._course.start_at(place_mm)

    def weigh(self, evidence: Evidence, health: SensorHealth, now_s: float) -> Reading | None:
        """Takes the sample for the spot that it shows, which the torch may have left long ago."""
        name, course = evidence.sense, self._course
        traits = self._plan.senses[name].traits
        lag_mm, time_s = traits.lag_mm, now_s - self._started_s
        shown_s = time_s - health.late_s
        if traits.lead_mm:
            self._look_ahead(evidence, health, shown_s, time_s)
            return None
        if lag_mm:
            if course.place_at(shown_s) <= lag_mm:
                return None
            shown_s = course.time_at(course.place_at(shown_s) - lag_mm)
        is_ok = evidence.status == Status.OK
        judged = is_ok and evidence.arc != Arc.OFF and health.is_in_time
        # A mean shows the middle of its window.
        middle_s = max(shown_s - traits.window_s / 2, 0.0)
        reading = Reading(name, shown_s, course.place_at(middle_s), evidence.measures)
        looked = bool(evidence.defects) or self._along.checks(reading)
        self._coverage.add(name, shown_s, judged, looked)

        shown_s = min(shown_s, time_s - self._delays.by_camera.get(name, 0.0))
        zone, defects = course.zone_at(shown_s), evidence.defects
        if zone == Zone.MAIN and self.phase != Phase.CRATER:
            health.expect_judgement(evidence)
        if zone == Zone.MAIN and evidence.shows_bare_plate():
            self.epilogue.hear(reading, is_bare=True)
        if not is_ok or (zone == Zone.UNWELDED and not self._may_be_lit(evidence, shown_s)):
            return None
        is_judged_in_full = zone == Zone.MAIN and (self._tack is None or traits.can_judge_tacks)
        if not is_judged_in_full:
            defects = self._plan.gross_defects(evidence)
        self._fusion.add(name, defects, evidence.reasons, health, course.place_at(shown_s), time_s)
        if is_judged_in_full and self._tack:
            self._tack.add(evidence, shown_s)
        elif is_judged_in_full:
            reading = reading._replace(is_main=True, steady_from_s=self._steadiness.from_s)
            self._along.add(reading, health.period_s)
            self._changes.add(reading)
            self.trimmer.observe(reading, health.period_s)
            self.epilogue.hear(reading)
        return reading

    def _look_ahead(
        self, evidence: Evidence, health: SensorHealth, shown_s: float, time_s: float
    ) -> None:
        """Bad fit-up counts at once. An unseen joint counts only if the torch gets that far."""
        name, course = evidence.sense, self._course
        place_mm = course.place_at(shown_s) + self._plan.senses[name].traits.lead_mm
        waiting = self._seen_ahead[name]
        waiting.append((place_mm, evidence, health.is_in_time))
        is_on_seam = place_mm <= (self._plan.procedure.seam_length_mm or math.inf)
        if evidence.status == Status.OK and is_on_seam and self.phase != Phase.CRATER:
            self._fusion.add(name, evidence.defects, evidence.reasons, health, place_mm, time_s)
            reading = Reading(name, shown_s, place_mm, evidence.measures)
            self.trimmer.foresight.observe(reading)
            self.epilogue.hear(reading)
        while waiting and waiting[0][0] <= self.position_mm:
            place_mm, reached, was_in_time = waiting.popleft()
            judged = reached.status == Status.OK and was_in_time
            self._coverage.add(name, course.time_at(place_mm), judged, looked_for_defects=False)
            if self.phase == Phase.MAIN:
                health.expect_judgement(reached)

    def _may_be_lit(self, evidence: Evidence, shown_s: float) -> bool:
        """Whether a sample may show an arc that the others have not yet agreed on."""
        looks_at_torch = not self._plan.senses[evidence.sense].traits.lag_mm
        lit_s = max(self._torch.welding_s, self._arc_watch.disputed_at_s)
        is_near_arc = shown_s - lit_s <= self._settings.crater_s
        return looks_at_torch and is_near_arc and evidence.arc != Arc.OFF

    def inspect(self, evidence: Evidence, header: Header) -> WeldSummary:
        """Judges the whole weld on one picture, so that there is nothing to accumulate."""
        if evidence.status != Status.OK:
            self.ledger.doubt = evidence.detail or "the picture could not be judged"
        elif not (evidence.defects and self._plan.senses[evidence.sense].settings.can_vouch):
            self.ledger.doubt = f"{evidence.sense} has no model or limits that could find a fault"
        senses, reaction = (evidence.sense,), self._settings.reaction
        found = [
            self._finding(name, f"{evidence.sense} sees {name} (p={p:.2f})", senses, reaction(name))
            for name, p in sorted(evidence.defects.items(), key=lambda item: -item[1])
            if p >= 0.5
        ]
        self.ledger.note(found, self.position_mm)
        return self.summary(header, *self.ledger.judge())

    def abort(self, cause: str, reason: str) -> None:
        """Stops the weld for a reason that says nothing about its quality."""
        if self.ledger.stop is None:
            self.ledger.note([self._finding(cause, reason, (), "stop", True)], self.position_mm)

    def advance(self, now_s: float, cell: CellState, arc: ArcView, held: bool) -> None:
        """`held` says that the cell has been told not to weld."""
        time_s = now_s - self._started_s
        elapsed_s = time_s - self._course.now_s
        trim = self.trimmer.trims.travel_speed_percent
        self._torch.follow(time_s, arc, abs(cell.travel_speed_mm_s), trim)
        self._whereabouts.follow(self.position_mm, cell)
        self._delays.follow(time_s, arc)
        self._signal, self.phase = arc.signal, self._torch.phase(arc)
        if arc.signal == Arc.ON:
            self._signalled_s = time_s
        if self._identity is None and arc.signal == Arc.ON:
            self._identity, self.ledger.cell = (cell.part, cell.seam), cell

        self.present = self._defects(time_s)
        if fault := self._arc_watch.check(arc):
            of_signal = fault.cause == SENSOR_FAULT
            senses = (CELL,) if of_signal else ()
            self.present.append(self._finding(fault.cause, fault.detail, senses, "stop", of_signal))
        if self.phase != Phase.CRATER:
            self.present += self._sensor_faults(now_s)
        self.ledger.note(self.present, self.position_mm)

        faulty = held or self.ledger.stop or any(f.sensor_fault for f in self.present)
        active = self.phase == Phase.MAIN and not (faulty or self._shadow)
        adjusted = (f.cause for f in self.present if f.reaction == "adjust")
        self.trimmer.advance(elapsed_s, self.position_mm, cell, adjusted, active)
        self._along.note_trims(self.trimmer.trims)
        if self.phase == Phase.MAIN:
            self._steadiness.follow(time_s, elapsed_s, cell, self.trimmer.trims)

    def is_over(self, now_s: float, cell: CellState, arc: ArcView) -> bool:
        time_s = now_s - self._started_s
        out_s = time_s - self._torch.welding_s
        if self._is_next_seam(cell, arc):
            return True
        if arc.welding == Arc.ON:
            return self.is_running_out
        if out_s <= self._settings.crater_s:
            return False
        if arc.is_disputed and out_s <= self._settings.no_arc_s:
            return False
        if self.ledger.stop or self.epilogue.scan.has_begun:
            return True
        return not any(self._is_awaited(each, now_s) for each in self._sensors.arc_senses())

    def _is_awaited(self, health: SensorHealth, now_s: float) -> bool:
        """Whether the sense has yet to see the end of the seam, and is going to."""
        torch, time_s = self._torch, now_s - self._started_s
        traits = self._plan.senses[health.name].traits
        if health.fault(now_s) or (self._tack and not traits.can_judge_tacks):
            return False
        if not traits.lag_mm:
            delay_s = max(health.late_s, self._delays.by_camera.get(health.name, 0.0))
            return time_s - min(delay_s, health.late_limit_s) <= torch.arc_ended_s
        if torch.is_moving is None or self._coverage.has_seen(health.name, torch.arc_ended_s):
            return False
        if not torch.is_moving and not (health.required and traits.lag_mm > traits.max_unseen_mm):
            return False
        stood_s = time_s - max(torch.moved_s, torch.welding_s)
        travel_s = _SLOWEST * traits.lag_mm / self._plan.procedure.travel_speed_mm_s
        patience_s = self._settings.run_out_wait_s
        return stood_s <= patience_s and time_s - torch.welding_s <= patience_s + travel_s

    def summary(
        self, header: Header, verdict: Verdict = Verdict.NONE, reason: str = ""
    ) -> WeldSummary:
        duration_s = self._torch.welding_s
        length_mm = self._course.place_at(duration_s)
        summary = self.ledger.summary(header, verdict, reason, duration_s, length_mm)
        return self._whereabouts.mark(summary)

    def end_watch(self, header: Header, now_s: float) -> None:
        """The phase becomes SCAN if the verdict has to wait for one."""
        late = self._late_cameras()
        for name in late:
            self._coverage.disown(name)
        seam = self._coverage.close(self._torch.welding_s)
        if self._tack:
            self.ledger.note(self._findings(self._tack.alarms(self.position_mm)), self.position_mm)
        doubts = (
            self.ledger.doubt,
            self._absent(),
            *(text for name, text in late.items() if self._plan.senses[name].settings.required),
            self._torch.doubt,
            self._arc_watch.doubt(),
            self._tack.doubt(seam.burnt_s) if self._tack else self._unsettled(),
            seam.doubt() if seam.has_main_phase else self._too_short(seam.burnt_s),
            self._along.doubt(),
        )
        self.ledger.doubt = next(filter(None, doubts), "")
        summary = replace(
            self.summary(header), seam_map=seam.stretches(), unseen_mm=seam.unseen_mm()
        )
        if self.epilogue.open(summary, now_s, self.is_from_files):
            self.phase, self.present, self.trimmer.trims = Phase.SCAN, [], NEUTRAL

    def finish(self, header: Header, walls: Walls, now_s: float) -> WeldSummary:
        whole = self.epilogue.conclude(walls, now_s)
        return replace(self.summary(header, *self.ledger.judge()), **whole)

    def _late_cameras(self) -> dict[str, str]:
        return {
            name: f"{name} saw the ignition {delay_s:.1f} s after the other senses"
            for name, delay_s in self._delays.by_camera.items()
            if delay_s > self._sensors.senses[name].late_limit_s
        }

    def _unsettled(self) -> str:
        """A defect at the very end has no time to last for its hold."""
        ending_mm = self._course.place_at(self._torch.arc_ended_s - self._settings.ending_s)
        suspicion = self._fusion.unsettled(ending_mm if self._settings.ending_s else math.inf)
        return f"the weld ended under suspicion: {suspicion}" if suspicion else ""

    def _too_short(self, burnt_s: float) -> str:
        allowed_s = self._settings.ignition_s
        return f"the arc burned {burnt_s:.1f} s, within the {allowed_s:g} s allowed for ignition"

    def _finding(
        self,
        cause: str,
        detail: str,
        senses: tuple[str, ...],
        reaction: str,
        sensor_fault: bool = False,
    ) -> Finding:
        """A finding at the torch, now."""
        at_mm, time_s = self.position_mm, self._course.now_s
        return Finding(cause, sensor_fault, senses, reaction, at_mm, at_mm, time_s, detail)

    def _defects(self, time_s: float) -> list[Finding]:
        if self.phase != Phase.CRATER:
            self._fusion.forget_silent(time_s)
        # One finding for each defect: the one that names its limits at the place, if there is one.
        alarms = (*self._changes.alarms(), *self._fusion.alarms(), *self._along.alarms()[::-1])
        return self._findings({each.defect: each for each in alarms}.values())

    def _findings(self, alarms: Iterable[Alarm]) -> list[Finding]:
        reaction, time_s = self._settings.reaction, self._course.now_s
        return [finding_of(alarm, reaction(alarm.defect), time_s) for alarm in alarms]

    def _sensor_faults(self, now_s: float) -> list[Finding]:
        # A recording may begin with the arc, before a sense has had time for its first result.
        overdue_s = now_s - self._started_s - self._settings.ignition_s
        return [
            self._finding(SENSOR_FAULT, fault, (s.name,), self._reaction_to_fault(s), True)
            for s in self._sensors.watched()
            if (fault := s.fault(now_s) or self._never_arrives(s.name))
            and (s.ever_heard or overdue_s > s.timeout_s)
        ]

    def _reaction_to_fault(self, sensor: SensorHealth) -> str:
        # A file that a weld folder lacks is no event of the weld, so it gives no time to stop at.
        is_absent = self.is_from_files and not sensor.ever_heard
        return "stop" if sensor.required and not is_absent else "record"

    def _absent(self) -> str:
        names = [s.name for s in self._sensors.watched() if s.required and not s.ever_heard]
        return f"the recipe requires {' and '.join(names)}, which gave nothing" if names else ""

    def _never_arrives(self, name: str) -> str:
        sense = self._plan.senses.get(name)
        if not sense or not 0 <= self.position_mm < sense.traits.lag_mm:
            return ""
        travel_s = _SLOWEST * sense.traits.lag_mm / self._plan.procedure.travel_speed_mm_s
        if self._torch.burnt_s > self._settings.ignition_s + travel_s + sense.settings.doubt_s:
            return f"by the cell's travel speed, the bead never reaches {name}"
        return ""
