"""One weld in progress: its name, its phase, what is wrong with it now, and its end."""

from collections.abc import Iterable
from dataclasses import replace

from weld_monitor.core.decisions import Finding, Phase, Verdict, WeldSummary
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState, Header
from weld_monitor.supervisor.after_weld import AfterWeld
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT
from weld_monitor.supervisor.camera_delays import CameraDelays
from weld_monitor.supervisor.fusion import Alarm
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.judge import Judge
from weld_monitor.supervisor.late_senses import LateSenses
from weld_monitor.supervisor.ledger import Ledger, finding_of
from weld_monitor.supervisor.locator import Locator
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.sensors import CELL, Sensors
from weld_monitor.supervisor.torch import Torch
from weld_monitor.supervisor.trimmer import NEUTRAL, Trimmer
from weld_monitor.supervisor.walls import Walls

_BURN_BACK_S = 0.2  # how long an arc takes to go out once the cell has ended it
# Signals come at their own rates, so the names of part and seam may come this long after the arc.
_NAMING_S = 0.25
# An arc that is back this soon may be on the same seam: a robot takes longer to reach its next.
_LONGEST_BREAK_S = 0.7


class Weld:
    """`present` has all that is wrong with it just now."""

    def __init__(
        self, number: int, plan: Plan, sensors: Sensors, cell: CellState, now_s: float, shadow: bool
    ) -> None:
        self._shadow = shadow
        self._sensors, self.started_s = sensors, now_s
        self._torch = Torch(plan)
        self._course = self._torch.course
        self._delays = CameraDelays(plan)
        self._locator = Locator()
        self._signal, self._signalled_s = Arc.UNKNOWN, 0.0
        self._identity: tuple[str, str] | None = None  # once the cell has signalled this weld
        self._was_witnessed = False
        self._main_job = 0  # the cell's job number in the main phase, once it gives one
        self.ledger = Ledger(number, cell, shadow)
        self.phase = Phase.IGNITION
        self.is_from_files = False
        self.present: list[Finding] = []
        self.follow_plan(plan)

    def follow_plan(self, plan: Plan) -> None:
        """Judges by this plan from now on. Only the torch's course so far is kept."""
        self._plan, self._settings = plan, plan.supervisor
        self._torch.follow_plan(plan)
        self.trimmer = Trimmer(plan)
        self.after_weld = AfterWeld(plan, self.ledger, self.started_s, self._locator.path)
        self.judge = Judge(plan, self._torch, self._delays, self.trimmer, self.after_weld)
        self._late = LateSenses(plan, self._torch, self._delays, self.judge.coverage)

    def may_be_named(self, now_s: float, arc: ArcView) -> bool:
        if self.phase != Phase.IGNITION or arc.welding != Arc.ON:
            return False
        if self._identity is None:
            return arc.signal == Arc.ON or now_s - self.started_s <= _NAMING_S
        return arc.signal == Arc.ON and now_s - self.started_s <= _NAMING_S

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

    def job_due(self, cell: CellState) -> int:
        """The job that the cell should be reporting: in the main phase, the one that it began with.

        A power source may light the arc and fill the crater under jobs of their own.
        """
        if self.phase != Phase.MAIN or self._torch.is_moving is False or not cell.job:
            return cell.job
        self._main_job = self._main_job or cell.job
        return self._main_job

    def _may_resume(self, now_s: float, cell: CellState, arc: ArcView) -> bool:
        """Whether the arc has only just gone out, and nothing else shows that the seam is done."""
        procedure, named = self._plan.procedure, self.ledger.cell
        if arc.signal != Arc.UNKNOWN or procedure.seam_length_mm or procedure.tack_s:
            return False
        is_same_seam = (cell.job, cell.part, cell.seam) == (named.job, named.part, named.seam)
        is_recent = now_s - self.started_s - self._torch.welding_s <= _LONGEST_BREAK_S
        return is_same_seam and is_recent and self._was_witnessed and self._torch.has_reached_main

    def break_doubt(self, now_s: float, cell: CellState, arc: ArcView) -> str:
        """For a weld that is over: says so if the arc that now burns may be on the same seam."""
        if arc.welding != Arc.ON or not self._may_resume(now_s, cell, arc):
            return ""
        out_s = now_s - self.started_s - self._torch.welding_s
        return (
            f"the arc was out for only {out_s:.1f} s, which may be a gap in one seam: connect the "
            "arc signal, or set procedure.seam_length_mm"
        )

    def _is_next_seam(self, cell: CellState, arc: ArcView) -> bool:
        has_risen = arc.signal != self._signal and arc.signal == Arc.ON
        return has_risen and self._identity not in (None, (cell.part, cell.seam))

    def start_at(self, place_mm: float) -> None:
        """For a weld that is noticed only once the torch has come this far."""
        self._course.start_at(place_mm)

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
            finding = self._finding(cause, reason, (), "stop", sensor_fault=True)
            self.ledger.note([finding], self.position_mm)

    def advance(self, now_s: float, cell: CellState, arc: ArcView, held: bool) -> None:
        """`held` says that the cell has been told not to weld."""
        course, time_s = self._course, now_s - self.started_s
        elapsed_s = time_s - course.now_s
        trim = self.trimmer.trims.travel_speed_percent
        self._torch.follow(time_s, arc, abs(cell.travel_speed_mm_s), trim)
        self._locator.follow(course.position_mm, cell)
        self._delays.follow(time_s, arc)
        self._was_witnessed |= arc.is_witnessed
        self._signal, self.phase = arc.signal, self._torch.phase(arc)
        if arc.signal == Arc.ON:
            self._signalled_s = time_s
            if self._identity is None:
                self.name(cell, arc)

        self.present = self._findings(self.judge.alarms(time_s, self.phase))
        if fault := self.judge.arc_watch.check(arc):
            of_signal = fault.cause == SENSOR_FAULT
            senses = (CELL,) if of_signal else ()
            self.present.append(self._finding(fault.cause, fault.detail, senses, "stop", of_signal))
        if self.phase != Phase.CRATER:
            self.present += self._sensor_faults(now_s)
        self.ledger.note(self.present, course.position_mm)

        is_main = self.phase == Phase.MAIN
        may_trim = is_main and not (held or self.ledger.stop or self._shadow)
        self.trimmer.advance(elapsed_s, course.position_mm, cell, self.present, may_trim)
        if is_main:
            self.judge.follow_set_points(time_s, elapsed_s, cell)

    def is_over(self, now_s: float, cell: CellState, arc: ArcView) -> bool:
        time_s = now_s - self.started_s
        out_s = time_s - self._torch.welding_s
        if self._is_next_seam(cell, arc):
            return True
        if arc.welding == Arc.ON:
            return self.is_running_out
        if out_s <= self._settings.crater_s:
            return False
        if arc.is_disputed and out_s <= self._settings.no_arc_s:
            return False
        if self.ledger.stop or self.after_weld.scan.has_begun:
            return True
        if self._may_resume(now_s, cell, arc):
            return False
        working = (each for each in self._sensors.arc_senses if not each.fault(now_s))
        return not any(self._late.is_awaited(each, time_s) for each in working)

    def summary(
        self, header: Header, verdict: Verdict = Verdict.NONE, reason: str = ""
    ) -> WeldSummary:
        duration_s = self._torch.welding_s
        length_mm = self._course.place_at(duration_s)
        summary = self.ledger.summary(header, verdict, reason, duration_s, length_mm)
        return self._locator.mark(summary)

    def end_watch(self, header: Header, now_s: float) -> None:
        """The phase becomes SCAN if the verdict has to wait for one."""
        late = self._late_cameras()
        for name in late:
            self.judge.coverage.disown(name)
        seam = self.judge.coverage.close(self._torch.welding_s)
        if (alarms := self.judge.alarms_at_end()) is not None:
            self.ledger.note(self._findings(alarms), self.position_mm)
        doubts = (
            self.ledger.doubt,
            self._absent(),
            *(text for name, text in late.items() if self._plan.senses[name].settings.required),
            self._torch.doubt,
            self.judge.doubt(seam),
        )
        self.ledger.doubt = next(filter(None, doubts), "")
        summary = replace(
            self.summary(header), seam_map=seam.stretches(), unseen_mm=seam.unseen_mm()
        )
        if self.after_weld.open(summary, now_s, self.is_from_files):
            self.phase, self.present, self.trimmer.trims = Phase.SCAN, [], NEUTRAL

    def finish(self, header: Header, walls: Walls, now_s: float) -> WeldSummary:
        whole = self.after_weld.conclude(walls, now_s)
        return replace(self.summary(header, *self.ledger.judge()), **whole)

    def _late_cameras(self) -> dict[str, str]:
        return {
            name: f"{name} saw the ignition {delay_s:.1f} s after the other senses"
            for name, delay_s in self._delays.by_camera.items()
            if delay_s > self._sensors.senses[name].late_limit_s
        }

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

    def _findings(self, alarms: Iterable[Alarm]) -> list[Finding]:
        reaction, time_s = self._settings.reaction, self._course.now_s
        return [finding_of(alarm, reaction(alarm.defect), time_s) for alarm in alarms]

    def _sensor_faults(self, now_s: float) -> list[Finding]:
        # A recording may begin with the arc, before a sense has had time for its first result.
        overdue_s = now_s - self.started_s - self._settings.ignition_s
        return [
            self._finding(SENSOR_FAULT, fault, (s.name,), self._reaction_to_fault(s), True)
            for s in self._sensors.watched()
            if (fault := s.fault(now_s) or self._late.never_reached(s.name))
            and (s.ever_heard or overdue_s > s.timeout_s)
        ]

    def _reaction_to_fault(self, sensor: SensorHealth) -> str:
        # A file that a weld folder lacks is no event of the weld, so it gives no time to stop at.
        is_absent = self.is_from_files and not sensor.ever_heard
        return "stop" if sensor.required and not is_absent else "record"

    def _absent(self) -> str:
        names = [s.name for s in self._sensors.watched() if s.required and not s.ever_heard]
        return f"the recipe requires {' and '.join(names)}, which gave nothing" if names else ""
