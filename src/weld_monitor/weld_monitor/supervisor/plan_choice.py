"""Chooses the plan by the cell's job and seam."""

from weld_monitor.core.evidence import Evidence
from weld_monitor.core.jobs import JobTable
from weld_monitor.samples import CellState
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.parts import Parts
from weld_monitor.supervisor.plan import Plan
from weld_monitor.supervisor.sensors import Sensors


class PlanChoice:
    """`is_listed` says whether the recipe's `seams` have the seam that the cell names."""

    def __init__(self, plans: JobTable[Plan], cell_health: SensorHealth) -> None:
        self._plans, self._cell_health = plans, cell_health
        self.is_listed = False
        self._take_job(0)

    def _take_job(self, job: int) -> None:
        self.job, self.seam_entry = job, 0
        self.plan = self._plans.of(job)
        self.due = self.plan.due
        self.sensors = Sensors(self.plan, self._cell_health)
        self._chosen_for: object = None

    def follow_job(self, cell: CellState) -> None:
        if (job := self._plans.key(cell.job)) != self.job:
            self._take_job(job)

    def follow_seam(self, cell: CellState, parts: Parts, is_welding: bool) -> bool:
        """Says whether the plan has changed."""
        situation = cell.job, cell.part, cell.seam, parts.revision, is_welding
        if situation == self._chosen_for:
            return False
        self._chosen_for = situation
        due = parts.assign(self.due, cell).due
        self.is_listed = due is not None
        if due:
            self.seam_entry = due.entry
        elif is_welding:
            self.seam_entry = 0
        elif self.due:
            # Between welds any seam will do, and a taught one knows how the idle cell looks.
            self.seam_entry = self.seam_entry or self.due[0].entry
        before, self.plan = self.plan, self._plans.of(self.job, self.seam_entry)
        self.sensors.follow(self.plan)
        return self.plan is not before

    def is_current(self, evidence: Evidence) -> bool:
        """Just after a change of seam, a sense may still be judging by the limits of the last."""
        entry = evidence.seam_entry
        return entry == self.seam_entry or self._plans.of(self.job, entry) is self.plan

    @property
    def lacks_limits(self) -> bool:
        """Whether the recipe has limits for other seams, but none for this one."""
        return not self.is_listed and bool(self._plans.seams_of(self.job))
