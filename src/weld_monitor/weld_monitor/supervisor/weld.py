"""One weld in progress: its phase, its place along the seam, and what is wrong with it now."""

import math
from collections.abc import Sequence

from weld_monitor.core.decisions import Finding, Phase
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState
from weld_monitor.supervisor.fusion import Fusion
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.ledger import Ledger
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.sensors import ArcView
from weld_monitor.supervisor.trimmer import Trimmer

SENSOR_FAULT = "sensor_fault"
_LEAST_SHARE_OF_SEAM = 0.95
_CRATER_MM = 5.0
_SLOWEST = 3  # times slower than the procedure's travel speed


class Weld:
    def __init__(
        self, number: int, plan: Plan, cell: CellState, now_s: float, shadow: bool
    ) -> None:
        self._plan, self._settings, self._shadow = plan, plan.supervisor, shadow
        self._started_s = self._last_s = self._signalled_s = self._perceived_s = now_s
        self._identity = (cell.part, cell.seam)
        self._lit_s: float | None = None
        self._seam_ended_s = math.inf
        self._arc_missing = False
        self._main_from_mm: float | None = None
        self._fusion = Fusion(plan)
        self.trimmer = Trimmer(plan)
        self.ledger = Ledger(number, cell, shadow, plan.supervisor.min_coverage)
        self.phase = Phase.IGNITION
        self.position_mm = 0.0
        self.present: list[Finding] = []

    @property
    def duration_s(self) -> float:
        return self._signalled_s - self._started_s

    def _seen_mm(self, sense: str) -> float:
        return self.position_mm - self._plan.senses[sense].traits.lag_mm

    def can_judge(self, sense: str) -> bool:
        """Whether the sense is looking at a part of the seam that the main phase welded."""
        start, burning = self._main_from_mm, self.phase == Phase.MAIN and not self._arc_missing
        return burning and start is not None and self._seen_mm(sense) >= start

    def weigh(self, evidence: Evidence, health: SensorHealth) -> None:
        judged = evidence.status == Status.OK
        self.ledger.count(evidence.sense, judged, bool(evidence.defects))
        if judged:
            at_mm = self._seen_mm(evidence.sense)
            self._fusion.add(
                evidence.sense,
                evidence.defects,
                health.period_s,
                health.waited_s,
                at_mm,
                evidence.reasons,
            )
            self.trimmer.observe(evidence.sense, evidence.measures, health.period_s)

    def inspect(self, evidence: Evidence) -> None:
        """Judges the whole weld on one picture, so that there is nothing to accumulate."""
        judged = evidence.status == Status.OK
        self.ledger.count(evidence.sense, judged, bool(evidence.defects))
        if not judged:
            self.ledger.doubt = evidence.detail or "the picture could not be judged"
            return
        senses, reaction = (evidence.sense,), self._settings.reaction
        found = [
            self.finding(name, f"{evidence.sense} sees {name} (p={p:.2f})", senses, reaction(name))
            for name, p in sorted(evidence.defects.items(), key=lambda item: -item[1])
            if p >= 0.5
        ]
        self.ledger.note(found, self.position_mm)

    def abort(self, cause: str, reason: str) -> None:
        """Stops the weld for a reason that says nothing about its quality."""
        if self.ledger.stop is None:
            self.ledger.note([self.finding(cause, reason, (), "stop", True)], self.position_mm)

    def is_over(self, now_s: float, cell: CellState, signal: Arc) -> bool:
        if signal != Arc.ON:
            return now_s - self._signalled_s > self._settings.crater_s
        return self._signalled_s < self._last_s and (cell.part, cell.seam) != self._identity

    def advance(
        self,
        now_s: float,
        cell: CellState,
        arc: ArcView,
        sensors: Sequence[SensorHealth],
        held: bool,
    ) -> None:
        """`held` says that the cell has been told not to weld."""
        dt_s, self._last_s = now_s - self._last_s, now_s
        speed = abs(cell.travel_speed_mm_s)
        if arc.signal == Arc.ON:
            self._signalled_s = now_s
            self.position_mm += dt_s * (speed if speed >= 0 else self._programmed_speed())
        self.phase = self._phase(now_s, arc, speed)
        if self.phase == Phase.MAIN and self._main_from_mm is None:
            self._main_from_mm = self.position_mm

        self.present = self._defects(now_s)
        if self.phase != Phase.CRATER:
            self.present += self._missing_arc(now_s, arc, speed)
            self.present += self._sensor_faults(now_s, sensors)
        if not arc.missing or self.phase == Phase.CRATER:
            self._perceived_s = now_s
        self.ledger.note(self.present, self.position_mm)

        faulty = held or self.ledger.stop or any(f.sensor_fault for f in self.present)
        active = self.phase == Phase.MAIN and not (faulty or self._shadow)
        adjusted = (f.cause for f in self.present if f.reaction == "adjust")
        self.trimmer.advance(dt_s, self.position_mm, cell, adjusted, active)

    def check_length(self) -> None:
        wanted_mm = self._plan.procedure.seam_length_mm
        if wanted_mm and self.position_mm < _LEAST_SHARE_OF_SEAM * wanted_mm:
            self.ledger.doubt = f"the weld ended at {self.position_mm:.0f} of {wanted_mm:g} mm"

    def _programmed_speed(self) -> float:
        trim = self.trimmer.trims.travel_speed_percent
        return self._plan.procedure.travel_speed_mm_s * (1 + trim / 100)

    def _phase(self, now_s: float, arc: ArcView, speed: float) -> Phase:
        if arc.signal != Arc.ON or self._is_filling_crater(now_s, speed):
            return Phase.CRATER
        if self._lit_s is None and not arc.missing:
            self._lit_s = now_s
        if self._lit_s is None or now_s - self._lit_s < self._settings.ignition_s:
            return Phase.IGNITION
        return Phase.MAIN

    def _is_filling_crater(self, now_s: float, speed: float) -> bool:
        wanted_mm = self._plan.procedure.seam_length_mm
        if not wanted_mm or self.position_mm < wanted_mm:
            return False
        self._seam_ended_s = min(self._seam_ended_s, now_s)
        moved_on = speed >= 0 and self.position_mm > wanted_mm / _LEAST_SHARE_OF_SEAM + _CRATER_MM
        if moved_on or now_s - self._seam_ended_s > self._settings.crater_fill_s:
            self.ledger.doubt = f"the arc burned on past the recipe's {wanted_mm:g} mm"
            return False
        return True

    def finding(
        self,
        cause: str,
        detail: str,
        senses: tuple[str, ...],
        reaction: str,
        sensor_fault: bool = False,
    ) -> Finding:
        """A finding at the torch, now."""
        at_mm, time_s = self.position_mm, self._last_s - self._started_s
        return Finding(cause, sensor_fault, senses, reaction, at_mm, at_mm, time_s, detail)

    def _defects(self, now_s: float) -> list[Finding]:
        time_s, reaction = now_s - self._started_s, self._settings.reaction
        return [
            Finding(
                a.defect,
                False,
                a.senses,
                reaction(a.defect),
                a.start_mm,
                a.end_mm,
                time_s,
                a.detail,
            )
            for a in self._fusion.alarms()
        ]

    def _missing_arc(self, now_s: float, arc: ArcView, speed: float) -> list[Finding]:
        """A cell's signal may outlast the arc a little, but not while seam goes by unwelded."""
        out_s, lit = now_s - self._perceived_s, self._lit_s is not None
        left_a_gap = self.phase == Phase.MAIN and (speed > 0 or not arc.missing)
        limit_s = self._settings.arc_gap_s if left_a_gap else self._settings.no_arc_s
        was_missing, self._arc_missing = self._arc_missing, arc.missing
        if not was_missing or out_s <= limit_s:
            return []
        detail = "the cell signals an arc that the senses do not find"
        return [self.finding("arc_lost" if lit else "no_ignition", detail, (), "stop")]

    def _sensor_faults(self, now_s: float, sensors: Sequence[SensorHealth]) -> list[Finding]:
        # A recording may begin with the arc, before a sense has had time for its first result.
        overdue_s = now_s - self._started_s - self._settings.ignition_s
        return [
            self.finding(SENSOR_FAULT, fault, (s.name,), "stop" if s.required else "record", True)
            for s in sensors
            if (fault := s.fault(now_s) or self._never_arrives(s.name, now_s))
            and (s.ever_heard or overdue_s > s.timeout_s)
        ]

    def _never_arrives(self, sense: str, now_s: float) -> str:
        watched = self._plan.senses.get(sense)
        if (
            not (watched and watched.traits.lag_mm)
            or self._lit_s is None
            or self._main_from_mm is None
        ):
            return ""
        lag_s = watched.traits.lag_mm / self._plan.procedure.travel_speed_mm_s
        due_s = self._lit_s + self._settings.ignition_s + _SLOWEST * lag_s
        if self._seen_mm(sense) < self._main_from_mm and now_s > due_s + watched.settings.doubt_s:
            return "by the cell's travel speed, the bead never reaches the laser"
        return ""
