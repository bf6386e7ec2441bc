"""The topics that every cell has. Names are relative, so a namespace moves a whole cell."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from weld_monitor.core.decisions import Acknowledgement, PartSummary, WeldCommand, WeldSummary
from weld_monitor.core.evidence import Evidence, EvidencePicture
from weld_monitor.samples import CellState, Frame, Header


class Flow(Enum):
    FRAMES = "the newest few"
    STREAM = "every message"
    STATE = "every message, and the last one for a late subscriber"
    BACKLOG = "every message, and the last 1024 for a late subscriber"


class Message(dict[str, Any]):
    """A standard ROS message, as nested dicts and lists."""


@dataclass(frozen=True, slots=True)
class AnyMessage:
    """A message of whatever type its topic has, with an attribute of `fields` for each field."""

    fields: Any


@dataclass(frozen=True, slots=True)
class Publishers:
    """Comes among a topic's `AnyMessage`s when it becomes readable, or for a `fault` is not."""

    fault: str
    blank: Any = None  # an empty message of the topic's type


@dataclass(frozen=True)
class Topic:
    name: str
    carries: type
    flow: Flow = Flow.STREAM
    # Published by someone else's driver, whose message type and reliability must be matched.
    foreign: bool = False
    # The standard type of a topic that carries `Message`s.
    ros_type: str = ""
    # Several processes publish it, so each must also listen to the others.
    shared: bool = False
    # Its publisher keeps the last messages for those who subscribe with `Flow.BACKLOG`.
    has_backlog: bool = False


@dataclass(frozen=True, slots=True)
class Playback:
    """Sent before a recording is played, and again once it has `ended`."""

    header: Header
    holds_whole_weld: bool
    ended: bool = False


CELL_STATE = Topic("weld/cell_state", CellState, foreign=True)
# The cell's state with the recipe's signals worked in.
MERGED_STATE = Topic("weld/signals/cell_state", CellState)
COMMAND = Topic("weld/command", WeldCommand, Flow.STATE)
SUMMARY = Topic("weld/summary", WeldSummary, has_backlog=True)
PART = Topic("weld/part", PartSummary, has_backlog=True)
# The same again, for a recorder that starts late. Unlike SUMMARY, it may skip one.
LATEST_SUMMARY = Topic("weld/latest_summary", WeldSummary, Flow.STATE)
ACKNOWLEDGEMENTS = Topic("weld/acknowledgements", Acknowledgement)
PLAYBACK = Topic("weld/playback", Playback, Flow.STATE)
SEAM_VIEW = Topic("weld/view/seam", Message, ros_type="visualization_msgs/msg/MarkerArray")
PATH_VIEW = Topic("weld/view/path", Message, ros_type="visualization_msgs/msg/MarkerArray")
TRANSFORMS = Topic("/tf_static", Message, Flow.STATE, ros_type="tf2_msgs/msg/TFMessage")
VIEW_PERIOD_S = 0.2

ACKNOWLEDGE_SERVICE = "weld/acknowledge"
ACKNOWLEDGE_AS_SERVICE = "weld/acknowledge_as"
INSPECT_SERVICE = "weld/inspect_ring"


def evidence_topic(sense: str) -> Topic:
    return Topic(f"weld/evidence/{sense}", Evidence)


def signal_topic(name: str) -> Topic:
    return Topic(name, AnyMessage, foreign=True)


def view_topic(sense: str) -> Topic:
    return Topic(f"weld/view/{sense}", Frame, Flow.FRAMES)


def picture_topic(sense: str) -> Topic:
    return Topic(f"weld/picture/{sense}", EvidencePicture)
