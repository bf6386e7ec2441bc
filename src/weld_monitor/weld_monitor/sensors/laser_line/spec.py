"""The kind `laser_line`."""

from typing import Literal

from pydantic import Field

from weld_monitor.core.settings import Resource
from weld_monitor.core.specs import Context, SensorSpec, Stage, StageSpec
from weld_monitor.core.topics import Topic
from weld_monitor.samples import Profile
from weld_monitor.sensors.camera.settings import CameraSettings
from weld_monitor.sensors.camera.spec import CAMERA

PROFILE = Topic("weld/laser_profile", Profile)


class LaserLineSettings(CameraSettings):
    """A camera that watches a line laser, and so serves a `bead` section as its profiler."""

    kind: Literal["laser_line"] = "laser_line"  # type: ignore[assignment]
    calibration: Resource = Field(min_length=1)
    """A file from `weld laser calibrate`."""


def _stage(settings: LaserLineSettings, _: Context) -> Stage:
    from weld_monitor.sensors.laser_line.stage import LaserLine

    return LaserLine(settings, settings.calibration)


LASER_LINE: SensorSpec[LaserLineSettings] = SensorSpec(
    LaserLineSettings,
    CAMERA.sensor,
    StageSpec(
        "laser_line", "Turns the laser's line in each frame into a profile.", _stage, (PROFILE,)
    ),
)
