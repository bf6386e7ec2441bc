"""Publishing and subscribing as raw bytes, with what both ends of a topic must agree on."""

import importlib
from collections.abc import Iterable, Iterator
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import Flow, Topic

DEPTHS = {Flow.FRAMES: 8, Flow.STREAM: 512, Flow.STATE: 64, Flow.BACKLOG: 1024}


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


def subscribe_raw(node: Node, type_name: str, name: str, profile: QoSProfile) -> Any:
    """A subscription with no callback. Its messages wait for `take_raw`."""
    return node.create_subscription(
        message_class(type_name),
        name,
        lambda _: None,
        profile,
        callback_group=NotForExecutor(),
        raw=True,
    )


def take_raw(subscription: Any, most: int) -> Iterator[tuple[bytes, dict[str, Any]]]:
    """The messages that are waiting, each with what DDS knows about it."""
    for _ in range(most):
        taken = subscription.handle.take_message(subscription.msg_type, True)
        if taken is None:
            return
        yield taken


def all_reliable(offers: Iterable[Any]) -> bool:
    """A reliable subscriber hears nothing from a publisher that is not."""
    return all(offer.qos_profile.reliability == ReliabilityPolicy.RELIABLE for offer in offers)


def all_latched(offers: Iterable[Any]) -> bool:
    """Whether each publisher keeps its last message for those who subscribe later."""
    return all(offer.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
