"""All that the supervisor needs of one job's recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from weld_monitor.core.along import Along
from weld_monitor.core.evidence import ANOMALY, Evidence, exceedance
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.seams import DueWeld
from weld_monitor.core.settings import SenseSection
from weld_monitor.core.traits import Traits
from weld_monitor.samples import Arc
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.supervisor.settings import SupervisorSettings, TrimSettings

_GROSS_SOFTNESS = 0.1


@dataclass(frozen=True)
class WatchedSense:
    settings: SenseSection
    traits: Traits


@dataclass(frozen=True)
class Plan:
    """The enabled senses by name: `scanners` see a weld afterwards, and `senses` are the rest."""

    name: str
    procedure: Procedure
    supervisor: SupervisorSettings
    trims: TrimSettings
    cell: CellSettings
    senses: Mapping[str, WatchedSense]
    due: tuple[DueWeld, ...] = ()  # the welds of a part
    along: Along = field(default_factory=dict)
    scanners: Mapping[str, WatchedSense] = field(default_factory=dict)

    @property
    def scan_vouches(self) -> bool:
        """Whether no weld is ok without a scan that could have found a fault."""
        return any(s.settings.required and s.settings.can_vouch for s in self.scanners.values())

    def hold_s(self, sense: str, defect: str) -> float:
        """How long the sense must be sure of the defect."""
        least_s = self.supervisor.sense_holds_s.get(sense, self.senses[sense].traits.hold_s)
        return max(self.supervisor.defect_hold_s(defect), least_s)

    def gross_defects(self, evidence: Evidence) -> dict[str, float]:
        """What of a sample counts in ignition and crater, which are unlike the main phase."""
        listed = self.supervisor.gross_defects
        gross = {name: p for name, p in evidence.defects.items() if name in listed}
        limit = self.senses[evidence.sense].traits.gross_score
        score = evidence.measures.get("anomaly_score", 0.0)
        # Before and after the arc, a lit cell is unlike any weld.
        if evidence.arc == Arc.ON and ANOMALY not in listed:
            gross[ANOMALY] = exceedance(score / limit, 1.0, _GROSS_SOFTNESS)
        return gross
