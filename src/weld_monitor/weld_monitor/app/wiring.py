"""Every node, and what it is made of. Live runs and replay both build from this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.app.stage_runner import Station
from weld_monitor.core import topics
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.topics import EVIDENCE, VIEWS, Topic, imported, sensor_topics
from weld_monitor.samples import Frame, Profile, Sound


@dataclass(frozen=True)
class Setting:
    """What a run gives its nodes besides the recipe."""

    book: RecipeBook
    shadow: bool = False
    live: bool = False
    opens_devices: bool = False
    latch_path: Path | None = None
    records_folder: Path | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class NodeSpec:
    purpose: str
    build: Callable[[Bus, Setting], Component]
    sections: tuple[str, ...] = ()  # of the recipe, which become ROS parameters
    parameters: Mapping[str, tuple[Any, str]] = field(default_factory=dict)  # default, meaning


def _station(
    stage: str,
    senses: tuple[str, ...],
    takes: Topic | type,
    gives: tuple[Topic, ...],
    source: tuple[str, str] | None = None,
    runner: str = "app.stage_runner.Station",
) -> Callable[[Bus, Setting], Station]:
    """`source` names the recipe section that may give a device, and the function that reads it."""

    def build(bus: Bus, setting: Setting) -> Station:
        base = setting.book.base
        topic = takes if isinstance(takes, Topic) else sensor_topics(base)[takes]
        station: Station = imported(runner)(
            bus,
            setting.book,
            stage,
            lambda recipe: any(getattr(recipe, sense).enabled for sense in senses),
            topic,
            gives,
        )
        if source and setting.opens_devices and station.outputs and getattr(base, source[0]).source:
            station.sources[topic] = partial(imported(source[1]), getattr(base, source[0]))
        return station

    return build


def _supervisor(bus: Bus, setting: Setting) -> Component:
    from weld_monitor.supervisor.component import SupervisorComponent

    return SupervisorComponent(bus, setting.book, setting.shadow, setting.latch_path)


def _component(path: str) -> Callable[[Bus, Setting], Component]:
    return lambda bus, setting: imported(path)(bus, setting)


SHARED_PARAMETERS = {
    "recipe": ("", "A recipe file, or a shipped recipe's name."),
    "shadow": (False, "Decide and record, but never stop or trim."),
    "rehearsal": (False, "Leave the real cell's devices, records and latched stop alone."),
}
NODES = {
    "camera": NodeSpec(
        "Takes frames from a topic, a device or files, and tone-maps them to 8 bits.",
        _station(
            "sensors.camera.stage.Camera",
            ("vision", "ring"),
            Frame,
            (topics.IMAGE,),
            source=("camera", "sensors.camera.sources.live_frames"),
        ),
        ("camera",),
    ),
    "roi_splitter": NodeSpec(
        "Cuts each frame into the recipe's regions.",
        _station(
            "senses.vision.splitter.RoiSplitter", ("vision",), topics.IMAGE, (topics.REGIONS,)
        ),
    ),
    "defect_classifier": NodeSpec(
        "Classifies the regions, and scores how unlike good welds they are.",
        _station(
            "senses.vision.classifier.DefectClassifier",
            ("vision",),
            topics.REGIONS,
            (EVIDENCE["vision"], topics.DEFECTS, VIEWS["vision"]),
        ),
        ("vision", "inference"),
    ),
    "bead_geometry": NodeSpec(
        "Measures and grades each laser profile.",
        _station(
            "senses.bead.sense.BeadSense",
            ("bead",),
            Profile,
            (EVIDENCE["bead"], topics.BEAD, VIEWS["bead"]),
        ),
        ("bead",),
    ),
    "arc_audio": NodeSpec(
        "Finds the arc and its defects in sound from a topic, a microphone or a file.",
        _station(
            "senses.sound.sense.SoundSense",
            ("sound",),
            Sound,
            (EVIDENCE["sound"], topics.ARC_SOUND, VIEWS["sound"]),
            source=("sound", "sensors.microphone.sources.live_sound"),
        ),
        ("sound",),
    ),
    "arc_electrical": NodeSpec(
        "Checks the cell's current, voltage, wire feed and heat input.",
        _station(
            "senses.electrical.sense.ElectricalSense",
            ("electrical",),
            topics.CELL_STATE,
            (EVIDENCE["electrical"],),
        ),
        ("electrical",),
    ),
    "ring_inspector": NodeSpec(
        "Inspects a round seam in the newest frame, when triggered.",
        _station(
            "senses.ring.sense.RingInspector",
            ("ring",),
            topics.IMAGE,
            (EVIDENCE["ring"], topics.RING, VIEWS["ring"]),
            runner="app.triggered_runner.RingStation",
        ),
        ("ring",),
    ),
    "supervisor": NodeSpec(
        "Fuses the evidence into the command.",
        _supervisor,
        ("procedure", "cell", "supervisor", "trims"),
    ),
    "recorder": NodeSpec(
        "Keeps a record of each weld and, if the recipe asks, a bag.",
        _component("records.component.RecorderComponent"),
        ("records",),
    ),
    "visualizer": NodeSpec(
        "Draws for RViz, while something subscribes.",
        _component("display.component.Visualizer"),
    ),
    "cell_gateway": NodeSpec(
        "Serves the command over Modbus TCP, and takes the cell's state from it.",
        _component("links.modbus.gateway.Gateway"),
        ("gateway",),
    ),
    "sim_cell": NodeSpec(
        "A simulated cell that obeys the command.",
        _component("sim.component.SimCell"),
        parameters={
            "scenarios": ("good", "The welds to make in turn, separated by commas."),
            "seed": (1000, "The seed of the first weld."),
            "seconds": (8.0, "The length of each weld in s."),
            "full_size": (False, "Whether to publish the reference load."),
        },
    ),
    "bag_player": NodeSpec(
        "Plays a bag's sensors in real time, once the senses are listening.",
        _component("app.replay.player.BagPlayer"),
        parameters={"bag": ("", "The bag to play.")},
    ),
}
