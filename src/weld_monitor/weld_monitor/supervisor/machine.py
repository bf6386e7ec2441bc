"""The supervisor: a deterministic state machine over time-stamped evidence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from weld_monitor.core.decisions import Action, Phase, Verdict, WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.traits import ArcPerception
from weld_monitor.samples import Arc, CellState, Header
from weld_monitor.supervisor.along import Reading
from weld_monitor.supervisor.arc import ArcView
from weld_monitor.supervisor.arc_faults import SENSOR_FAULT
from weld_monitor.supervisor.causes import Cause, no_recipe_reason, warning_of
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.ledger import describe
from weld_monitor.supervisor.parts import Parts
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.run_in import RunIn
from weld_monitor.supervisor.sensors import CELL, Sensors
from weld_monitor.supervisor.trimmer import NEUTRAL
from weld_monitor.supervisor.walls import Walls
from weld_monitor.supervisor.weld import Weld

# After this long with no heartbeat, a controller may have broken the weld off.
_STALL_S = 0.25
# An arc that the cell does not signal begins a weld once it has lasted this long.
_FLASH_S = 0.06


def _checked(evidence: Evidence) -> Evidence:
    """The evidence, or a fault in its place if it holds a NaN or an impossible probability."""
    if all(0 <= p <= 1 for p in evidence.defects.values()):
        if math.isfinite(sum(evidence.measures.values())):
            return evidence
        finite = {name: x for name, x in evidence.measures.items() if math.isfinite(x)}
        return replace(evidence, measures=finite)
    return Evidence(evidence.header, evidence.sense, Status.BROKEN, "its result is not a number")


class Supervisor:
    """Give it inputs as they arrive, and call `decide` for each command. Times never go back."""

    def __init__(
        self,
        plans: JobTable[Plan],
        shadow: bool = False,
        latch: Cause | None = None,
        earlier_parts: Sequence[str] | None = (),
    ) -> None:
        self.parts = Parts(earlier_parts)
        self._walls = Walls()
        self.latch = latch
        self.withheld: Cause | None = None  # a reason from outside to give no permit
        self._plans, self._shadow = plans, shadow
        self.on_reading: Callable[[int, Reading], object] | None = None  # with its weld's number
        self._job = self._seam_entry = 0
        self._assigned_for: object = None
        self._is_listed = False
        self._cell = CellState()
        self._run_in = RunIn()
        self._cell_health = SensorHealth(CELL, True, plans.base.cell.timeout_s, math.inf)
        self._has_seen_idle = self._expects_whole_weld = self._is_shut_down = False
        self._decided_s = math.inf
        self._frame = Header()
        self._weld: Weld | None = None
        self._inspections: list[Evidence] = []
        self._summaries: list[WeldSummary] = []
        self._heartbeat = self._welds = 0
        self._last_weld, self._last_verdict = 0, Verdict.NONE
        self._obeyed_signal_s = -math.inf
        self._denied_s = 0.0  # how long the cell alone has denied an arc
        self._select(0)

    def _select(self, job: int) -> None:
        self._job, self._seam_entry, self._assigned_for = job, 0, None
        self.plan = self._plans.of(job)
        self._due = self.plan.due
        self._sensors = Sensors(self.plan, self._cell_health)

    def _select_seam(self) -> bool:
        """Says whether the plan has changed."""
        cell = self._cell
        situation = cell.job, cell.part, cell.seam, self._last_weld, self.latch, self._weld is None
        if situation == self._assigned_for:
            return False
        self._assigned_for = situation
        due = self.parts.assign(self._due, cell).due
        self._is_listed = due is not None
        if due:
            self._seam_entry = due.entry
        elif self._weld:
            self._seam_entry = 0
        elif self._due:
            # Between welds any seam will do, and a taught one knows how the idle cell looks.
            self._seam_entry = self._seam_entry or self._due[0].entry
        before, self.plan = self.plan, self._plans.of(self._job, self._seam_entry)
        self._sensors.follow(self.plan)
        return self.plan is not before

    def on_cell(self, cell: CellState, now_s: float) -> None:
        self._cell = cell.sane()
        self._run_in.follow(self._cell.travel_speed_mm_s, now_s)
        if self._weld:
            self._weld.epilogue.scan.follow(self._cell, self._weld.ledger.cell, now_s)
        self._cell_health.hear(Evidence(cell.header, CELL, Status.OK, arc=cell.arc), now_s)

    def on_evidence(self, evidence: Evidence, now_s: float) -> None:
        if evidence.job != self._job:
            return
        evidence = _checked(evidence)
        sense = self.plan.senses.get(evidence.sense)
        if sense and sense.traits.per_part:
            self._inspections.append(evidence)
        elif self._weld and evidence.sense in self.plan.scanners:
            self._weld.epilogue.scan.hear(evidence, now_s)
        elif health := self._sensors.senses.get(evidence.sense):
            health.hear(evidence, now_s)
            # Just after a change of seam, a sense may still be judging by the limits of the last.
            if (
                sense
                and self._weld
                and self._weld.phase != Phase.SCAN
                and self._is_current(evidence)
            ):
                reading = self._weld.weigh(evidence, health, now_s)
                if reading and self.on_reading:
                    self.on_reading(self._welds, reading)
            if sense and sense.traits.arc == ArcPerception.SEES:
                self._frame = evidence.header

    def _is_current(self, evidence: Evidence) -> bool:
        return self._plans.of(self._job, evidence.seam_entry) is self.plan

    def sensor_faults(self, now_s: float) -> str:
        """What is wrong with the required sensors, or nothing."""
        return self._sensors.faults(now_s)

    def expect_whole_weld(self) -> None:
        """The input holds all of its weld, even if it begins and ends with the arc burning."""
        self._has_seen_idle = self._expects_whole_weld = True
        self.parts.expect_whole_part()

    def acknowledge(self, now_s: float) -> tuple[bool, str]:
        """Clears the latch if its cause has gone. A refused attempt is not remembered."""
        if self.latch is None:
            return True, "no stop is latched"
        if self._weld is not None or self._sensors.arc(now_s).welding == Arc.ON:
            return False, "the weld is not over: put the arc out first"
        if obstacle := self._obstacle(now_s):
            return False, obstacle.reason
        cleared, self.latch = self.latch, None
        self.parts.redo_last_weld()
        return True, f"cleared {cleared.reason}"

    def decide(self, now_s: float, header: Header) -> tuple[list[WeldSummary], WeldCommand]:
        if self._is_shut_down:
            return self.shut_down(header)
        finished = self._last_weld
        self._follow_weld(now_s, header)
        # One verdict a decision, so that a command carries each.
        if self._inspections and self._weld is None and self._last_weld == finished:
            self._inspect(self._inspections.pop(0), now_s, header)
        if self._weld:
            self.parts.note_welding(self._weld.ledger.cell.part)
        elif self._last_weld == finished:
            self.parts.note_idle(self._cell.part, header)
        return self._conclude(header, self.latch or self._obstacle(now_s))

    def shut_down(
        self, header: Header, input_ended: bool = False
    ) -> tuple[list[WeldSummary], WeldCommand]:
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
        return self._conclude(header, self.latch or Cause("shutdown", "the monitor has shut down"))

    def _obstacle(self, now_s: float) -> Cause | None:
        """Why no weld may be made just now, apart from a latched stop."""
        if self.withheld:
            return self.withheld
        if not self._plans.knows(self._job) and self._cell_health.ever_heard:
            return Cause("unknown_job", f"job {self._job} is not in the recipe's table of jobs")
        if not self._plans.knows(self._job):
            return Cause("starting", "waiting for the cell's job number")
        faults = self._sensors.faults(now_s)
        if self._plans.untaught:
            return Cause("no_recipe", no_recipe_reason(faults))
        if faults:
            return Cause("starting" if self._sensors.are_starting() else SENSOR_FAULT, faults)
        if self._denied_s > self.plan.supervisor.no_arc_s:
            return Cause(SENSOR_FAULT, "a camera sees an arc, but the cell reports none, and 0 A")
        return None

    def _follow_weld(self, now_s: float, header: Header) -> None:
        arc = self._sensors.arc(now_s)
        if self._expects_whole_weld and self._cell.scan and arc.signal != Arc.ON:
            # The files of a weld may end with the arc burning, just before that of its scan.
            arc = replace(arc, signal=Arc.OFF, welding=Arc.OFF)
        stalled_s, self._decided_s = now_s - self._decided_s, now_s
        if (weld := self._weld) and weld.phase != Phase.SCAN:
            self._doubt(weld, arc, stalled_s, now_s)
            # Just after a stall, the word that the arc still burns may be waiting to be read.
            if stalled_s > _STALL_S and arc.welding == Arc.UNKNOWN:
                return
            if weld.is_over(now_s, self._cell, arc):
                self._end_watch(weld, header)
                if weld.phase != Phase.SCAN:
                    self._end(weld, header)
        self._has_seen_idle |= arc.welding == Arc.OFF
        is_denied = self._sensors.cell_alone_denies(arc)
        self._denied_s = self._denied_s + max(stalled_s, 0.0) if is_denied else 0.0
        # A sense that has not yet spoken may be the one that contradicts the others.
        if not arc.defies_signal or self._sensors.are_starting():
            self._obeyed_signal_s = now_s
        is_flash = arc.defies_signal and now_s - self._obeyed_signal_s < _FLASH_S
        is_lit = arc.welding == Arc.ON and not is_flash
        if (weld := self._weld) and weld.phase == Phase.SCAN:
            if not (is_lit or self._has_left_job(weld) or weld.epilogue.has_judged_scan(now_s)):
                return
            self._end(weld, header)
        if self._weld is None:
            if (job := self._plans.key(self._cell.job)) != self._job:
                self._select(job)
            self._select_seam()
            if not is_lit or self._plans.untaught:
                return
            self._weld = self._begin(now_s)
            self._weld.is_from_files = self._expects_whole_weld
            self._weld.start_at(self._run_in.unnoticed_mm(arc))
            if not self._has_seen_idle or stalled_s > self.plan.supervisor.ignition_s + _STALL_S:
                self._weld.ledger.doubt = "the weld began before monitoring did"
        weld = self._weld
        if weld.may_be_named(now_s, arc):
            weld.name(self._cell, arc)
            if self._select_seam():
                weld.follow_plan(self.plan)
        obstacle = self._obstacle(now_s)
        weld.advance(now_s, self._cell, arc, bool(self.latch or obstacle))
        if obstacle and obstacle.name != "starting" and weld.phase == Phase.MAIN:
            weld.abort(obstacle.name, obstacle.reason)
        self._latch_stop(weld)
        if weld.ledger.changed:
            self._summaries.append(weld.summary(header))

    def _doubt(self, weld: Weld, arc: ArcView, stalled_s: float, now_s: float) -> None:
        """A weld that seems to end may only have been lost from view, or broken off."""
        if stalled_s > _STALL_S:
            weld.ledger.doubt = f"the supervisor stalled for {stalled_s:.1f} s"
        job = self._plans.key(self._cell.job)
        if job != self._job and arc.burning and weld.is_on_its_seam(self._cell, arc):
            weld.ledger.doubt = f"the job changed from {self._job} to {job} in mid-weld"
        if arc.welding != Arc.ON and arc.signal == Arc.UNKNOWN and not weld.is_running_out:
            faults = self._sensors.faults(now_s)
            if faults and not self._sensors.are_starting():
                weld.abort(SENSOR_FAULT, faults)
                self._latch_stop(weld)
            elif arc.welding == Arc.UNKNOWN:
                weld.ledger.doubt = "no sense could tell when the weld ended"

    def _has_left_job(self, weld: Weld) -> bool:
        """A scan may run under any job number, but the next job's recipe must not be held up."""
        job = self._plans.key(self._cell.job)
        return job != self._job and self._plans.knows(job) and not weld.epilogue.scan.has_begun

    def _latch_stop(self, weld: Weld) -> None:
        if (stop := weld.ledger.stop) and self.latch is None:
            self.latch = Cause(stop.cause, describe(stop))

    def _begin(self, now_s: float) -> Weld:
        self._welds += 1
        return Weld(self._welds, self.plan, self._sensors, self._cell, now_s, self._shadow)

    def _inspect(self, evidence: Evidence, now_s: float, header: Header) -> None:
        """A round seam is a weld of its own, which begins and ends with one picture."""
        weld = self._begin(now_s)
        self._summaries.append(weld.summary(header))
        self._doubt_unlisted(weld)
        summary = weld.inspect(evidence, header)
        self._latch_stop(weld)
        self._finish(weld, summary)

    def _end_watch(self, weld: Weld, header: Header) -> None:
        self._doubt_unlisted(weld)
        weld.end_watch(header, self._decided_s)
        if weld.phase == Phase.SCAN:
            self._summaries.append(weld.summary(header, reason="waiting for the scan"))

    def _end(self, weld: Weld, header: Header) -> None:
        summary = weld.finish(header, self._walls, self._decided_s)
        self._latch_stop(weld)
        self._finish(weld, summary)

    def _doubt_unlisted(self, weld: Weld) -> None:
        if not self._is_listed and self._plans.seams_of(self._job):
            cell = weld.ledger.cell
            weld.ledger.doubt = f"the recipe has no limits for seam '{cell.seam}' of job {cell.job}"

    def _finish(self, weld: Weld, summary: WeldSummary) -> None:
        self.parts.note_welding(summary.part)
        assignment = self.parts.add(summary, self._due, weld.ledger.cell)
        self._summaries.append(replace(summary, repairs=assignment.repairs))
        self._weld = None
        self._last_weld, self._last_verdict = summary.weld, Verdict[summary.result.upper()]
        if weld.ledger.stop:
            # The stop has dealt with it. Any other doubt goes on into the next weld.
            for sensor in self._sensors.watched():
                sensor.forget_doubt()
        if self._shadow:
            self.latch = None

    def _conclude(
        self, header: Header, stop: Cause | None
    ) -> tuple[list[WeldSummary], WeldCommand]:
        weld = self._weld
        trims = weld.trimmer.trims if weld and not stop else NEUTRAL
        cause = stop or (weld and warning_of(weld)) or Cause("", "")
        if stop and not self._shadow:
            action = Action.STOP
        else:
            action = Action.CONTINUE if trims == NEUTRAL else Action.ADJUST
        self._heartbeat = (self._heartbeat + 1) % 2**32
        summaries, self._summaries = self._summaries, []
        return summaries, WeldCommand(
            header=header,
            heartbeat=self._heartbeat,
            action=action,
            permit=action != Action.STOP,
            latched=self.latch is not None and not self._shadow,
            shadow=self._shadow,
            trims=trims,
            cause=cause.name,
            reason=f"would stop: {cause.reason}" if stop and self._shadow else cause.reason,
            phase=weld.phase if weld else Phase.IDLE,
            weld=self._welds,
            position_mm=weld.position_mm if weld else 0.0,
            verdict=Verdict.NONE if weld else self._last_verdict,
            job=self._job,
            frame=self._frame,
            last_weld=self._last_weld,
            last_verdict=self._last_verdict,
            last_part=self.parts.last_serial,
            last_part_verdict=self.parts.last_verdict,
            part_verdicts=self.parts.verdicts,
            seam_entry=self._seam_entry,
        )
