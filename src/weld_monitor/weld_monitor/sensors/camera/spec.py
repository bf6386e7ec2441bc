"""The kind `camera`."""

from collections.abc import Iterator
from functools import partial
from threading import Event

from weld_monitor.core.specs import Context, Report, Sensor, SensorSpec, Stage, StageSpec
from weld_monitor.core.topics import Flow, Topic
from weld_monitor.samples import Frame
from weld_monitor.sensors.camera.settings import CameraSettings

IMAGE = Topic("weld/image", Frame, Flow.FRAMES)


def _read(settings: CameraSettings, stop: Event, report: Report) -> Iterator[Frame]:
    from weld_monitor.sensors.camera.sources import live_frames

    return live_frames(settings, stop, report)


def _sensor(name: str, settings: CameraSettings) -> Sensor:
    topic = Topic(settings.topic, Frame, Flow.FRAMES, foreign=True)
    return Sensor(name, topic, partial(_read, settings) if settings.source else None)


def _stage(settings: CameraSettings, _: Context) -> Stage:
    from weld_monitor.sensors.camera.stage import Camera

    return Camera(settings)


CAMERA = SensorSpec(
    CameraSettings,
    _sensor,
    StageSpec(
        "camera",
        "Takes frames from a topic, a device or files, and tone-maps them to 8 bits.",
        _stage,
        (IMAGE,),
    ),
)
