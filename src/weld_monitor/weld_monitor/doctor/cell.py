"""Checks of a cell's sensors, whether they come by topic or the monitor reads them itself."""

import threading
import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from weld_monitor.app.layout import Layout
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.errors import InputError
from weld_monitor.core.reception import ExpectedSensor, Heard
from weld_monitor.core.specs import Device, Sensor
from weld_monitor.doctor.diagnosis import Diagnosis
from weld_monitor.doctor.profiler import check_profile
from weld_monitor.doctor.sensors import check_sensor
from weld_monitor.doctor.signals import SignalProbe, check_signals, suggest_signals
from weld_monitor.samples import Profile
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.sensors.cell.sensor import CELL

_DISCOVERY_S = 1.5


class Probe(SignalProbe, Protocol):
    """Listens to the cell's topics."""

    def heartbeat_moves(self, seconds: float) -> bool: ...

    def listen(self, sensors: Sequence[ExpectedSensor], seconds: float) -> list[Heard]: ...


def _expected(book: RecipeBook, layout: Layout, sensor: Sensor) -> ExpectedSensor:
    """As strict as the strictest of those who rely on it."""
    users = {sense.name for sense in layout.users(sensor)}
    senses = [
        each for recipe in book.in_use() for name, each in recipe.senses.items() if name in users
    ]
    required = any(sense.required for sense in senses)
    if sensor is CELL:
        timeout_s, required = book.base.cell.timeout_s, required or book.base.cell.required
    else:
        timeout_s = min(sense.timeout_s for sense in senses)
    return ExpectedSensor(sensor.name, sensor.topic.name, sensor.topic.carries, timeout_s, required)


def _is_needed(book: RecipeBook, layout: Layout, sensor: str) -> bool:
    if sensor == CELL.name and layout.cell.live_signals:
        return False
    return sensor not in layout.second_sensors or any(
        sense.spec.needs_second_input(recipe.senses[sense.name])
        for sense in layout.users(layout.sensors[sensor])
        for recipe in book.in_use()
        if sense.name in recipe.senses
    )


def read_device(device: Device, seconds: float) -> Heard:
    # Not the source's own text, which may hold a camera's password.
    heard, stop = Heard("the recipe's source"), threading.Event()
    timer = threading.Timer(seconds, stop.set)
    timer.start()

    def on_fault(fault: str) -> None:
        heard.fault = fault

    try:
        for _ in device(stop, on_fault):
            heard.end = time.time()
            heard.arrivals.append(heard.end)
    except InputError as error:
        heard.fault = str(error)
    finally:
        timer.cancel()
    return heard


def _check_topics(
    book: RecipeBook, layout: Layout, sensors: list[ExpectedSensor], probe: Probe, seconds: float
) -> Iterator[Diagnosis]:
    for sensor, heard in zip(sensors, probe.listen(sensors, seconds), strict=True):
        if heard.arrivals or heard.fault or _is_needed(book, layout, sensor.name):
            yield from check_sensor(sensor, heard)
        if isinstance(heard.first_sample, Profile):
            for sense in layout.users(layout.sensors[sensor.name]):
                if isinstance(settings := layout.sections[sense.name], BeadSettings):
                    yield check_profile(sense.name, settings, heard.first_sample)
        if sensor.name == CELL.name and not (heard.reliable or layout.cell.live_signals):
            yield from suggest_signals(probe)
    if layout.cell.live_signals:
        yield from check_signals(layout.cell, probe, seconds)


def check_cell(book: RecipeBook, probe: Probe | None, seconds: float) -> Iterator[Diagnosis]:
    """Without a probe, which needs ROS, only the devices are checked."""
    layout = Layout(book)
    devices = {_expected(book, layout, each): each.device for each in layout.sensors.values()}
    running = False
    if probe:
        running = probe.heartbeat_moves(_DISCOVERY_S)
        yield Diagnosis("monitor", "ok", "running" if running else "not running")
        by_topic = [sensor for sensor, device in devices.items() if device is None]
        yield from _check_topics(book, layout, by_topic, probe, seconds)
    for sensor, device in devices.items():
        if device and running:
            remedy = "read its state on /diagnostics, or stop the monitor to check it here"
            yield Diagnosis(sensor.name, "warning", "not checked: the monitor holds it", remedy)
        elif device:
            yield from check_sensor(sensor, read_device(device, seconds))
