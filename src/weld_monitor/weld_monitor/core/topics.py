"""Every topic. Names are relative, so a namespace moves a whole cell."""

import importlib
from dataclasses import dataclass
from enum import Enum
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.samples import CellState, Frame, Profile, Sound


class Flow(Enum):
    FRAMES = "the newest few"
    STREAM = "every message"
    STATE = "every message, and the last one for a late subscriber"


class Message(dict[str, Any]):
    """A standard ROS message, as nested dicts and lists."""


def imported(path: str) -> Any:
    """What "module.Name" names in this package. A process imports only the senses that it runs."""
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"weld_monitor.{module}"), name)


@dataclass(frozen=True)
class Topic:
    name: str
    carries: str
    flow: Flow = Flow.STREAM
    # Published by someone else's driver, whose message type and reliability must be matched.
    foreign: bool = False
    # The standard type of a topic that carries `Message`s.
    ros_type: str = ""

    @property
    def kind(self) -> type:
        kind: type = imported(self.carries)
        return kind


CELL_STATE = Topic("weld/cell_state", "samples.CellState", foreign=True)
IMAGE = Topic("weld/image", "samples.Frame", Flow.FRAMES)
REGIONS = Topic("weld/regions", "samples.Regions", Flow.FRAMES)
DEFECTS = Topic("weld/defects", "senses.vision.classifier.DefectClassification")
BEAD = Topic("weld/bead", "senses.bead.sense.BeadGeometry")
ARC_SOUND = Topic("weld/arc_sound", "senses.sound.sense.ArcSound")
RING = Topic("weld/ring", "senses.ring.sense.RingInspection")
EVIDENCE = {
    sense: Topic(f"weld/evidence/{sense}", "core.evidence.Evidence")
    for sense in ("vision", "bead", "sound", "electrical", "ring")
}
COMMAND = Topic("weld/command", "core.decisions.WeldCommand", Flow.STATE)
SUMMARY = Topic("weld/summary", "core.decisions.WeldSummary")
ACKNOWLEDGEMENTS = Topic("weld/acknowledgements", "core.decisions.Acknowledgement")
VIEWS = {
    sense: Topic(f"weld/view/{sense}", "samples.Frame", Flow.FRAMES)
    for sense in ("vision", "bead", "sound", "ring")
}
SEAM_VIEW = Topic(
    "weld/view/seam", "core.topics.Message", ros_type="visualization_msgs/msg/MarkerArray"
)
TRANSFORMS = Topic(
    "/tf_static", "core.topics.Message", Flow.STATE, ros_type="tf2_msgs/msg/TFMessage"
)
VIEW_PERIOD_S = 0.2

ACKNOWLEDGE_SERVICE = "weld/acknowledge"
INSPECT_SERVICE = "weld/inspect_ring"


def sensor_topics(recipe: Recipe) -> dict[type, Topic]:
    """The topics that the cell provides, by the class of their samples."""
    return {
        Frame: Topic(recipe.camera.topic, "samples.Frame", Flow.FRAMES, foreign=True),
        Profile: Topic(recipe.bead.topic, "samples.Profile", foreign=True),
        Sound: Topic(recipe.sound.topic, "samples.Sound", foreign=True),
        CellState: CELL_STATE,
    }
