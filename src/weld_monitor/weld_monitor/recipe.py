"""The recipe: all that is particular to one job, in one typed schema."""

from typing import Literal

from weld_monitor.bead.settings import BeadSettings
from weld_monitor.electrical.settings import ElectricalSettings
from weld_monitor.inference.settings import InferenceSettings
from weld_monitor.procedure import Procedure
from weld_monitor.records.settings import RecordSettings
from weld_monitor.ring.settings import RingSettings
from weld_monitor.settings import Section
from weld_monitor.sound.settings import SoundSettings
from weld_monitor.vision.camera_settings import CameraSettings, RegionTable
from weld_monitor.vision.settings import VisionSettings


class Recipe(Section):
    format_version: Literal[1] = 1
    """The version of this file format."""
    name: str = ""
    """The name in records and reports."""
    procedure: Procedure = Procedure()
    camera: CameraSettings = CameraSettings()
    regions: RegionTable = {}
    vision: VisionSettings = VisionSettings()
    bead: BeadSettings = BeadSettings()
    sound: SoundSettings = SoundSettings()
    electrical: ElectricalSettings = ElectricalSettings()
    ring: RingSettings = RingSettings()
    inference: InferenceSettings = InferenceSettings()
    records: RecordSettings = RecordSettings()
