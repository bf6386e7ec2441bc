"""All of a cell's sensors: which are at fault, and what they say about the arc."""

from weld_monitor.core.traits import ArcPerception, standby_name
from weld_monitor.samples import Arc
from weld_monitor.supervisor.arc import ArcView, view_arc
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.plan import Plan

CELL = "cell"


class Sensors:
    """`cell` outlives a change of job; the senses start afresh with each job."""

    def __init__(self, plan: Plan, cell: SensorHealth) -> None:
        self.senses: dict[str, SensorHealth] = {}
        self._perception: dict[str, ArcPerception] = {}
        for name, sense in plan.senses.items():
            keys, heard_as = sense.settings, standby_name(name) if sense.traits.per_part else name
            self.senses[heard_as] = SensorHealth(
                heard_as, keys.required, keys.timeout_s, keys.doubt_s
            )
            if not sense.traits.per_part:
                self._perception[name] = sense.traits.arc
        # Only the cell can then tell that there is a weld to scan.
        self._only_scans = bool(plan.scanners) and not plan.senses
        self.cell, self._needs_cell = cell, plan.cell.required or self._only_scans
        # Those that follow a weld as it is made.
        self.arc_senses = [self.senses[name] for name in self._perception]
        self._without_cell = list(self.senses.values())
        self._with_cell = [*self._without_cell, cell]

    def follow(self, plan: Plan) -> None:
        """Takes the plan of another seam of the same job."""
        for name, sense in plan.senses.items():
            keys, heard_as = sense.settings, standby_name(name) if sense.traits.per_part else name
            self.senses[heard_as].set_limits(keys.required, keys.timeout_s, keys.doubt_s)

    def watched(self) -> list[SensorHealth]:
        """A cell that has once spoken is relied on from then on."""
        return self._with_cell if self._needs_cell or self.cell.ever_heard else self._without_cell

    def faults(self, now_s: float) -> str:
        """What is wrong with the required sensors, or nothing."""
        if faults := [f for s in self.watched() if s.required and (f := s.fault(now_s))]:
            return ", ".join(faults)
        if self._only_scans:
            return ""
        for sensor in self._without_cell:
            if not (fault := sensor.fault(now_s)):
                return ""
            faults.append(fault)
        return f"no sense is working: {', '.join(faults) or 'the recipe enables none'}"

    def cell_alone_denies(self, arc: ArcView) -> bool:
        """Whether a camera sees an arc, and only the cell's signal and readings say otherwise."""
        if not arc.is_disputed:
            return False
        deniers = (name for name, vote in arc.votes.items() if vote == Arc.OFF)
        return all(self._perception[name] == ArcPerception.MEASURES for name in deniers)

    def are_starting(self) -> bool:
        return any(sensor.required and not sensor.ever_heard for sensor in self.watched())

    def arc(self, now_s: float) -> ArcView:
        news = {each.name: e for each in self.arc_senses if (e := each.newest(now_s))}
        cell = self.cell.newest(now_s)
        signal = cell.arc if cell else Arc.UNKNOWN
        return view_arc(signal, self._needs_cell and not cell, news, self._perception)
