"""The recipe: all that is particular to one job, in one typed schema."""

from typing import Literal

from pydantic import Field, NonNegativeInt, model_validator

from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.settings import Resource, Section
from weld_monitor.links.modbus.settings import CellSettings, GatewaySettings
from weld_monitor.records.settings import RecordSettings
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.electrical.settings import ElectricalSettings
from weld_monitor.senses.ring.settings import RingSettings
from weld_monitor.senses.sound.settings import SoundSettings
from weld_monitor.senses.vision.settings import VisionSettings
from weld_monitor.sensors.camera.settings import CameraSettings, RegionTable
from weld_monitor.supervisor.settings import BEAD_DRIFT, SupervisorSettings, TrimSettings


class Recipe(Section):
    format_version: Literal[1] = 1
    """The version of this file format."""
    name: str = ""
    """The name in records and reports."""
    procedure: Procedure = Procedure()
    camera: CameraSettings = CameraSettings()
    regions: RegionTable = {}
    """Named regions of the frame. With none, the whole frame is one region, named `frame`."""
    vision: VisionSettings = VisionSettings()
    bead: BeadSettings = BeadSettings()
    sound: SoundSettings = SoundSettings()
    electrical: ElectricalSettings = ElectricalSettings()
    ring: RingSettings = RingSettings()
    inference: InferenceSettings = InferenceSettings()
    records: RecordSettings = RecordSettings()
    cell: CellSettings = CellSettings()
    supervisor: SupervisorSettings = SupervisorSettings()
    trims: TrimSettings = TrimSettings()
    gateway: GatewaySettings = GatewaySettings()
    jobs: dict[NonNegativeInt, Resource] = Field(default={}, max_length=1000)
    """The recipe for each of the cell's job numbers. With none, this recipe serves every job."""

    @model_validator(mode="after")
    def _adjustments_have_remedies(self) -> "Recipe":
        for defect, reaction in self.supervisor.reactions.items():
            if reaction == "adjust" and defect not in (BEAD_DRIFT, *self.trims.remedies):
                raise ValueError(f"'{defect}' is to be adjusted: say how in trims.remedies")
        return self
