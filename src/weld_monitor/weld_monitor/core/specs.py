"""What a kind of sensor, sense or link tells the application about itself.

A spec is imported at every start, so its functions import the heavy parts only when called.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, Generic, Literal, Protocol, TypeVar, runtime_checkable

import numpy as np

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.settings import LinkSection, NamedSection, SenseSection
from weld_monitor.core.teaching import Scout, Teacher
from weld_monitor.core.topics import Topic
from weld_monitor.core.traits import Traits
from weld_monitor.samples import Moment

Settings = TypeVar("Settings", bound=NamedSection)
SenseSettings = TypeVar("SenseSettings", bound=SenseSection)
LinkSettings = TypeVar("LinkSettings", bound=LinkSection)
Report = Callable[[str], object]
# Reads a device or a file until the event is set, and reports its troubles.
Device = Callable[[Event, Report], Iterable[Any]]
# The lowest and highest value of each measure that has either.
Limits = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True)
class Context:
    """What a stage is told of the recipe, besides its own section."""

    procedure: Procedure = Procedure()
    inference: InferenceSettings = InferenceSettings()


class Stage(Protocol):
    def process(self, sample: Any, moment: Moment, /) -> Sequence[Any]:
        """The results of one sample. A bad sample raises InputError."""


@runtime_checkable
class Draws(Protocol):
    def picture(self) -> np.ndarray | None:
        """The newest sample with what was found in it, as BGR pixels."""


@runtime_checkable
class Explains(Protocol):
    def explanation(self) -> tuple[np.ndarray, ...]:
        """The newest sample untouched and then, if it has one, under its heat map."""


@runtime_checkable
class Describes(Protocol):
    def describe(self) -> dict[str, str]:
        """Facts for /diagnostics."""


@dataclass(frozen=True)
class Sensor:
    """One stream of samples. `name` is how users call it, as in `--topic camera=/left`."""

    name: str
    topic: Topic
    device: Device | None = None  # in place of a driver that publishes the topic


@dataclass(frozen=True)
class StageSpec(Generic[Settings]):
    """One node. The next stage takes the first of `results`; a sense's last also gives evidence."""

    node: str
    purpose: str
    build: Callable[[Settings, Context], Stage]
    results: tuple[Topic, ...] = ()


@dataclass(frozen=True)
class SensorSpec(Generic[Settings]):
    """A sensor with a section of its own, which several senses can share."""

    settings: type[Settings]
    sensor: Callable[[str, Settings], Sensor]
    stage: StageSpec[Settings]


@dataclass(frozen=True)
class TraceSpec(Generic[SenseSettings]):
    """Raw data that records keep beside a sense's evidence: one of its results, or its input."""

    key: Literal["profile_mm", "mel_db"]
    period_s: float
    condense: Callable[[SenseSettings, Any], list[Any]]
    result: Topic | None = None


@dataclass(frozen=True)
class SenseSpec(Generic[SenseSettings]):
    settings: type[SenseSettings]
    # From the section's name and settings: its own sensor, or the name of a sensor's section.
    input: Callable[[str, SenseSettings], Sensor | str]
    stages: tuple[StageSpec[SenseSettings], ...]
    # The kind of section that `input` may name.
    sensor_kind: str = "camera"
    traits: Callable[[SenseSettings], Traits] = lambda _: Traits()
    # A sensor whose samples a sense of one stage takes too, if the cell has it; and whether
    # these settings need it. Its teacher gets them as well.
    second_input: Callable[[str, SenseSettings], Sensor] | None = None
    needs_second_input: Callable[[SenseSettings], bool] = lambda _: False
    # Whether its stages read more of a `Moment` than the time. If not, replay may run them apart.
    needs_cell: bool = True
    # The service that asks a `per_part` sense to judge.
    trigger: str = ""
    # A scout sees the sense's input before teaching, and a teacher sees that of its last stage.
    scout: Callable[[SenseSettings, Context], Scout] | None = None
    teacher: Callable[[SenseSettings, Context], Teacher] | None = None
    models: Callable[[SenseSettings], Iterable[str]] = lambda _: ()
    # For plots; the stage does the judging.
    limits: Callable[[SenseSettings, Context], Limits] = lambda *_: {}
    # Where the pictures of a last stage that `Draws` go.
    has_view: bool = False
    pictures_in_records: bool = False
    trace: TraceSpec[SenseSettings] | None = None


@dataclass(frozen=True)
class LinkPlace:
    """The name of a link's section, and its cell's ROS domain and namespace, as in 0/cell_1."""

    section: str
    cell: str


@dataclass(frozen=True)
class LinkSpec(Generic[LinkSettings]):
    settings: type[LinkSettings]
    node: str
    purpose: str
    build: Callable[[Bus, LinkSettings, LinkPlace], Component]


Spec = SensorSpec[Any] | SenseSpec[Any] | LinkSpec[Any]
