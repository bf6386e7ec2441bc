"""The supervisor: a deterministic state machine over time-stamped evidence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from weld_monitor.core.decisions import Phase, Verdict, WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.traits import ArcPerception
from weld_monitor.samples import Arc, CellState, Header
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT
from weld_monitor.supervisor.causes import STARTING, Cause, find_obstacle
from weld_monitor.supervisor.commands import CommandWriter
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.ignition import IgnitionWatch
from weld_monitor.supervisor.ledger import describe
from weld_monitor.supervisor.parts import Parts
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.plan_choice import PlanChoice
from weld_monitor.supervisor.run_in import RunIn
from weld_monitor.supervisor.sensors import CELL
from weld_monitor.supervisor.walls import Walls
from weld_monitor.supervisor.weld import Weld

# After this long with no heartbeat, a controller may have broken the weld off.
_STALL_S = 0.25
# All that the cell's state says as a sensor: that it works, and whether it signals an arc.
_CELL_EVIDENCE = {arc: Evidence(Header(), CELL, Status.OK, arc=arc) for arc in Arc}

Decision = tuple[list[WeldSummary], WeldCommand]


class Supervisor:
    """Give it inputs as they arrive, and call `decide` for each command. Times never go back."""

    def __init__(
        self,
        plans: JobTable[Plan],
        shadow: bool = False,
        latch: Cause | None = None,
        earlier_parts: Sequence[str] | None = (),
    ) -> None:
        self.parts, self.walls = Parts(earlier_parts), Walls()
        self.commands = CommandWriter(shadow)
        self.latch = latch
        self.withheld: Cause | None = None  # a reason from outside to give no permit
        self.on_reading: Callable[[int, Reading], object] | None = None  # with its weld's number
        self._plans, self._shadow = plans, shadow
        self._cell = CellState()
        self._cell_health = SensorHealth(CELL, True, plans.base.cell.timeout_s, math.inf)
        self._choice = PlanChoice(plans, self._cell_health)
        self._run_in, self._ignition = RunIn(), IgnitionWatch()
        self._expects_whole_weld = self._is_shut_down = False
        self._decided_s = math.inf
        self._weld: Weld | None = None
        self._inspections: list[Evidence] = []
        self._summaries: list[WeldSummary] = []

    @property
    def plan(self) -> Plan:
        return self._choice.plan

    def on_cell(self, cell: CellState, now_s: float) -> None:
        self._cell = cell = cell.sane()
        self._run_in.follow(cell.travel_speed_mm_s, now_s)
        if self._weld:
            self._weld.after_weld.scan.follow(cell, self._weld.ledger.cell, now_s)
        self._cell_health.hear(_CELL_EVIDENCE[cell.arc], now_s, cell.header)

    def on_evidence(self, evidence: Evidence, now_s: float) -> None:
        choice, weld = self._choice, self._weld
        if evidence.job != choice.job:
            return
        evidence = evidence.sane()
        sense = choice.plan.senses.get(evidence.sense)
        if sense and sense.traits.per_part:
            self._inspections.append(evidence)
        elif weld and evidence.sense in choice.plan.scanners:
            weld.after_weld.scan.hear(evidence, now_s)
        elif health := choice.sensors.senses.get(evidence.sense):
            health.hear(evidence, now_s)
            if sense and weld and weld.phase != Phase.SCAN and choice.is_current(evidence):
                reading = weld.judge.weigh(evidence, health, now_s - weld.started_s, weld.phase)
                if reading and self.on_reading:
                    self.on_reading(self.commands.weld_number, reading)
            if sense and sense.traits.arc == ArcPerception.SEES:
                self.commands.frame = evidence.header

    def sensor_faults(self, now_s: float) -> str:
        """What is wrong with the required sensors, or nothing."""
        return self._choice.sensors.faults(now_s)

    def expect_whole_weld(self) -> None:
        """The input holds all of its weld, even if it begins and ends with the arc burning."""
        self._ignition.has_seen_idle = self._expects_whole_weld = True
        self.parts.expect_whole_part()

    def acknowledge(self, now_s: float) -> tuple[bool, str]:
        """Clears the latch if its cause has gone. A refused attempt is not remembered."""
        if self.latch is None:
            return True, "no stop is latched"
        if self._weld is not None or self._choice.sensors.arc(now_s).welding == Arc.ON:
            return False, "the weld is not over: put the arc out first"
        if obstacle := self._obstacle(now_s):
            return False, obstacle.reason
        cleared, self.latch = self.latch, None
        self.parts.redo_last_weld()
        return True, f"cleared {cleared.reason}"

    def decide(self, now_s: float, header: Header) -> Decision:
        if self._is_shut_down:
            return self.shut_down(header)
        last_weld, arc = self.commands.last_weld, self._arc(now_s)
        is_welding = self._end_and_begin(arc, now_s, header)
        # One verdict a decision, so that a command carries each.
        if self._inspections and self._weld is None and self.commands.last_weld == last_weld:
            self._inspect(self._inspections.pop(0), now_s, header)
        obstacle = self._obstacle(now_s)
        if self._weld:
            if is_welding:
                self._advance(self._weld, arc, obstacle, now_s, header)
            self.parts.note_welding(self._weld.ledger.cell.part)
        elif self.commands.last_weld == last_weld:
            self.parts.note_idle(self._cell.part, header)
        return self._conclude(header, obstacle)

    def shut_down(self, header: Header, input_ended: bool = False) -> Decision:
        """Ends the watch for good."""
        self._is_shut_down = True
        is_whole = input_ended and self._expects_whole_weld
        if weld := self._weld:
            if weld.phase in (Phase.IGNITION, Phase.MAIN) and not is_whole:
                weld.ledger.doubt = "monitoring ended before the weld did"
            if weld.phase != Phase.SCAN:
                self._end_watch(weld, header)
            self._end(weld, header)
        self.parts.close(header, is_whole)
        return self._conclude(header, Cause("shutdown", "the monitor has shut down"))

    def _obstacle(self, now_s: float) -> Cause | None:
        """Why no weld may be made just now, apart from a latched stop."""
        denied_s = self._ignition.denied_s
        return self.withheld or find_obstacle(self._plans, self._choice, denied_s, now_s)

    def _arc(self, now_s: float) -> ArcView:
        arc = self._choice.sensors.arc(now_s)
        if self._expects_whole_weld and self._cell.scan and arc.signal != Arc.ON:
            # The files of a weld may end with the arc burning, just before that of its scan.
            return replace(arc, signal=Arc.OFF, welding=Arc.OFF)
        return arc

    def _end_and_begin(self, arc: ArcView, now_s: float, header: Header) -> bool:
        """Ends a weld that is over, and begins the next. Says whether one is to be advanced."""
        choice, cell = self._choice, self._cell
        elapsed_s, self._decided_s = max(now_s - self._decided_s, 0.0), now_s
        break_doubt = ""
        if (weld := self._weld) and weld.phase != Phase.SCAN:
            self._doubt_interruption(weld, arc, elapsed_s, now_s)
            # Just after a stall, the word that the arc still burns may be waiting to be read.
            if elapsed_s > _STALL_S and arc.welding == Arc.UNKNOWN:
                return False
            if weld.is_over(now_s, cell, arc):
                break_doubt = weld.break_doubt(now_s, cell, arc)
                weld.ledger.doubt = weld.ledger.doubt or break_doubt
                self._end_watch(weld, header)
                if weld.phase != Phase.SCAN:
                    self._end(weld, header)
        self._ignition.follow(arc, choice.sensors, now_s, elapsed_s)
        if (weld := self._weld) and weld.phase == Phase.SCAN:
            has_moved_on = self._ignition.is_lit or self._has_left_job(weld)
            if not (has_moved_on or weld.after_weld.has_judged_scan(now_s)):
                return False
            self._end(weld, header)
        if self._weld is None:
            choice.follow_job(cell)
            choice.follow_seam(cell, self.parts, is_welding=False)
            if not self._ignition.is_lit or self._plans.untaught:
                return False
            self._weld = self._begin_arc_weld(arc, elapsed_s, now_s, break_doubt)
        if self._weld.may_be_named(now_s, arc):
            self._weld.name(cell, arc)
            if choice.follow_seam(cell, self.parts, is_welding=True):
                self._weld.follow_plan(choice.plan)
        return True

    def _advance(
        self, weld: Weld, arc: ArcView, obstacle: Cause | None, now_s: float, header: Header
    ) -> None:
        weld.advance(now_s, self._cell, arc, held=bool(self.latch or obstacle))
        if obstacle and obstacle.name != STARTING and weld.phase == Phase.MAIN:
            weld.abort(obstacle.name, obstacle.reason)
        self._latch_stop(weld)
        if weld.ledger.changed:
            self._summaries.append(weld.summary(header))

    def _doubt_interruption(self, weld: Weld, arc: ArcView, elapsed_s: float, now_s: float) -> None:
        """A weld that seems to end may only have been lost from view, or broken off."""
        if elapsed_s > _STALL_S:
            weld.ledger.doubt = f"the supervisor stalled for {elapsed_s:.1f} s"
        job = self._cell.job
        own_job = self._choice.job if self._plans.by_job else weld.job_due(self._cell)
        if job != own_job and arc.burning and weld.is_on_its_seam(self._cell, arc):
            weld.ledger.doubt = f"the job changed from {own_job} to {job} in mid-weld"
        if arc.welding != Arc.ON and arc.signal == Arc.UNKNOWN and not weld.is_running_out:
            faults = self.sensor_faults(now_s)
            if faults and not self._choice.sensors.are_starting():
                weld.abort(SENSOR_FAULT, faults)
                self._latch_stop(weld)
            elif arc.welding == Arc.UNKNOWN:
                weld.ledger.doubt = "no sense could tell when the weld ended"

    def _has_left_job(self, weld: Weld) -> bool:
        """A scan may run under any job number, but the next job's recipe must not be held up."""
        job = self._plans.key(self._cell.job)
        is_other_job = job != self._choice.job and self._plans.knows(job)
        return is_other_job and not weld.after_weld.scan.has_begun

    def _latch_stop(self, weld: Weld) -> None:
        if (stop := weld.ledger.stop) and self.latch is None:
            self.latch = Cause(stop.cause, describe(stop))

    def _begin(self, now_s: float) -> Weld:
        self.commands.weld_number += 1
        number, sensors = self.commands.weld_number, self._choice.sensors
        return Weld(number, self.plan, sensors, self._cell, now_s, self._shadow)

    def _begin_arc_weld(self, arc: ArcView, elapsed_s: float, now_s: float, doubt: str) -> Weld:
        weld = self._begin(now_s)
        weld.ledger.doubt = doubt
        weld.is_from_files = self._expects_whole_weld
        weld.start_at(self._run_in.unnoticed_mm(arc))
        has_stalled = elapsed_s > self.plan.supervisor.ignition_s + _STALL_S
        if has_stalled or not self._ignition.has_seen_idle:
            weld.ledger.doubt = "the weld began before monitoring did"
        return weld

    def _inspect(self, evidence: Evidence, now_s: float, header: Header) -> None:
        """A round seam is a weld of its own, which begins and ends with one picture."""
        weld = self._begin(now_s)
        self._summaries.append(weld.summary(header))
        self._doubt_unlisted(weld)
        self._finish(weld, weld.inspect(evidence, header))

    def _end_watch(self, weld: Weld, header: Header) -> None:
        self._doubt_unlisted(weld)
        weld.end_watch(header, self._decided_s)
        if weld.phase == Phase.SCAN:
            self._summaries.append(weld.summary(header, reason="waiting for the scan"))

    def _end(self, weld: Weld, header: Header) -> None:
        self._finish(weld, weld.finish(header, self.walls, self._decided_s))

    def _doubt_unlisted(self, weld: Weld) -> None:
        if self._choice.lacks_limits:
            cell = weld.ledger.cell
            weld.ledger.doubt = f"the recipe has no limits for seam '{cell.seam}' of job {cell.job}"

    def _finish(self, weld: Weld, summary: WeldSummary) -> None:
        self._latch_stop(weld)
        self.parts.note_welding(summary.part)
        assignment = self.parts.add(summary, self._choice.due, weld.ledger.cell)
        self._summaries.append(replace(summary, repairs=assignment.repairs))
        self._weld = None
        self.commands.last_weld = summary.weld
        self.commands.last_verdict = Verdict[summary.result.upper()]
        if weld.ledger.stop:
            # The stop has dealt with it. Any other doubt goes on into the next weld.
            for sensor in self._choice.sensors.watched():
                sensor.forget_doubt()
        if self._shadow:
            self.latch = None

    def _conclude(self, header: Header, obstacle: Cause | None) -> Decision:
        summaries, self._summaries = self._summaries, []
        return summaries, self.commands.write(
            header, self.latch, obstacle, self._weld, self._choice, self.parts
        )
