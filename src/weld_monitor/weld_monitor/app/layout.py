"""How a cell's sensors and senses are connected, as its recipes' named sections say."""

from dataclasses import dataclass, replace
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.registry import KINDS
from weld_monitor.core.errors import InputError
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.settings import NamedSection
from weld_monitor.core.specs import SenseSpec, Sensor, SensorSpec, StageSpec
from weld_monitor.core.topics import Topic
from weld_monitor.sensors.cell.sensor import CELL


def node_name(section: str, kind: str, node: str) -> str:
    return node if section == kind else f"{section}_{node}"


def result_topic(section: str, kind: str, topic: Topic) -> Topic:
    return topic if section == kind else replace(topic, name=f"{topic.name}/{section}")


@dataclass(frozen=True)
class Step:
    """One stage of one section, with its node's name and its topics."""

    section: str
    node: str
    stage: StageSpec[Any]
    takes: Topic
    results: tuple[Topic, ...]
    also_takes: Topic | None = None


@dataclass(frozen=True)
class Sense:
    """`steps` lead from the sensor to the evidence, and begin with the sensor's own, if any."""

    name: str
    spec: SenseSpec[Any]
    sensor: Sensor
    steps: tuple[Step, ...]
    trigger: str  # the service that asks it to judge a part, if it is that kind of sense
    second_sensor: Sensor | None = None

    @property
    def sensors(self) -> tuple[Sensor, ...]:
        return (self.sensor, self.second_sensor) if self.second_sensor else (self.sensor,)

    @property
    def own_steps(self) -> tuple[Step, ...]:
        return self.steps[-len(self.spec.stages) :]


class Layout:
    """`sections` and `senses` hold those of all jobs, enabled or not.

    `sensors` holds the cell, and those that some job's senses use.
    """

    def __init__(self, book: JobTable[Recipe]) -> None:
        self._book = book
        self.cell = book.base.cell
        self.sections = _all_sections(book)
        self.sensor_steps: dict[str, tuple[Sensor, Step]] = {}
        for name, section in self.sections.items():
            if isinstance(spec := KINDS[section.kind], SensorSpec):
                sensor = spec.sensor(name, section)
                self.sensor_steps[name] = sensor, self._step(name, spec.stage, sensor.topic)
        self.senses = {
            name: self._sense(name, spec)
            for name, section in self.sections.items()
            if isinstance(spec := KINDS[section.kind], SenseSpec)
        }
        enabled = {name for recipe in book.in_use() for name in recipe.senses}
        self.senses_in_use = [sense for sense in self.senses.values() if sense.name in enabled]
        first = [sense.sensor for sense in self.senses_in_use]
        second = [sense.second_sensor for sense in self.senses_in_use if sense.second_sensor]
        self.sensors = _distinct([*first, CELL, *second])
        # A cell may well lack these.
        self.second_sensors = {sensor.name for sensor in second}

    @classmethod
    def of(cls, recipe: Recipe) -> "Layout":
        return cls(JobTable(recipe))

    @property
    def every_sensor(self) -> list[Sensor]:
        """Those of disabled senses too, which a cell may record before it judges by them."""
        others = {one.topic.name: one for sense in self.senses.values() for one in sense.sensors}
        used = {sensor.topic.name: sensor for sensor in self.sensors.values()}
        return list((others | used).values())

    def users(self, sensor: Sensor) -> list[Sense]:
        """The enabled senses that take its samples."""
        return [
            sense
            for sense in self.senses_in_use
            if any(one.topic == sensor.topic for one in sense.sensors)
        ]

    def _step(self, section: str, stage: StageSpec[Any], takes: Topic) -> Step:
        kind = self.sections[section].kind
        results = tuple(result_topic(section, kind, topic) for topic in stage.results)
        return Step(section, node_name(section, kind, stage.node), stage, takes, results)

    def _sense(self, name: str, spec: SenseSpec[Any]) -> Sense:
        sensor, steps = spec.input(name, self.sections[name]), []
        if isinstance(sensor, str):
            sensor, step = self._shared_sensor(name, spec, sensor)
            steps.append(step)
        for stage in spec.stages:
            steps.append(self._step(name, stage, steps[-1].results[0] if steps else sensor.topic))
        trigger = spec.trigger
        if trigger and name != self.sections[name].kind:
            trigger = f"{trigger}/{name}"
        second = spec.second_input(name, self.sections[name]) if spec.second_input else None
        if second:
            steps[-1] = replace(steps[-1], also_takes=second.topic)
        return Sense(name, spec, sensor, tuple(steps), trigger, second)

    def _shared_sensor(self, sense: str, spec: SenseSpec[Any], usual: str) -> tuple[Sensor, Step]:
        jobs = (recipe.senses[sense] for recipe in self._book.in_use() if sense in recipe.senses)
        named = {str(spec.input(sense, settings)) for settings in jobs} or {usual}
        if len(named) > 1:
            raise InputError(
                f"the jobs give {sense} the sensors {' and '.join(sorted(named))}: "
                "give each sensor a sense with a name of its own"
            )
        (name,) = named
        if name not in self.sensor_steps:
            raise InputError(
                f"{sense} takes its samples from '{name}', which is no sensor's section: "
                f"add one with its kind, or use {', '.join(self.sensor_steps)}"
            )
        if (kind := self.sections[name].kind) != spec.sensor_kind:
            raise InputError(
                f"{sense} takes its samples from '{name}', which is a {kind}: "
                f"name a section of the kind {spec.sensor_kind}"
            )
        return self.sensor_steps[name]


def _all_sections(book: JobTable[Recipe]) -> dict[str, NamedSection]:
    sections: dict[str, NamedSection] = {}
    for recipe in (book.base, *book.by_job.values()):
        for name, section in recipe.sections.items():
            known = sections.setdefault(name, section)
            if known.kind != section.kind:
                raise InputError(
                    f"'{name}' is a {known.kind} in one recipe and a {section.kind} in "
                    f"{recipe.name}: rename one"
                )
    return sections


def _distinct(sensors: list[Sensor]) -> dict[str, Sensor]:
    """Senses that name the same topic share its sensor."""
    by_topic: dict[str, Sensor] = {}
    for sensor in sensors:
        known = by_topic.setdefault(sensor.topic.name, sensor)
        has_own_device = sensor.name != known.name and (sensor.device or known.device)
        if known.topic != sensor.topic or has_own_device:
            raise InputError(
                f"{known.name} and {sensor.name} both have the topic '{sensor.topic.name}': "
                "give each its own"
            )
    return {sensor.name: sensor for sensor in by_topic.values()}
