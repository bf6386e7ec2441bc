"""All that the supervisor needs of one job's recipe."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from weld_monitor.core.along import Along
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.seams import DueWeld
from weld_monitor.core.settings import SenseSection
from weld_monitor.core.traits import Traits
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.supervisor.settings import SupervisorSettings, TrimSettings


@dataclass(frozen=True)
class WatchedSense:
    settings: SenseSection
    traits: Traits


@dataclass(frozen=True)
class Plan:
    """`senses` holds those that are enabled, by name."""

    name: str
    procedure: Procedure
    supervisor: SupervisorSettings
    trims: TrimSettings
    cell: CellSettings
    senses: Mapping[str, WatchedSense]
    due: tuple[DueWeld, ...] = ()  # the welds of a part
    along: Along = field(default_factory=dict)

    def hold_s(self, sense: str, defect: str) -> float:
        """How long the sense must be sure of the defect."""
        least_s = self.supervisor.sense_holds_s.get(sense, self.senses[sense].traits.hold_s)
        return max(self.supervisor.defect_hold_s(defect), least_s)
