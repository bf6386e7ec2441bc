"""A topic of any installed type, whose type and quality of service are taken from its publisher."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import AnyMessage, Publishers, Topic
from weld_monitor.ros.inlets import Drop, TopicInlet
from weld_monitor.ros.wire import NotForExecutor, message_class, qos

# Stands in the queue for a change among the publishers, so that it keeps its place in the order.
_NEWS = b""


class SignalInlet(TopicInlet):
    """Gives an `AnyMessage` for each message, and `Publishers` when they come or go."""

    def __init__(self, node: Node, topic: Topic, ros_name: str, drop: Drop) -> None:
        super().__init__(node, topic, ros_name, drop)
        self._offer: tuple[str, bool, bool] | None = None
        self._fault: str | None = None

    def match_publishers(self) -> None:
        name = self._node.resolve_topic_name(self._ros_name)
        offers = self._node.get_publishers_info_by_topic(name)
        fault = "" if offers else f"nothing publishes {name}"
        try:
            if offers:
                self._match(offers)
        except InputError as error:
            fault = str(error)
        if fault != self._fault:
            self._fault = fault
            self.queue.append(_NEWS)

    def _match(self, offers: list[Any]) -> None:
        profiles = [offer.qos_profile for offer in offers]
        reliable = all(each.reliability == ReliabilityPolicy.RELIABLE for each in profiles)
        latched = all(each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in profiles)
        offer = (offers[0].topic_type, reliable, latched)
        if offer == self._offer:
            return
        kind, profile = message_class(offer[0]), qos(self.topic, False, reliable)
        if latched:
            profile.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if self.subscription:
            self._node.destroy_subscription(self.subscription)
        self._offer, self.type_name = offer, offer[0]
        self.subscription = self._node.create_subscription(
            kind,
            self._ros_name,
            lambda _: None,  # `fill` takes the messages
            profile,
            callback_group=NotForExecutor(),
            raw=True,
        )

    def decode(self, data: bytes, type_name: str = "") -> Any:
        if data == _NEWS:
            if self._fault:
                return Publishers(self._fault)
            return Publishers("", self.subscription.msg_type())
        try:
            return AnyMessage(deserialize_message(data, self.subscription.msg_type))
        except Exception as error:
            self._drop(self.topic, error, 1)
            return None
