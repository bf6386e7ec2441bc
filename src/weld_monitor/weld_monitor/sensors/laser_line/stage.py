"""The laser line stage: any frame in, a profile out."""

from pathlib import Path

from weld_monitor.samples import Frame, Moment, Profile
from weld_monitor.sensors.camera.settings import CameraSettings
from weld_monitor.sensors.camera.stage import Camera
from weld_monitor.sensors.laser_line.rig import Triangulator, load_rig


class LaserLine:
    def __init__(self, settings: CameraSettings, calibration: str | Path) -> None:
        self._camera = Camera(settings)
        self._triangulator = Triangulator(load_rig(calibration))

    def process(self, frame: Frame, moment: Moment) -> list[Profile]:
        return [self._triangulator.profile(each) for each in self._camera.process(frame, moment)]

    def describe(self) -> dict[str, str]:
        return self._camera.describe()
