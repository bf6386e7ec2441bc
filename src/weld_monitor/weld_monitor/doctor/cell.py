"""Checks of a cell's sensors, whether they come by topic or the monitor reads them itself."""

import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from weld_monitor.app.recipe import Recipe
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import sensor_topics
from weld_monitor.doctor.diagnosis import Diagnosis
from weld_monitor.doctor.sensors import Heard, Sensor, check_sensor
from weld_monitor.samples import CellState, Frame, Profile, Sound

if TYPE_CHECKING:
    from weld_monitor.ros.probe import Probe

_DISCOVERY_S = 1.5


def sensors_of(recipe: Recipe) -> list[Sensor]:
    topics = sensor_topics(recipe)
    sections = (
        ("camera", Frame, recipe.vision if recipe.vision.enabled else recipe.ring),
        ("profiler", Profile, recipe.bead),
        ("microphone", Sound, recipe.sound),
    )
    sensors = [
        Sensor(name, topics[kind].name, kind, section.timeout_s, section.required)
        for name, kind, section in sections
        if section.enabled
    ]
    required = recipe.cell.required or (recipe.electrical.enabled and recipe.electrical.required)
    return [
        *sensors,
        Sensor("cell", topics[CellState].name, CellState, recipe.cell.timeout_s, required),
    ]


def _samples(
    sensor: Sensor, recipe: Recipe, stop: threading.Event, heard: Heard
) -> Iterator[object]:
    if sensor.kind is Frame:
        from weld_monitor.sensors.camera.sources import live_frames

        return live_frames(recipe.camera, stop, lambda fault: setattr(heard, "fault", fault))
    from weld_monitor.sensors.microphone import sources

    if sources.is_microphone(recipe.sound.source):
        return sources.record(recipe.sound.source, recipe.sound.channel, stop)
    return sources.live_sound(recipe.sound, stop)


def read_device(sensor: Sensor, recipe: Recipe, seconds: float) -> Heard:
    # Not the source's own text, which may hold a camera's password.
    heard, stop = Heard("the recipe's source"), threading.Event()
    timer = threading.Timer(seconds, stop.set)
    timer.start()
    try:
        for _ in _samples(sensor, recipe, stop, heard):
            heard.end = time.time()
            heard.arrivals.append(heard.end)
    except InputError as error:
        heard.fault = str(error)
    finally:
        timer.cancel()
    return heard


def check_cell(recipe: Recipe, probe: "Probe | None", seconds: float) -> Iterator[Diagnosis]:
    """Without a probe, which needs ROS, only the devices are checked."""
    sources = {Frame: recipe.camera.source, Sound: recipe.sound.source}
    sensors = sensors_of(recipe)
    devices = [sensor for sensor in sensors if sources.get(sensor.kind)]
    running = False
    if probe:
        running = probe.heartbeat_moves(_DISCOVERY_S)
        yield Diagnosis("monitor", "ok", "running" if running else "not running")
        by_topic = [sensor for sensor in sensors if sensor not in devices]
        for sensor, heard in zip(by_topic, probe.listen(by_topic, seconds), strict=True):
            yield from check_sensor(sensor, heard)
    for sensor in devices:
        if running:
            remedy = "read its state on /diagnostics, or stop the monitor to check it here"
            yield Diagnosis(sensor.name, "warning", "not checked: the monitor holds it", remedy)
        else:
            yield from check_sensor(sensor, read_device(sensor, recipe, seconds))
