"""All of a cell's sensors: which are at fault, and what they say about the arc."""

from dataclasses import dataclass

from weld_monitor.core.evidence import Status
from weld_monitor.core.traits import ArcPerception, standby_name
from weld_monitor.samples import Arc
from weld_monitor.supervisor.health import SensorHealth
from weld_monitor.supervisor.plan import Plan

CELL = "cell"


@dataclass(frozen=True, slots=True)
class ArcView:
    signal: Arc  # whether the cell is welding
    missing: bool = False  # whether the senses find no arc, whatever the cell says
    from_cell: bool = False


class Sensors:
    """`cell` outlives a change of job; the senses start afresh with each recipe."""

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
        self.required = [name for name in self._perception if self.senses[name].required]
        self._cell, self._needs_cell = cell, plan.cell.required

    def watched(self) -> list[SensorHealth]:
        """A cell that has once spoken is relied on from then on."""
        return [*self.senses.values(), *[self._cell] * (self._needs_cell or self._cell.ever_heard)]

    def faults(self, now_s: float) -> str:
        """What is wrong with the required sensors, or nothing."""
        if faults := ", ".join(f for s in self.watched() if s.required and (f := s.fault(now_s))):
            return faults
        return "no sense is working" if all(s.fault(now_s) for s in self.senses.values()) else ""

    def are_starting(self) -> bool:
        return any(sensor.required and not sensor.ever_heard for sensor in self.watched())

    def arc(self, now_s: float) -> ArcView:
        news = {name: e for name in self._perception if (e := self.senses[name].newest(now_s))}
        votes = [evidence.arc for evidence in news.values()]
        seen = [e.arc for name, e in news.items() if self._perception[name] == ArcPerception.SEES]
        # One sense may be deaf or slow, but a camera that sees light is not outvoted.
        missing = votes.count(Arc.OFF) > votes.count(Arc.ON) and set(seen) <= {Arc.OFF}
        cell = self._cell.newest(now_s)
        if cell and cell.arc:
            return ArcView(cell.arc, missing, from_cell=True)
        if self._needs_cell and not cell:
            return ArcView(Arc.UNKNOWN, missing)
        if any(votes) or ArcPerception.HEARS in self._perception.values():
            return ArcView(max(votes, default=Arc.UNKNOWN))
        # With nothing that knows an arc, a lit picture or a bead has to pass for a weld.
        if seen:
            return ArcView(Arc.ON)
        others = [
            e.status for name, e in news.items() if self._perception[name] == ArcPerception.NONE
        ]
        if not others:
            return ArcView(Arc.UNKNOWN)
        return ArcView(Arc.ON if Status.OK in others else Arc.OFF)
