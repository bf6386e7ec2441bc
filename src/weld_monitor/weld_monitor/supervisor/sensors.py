"""All of a cell's sensors: which are at fault, and what they say about the arc."""

from dataclasses import dataclass

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.evidence import ANOMALY, BLACK, Evidence, Status
from weld_monitor.core.settings import SenseSection
from weld_monitor.samples import Arc
from weld_monitor.supervisor.health import SensorHealth

ARC_SENSES = ("vision", "bead", "sound", "electrical")
RING = "ring"
# The ring sense speaks once a part, so its camera reports that it is alive under this name.
RING_CAMERA = "ring_camera"
CELL = "cell"


@dataclass(frozen=True, slots=True)
class ArcView:
    signal: Arc  # whether the cell is welding
    missing: bool = False  # whether the senses find no arc, whatever the cell says
    from_cell: bool = False


class Sensors:
    """`cell` outlives a change of job; the senses start afresh with each recipe."""

    def __init__(self, recipe: Recipe, cell: SensorHealth) -> None:
        sections: dict[str, SenseSection] = {name: getattr(recipe, name) for name in ARC_SENSES}
        self.senses = {
            name: SensorHealth(name, section.required, section.timeout_s, section.doubt_s)
            for name, section in (sections | {RING_CAMERA: recipe.ring}).items()
            if section.enabled
        }
        self.required = [n for n, s in self.senses.items() if s.required and n in ARC_SENSES]
        self._cell, self._needs_cell = cell, recipe.cell.required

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
        news = {name: e for name, s in self.senses.items() if (e := s.newest(now_s))}
        views = {name: _perceives(evidence) for name, evidence in news.items()}
        votes = list(views.values())
        # One sense may be deaf or slow, but a camera that sees light is not outvoted.
        missing = (
            votes.count(Arc.OFF) > votes.count(Arc.ON) and views.get("vision", Arc.OFF) == Arc.OFF
        )
        cell = self._cell.newest(now_s)
        if cell and cell.arc:
            return ArcView(cell.arc, missing, from_cell=True)
        if self._needs_cell and not cell:
            return ArcView(Arc.UNKNOWN, missing)
        if any(votes) or "sound" in self.senses:
            return ArcView(max(votes, default=Arc.UNKNOWN))
        # With nothing that knows an arc, a lit picture or a bead has to pass for a weld.
        if "vision" in news or "bead" not in news:
            return ArcView(Arc.ON if "vision" in news else Arc.UNKNOWN)
        return ArcView(Arc.ON if news["bead"].status == Status.OK else Arc.OFF)


def _perceives(evidence: Evidence) -> Arc:
    if evidence.arc or evidence.sense != "vision":
        return evidence.arc
    if evidence.status == Status.OK and evidence.defects.get(ANOMALY, 0.0) < 0.5:
        return Arc.ON
    return Arc.OFF if evidence.detail == BLACK else Arc.UNKNOWN
