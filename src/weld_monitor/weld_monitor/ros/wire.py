"""What both ends of a topic must agree on."""

import importlib
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import Flow, Topic

DEPTHS = {Flow.FRAMES: 8, Flow.STREAM: 256, Flow.STATE: 64, Flow.BACKLOG: 1024}


def qos(topic: Topic, publishing: bool, reliable: bool = True) -> QoSProfile:
    is_state = topic.flow == Flow.STATE
    flow = Flow.BACKLOG if publishing and topic.has_backlog else topic.flow
    is_kept = flow in (Flow.STATE, Flow.BACKLOG)
    return QoSProfile(
        # A late subscriber must get the current command, and no older one.
        depth=1 if is_state and publishing else DEPTHS[flow],
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if is_kept else DurabilityPolicy.VOLATILE,
    )


def message_class(type_name: str) -> Any:
    package, _, name = type_name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name)
    except (ImportError, AttributeError):
        raise InputError(f"{type_name} is not installed: build and source {package}") from None


class NotForExecutor(CallbackGroup):
    """Hides an entity from the executor, whose cost for each message is several times ours."""

    def can_execute(self, entity: Any) -> bool:
        return False

    def beginning_execution(self, entity: Any) -> bool:
        return False

    def ending_execution(self, entity: Any) -> None:
        pass
