"""A topic of any installed type, whose type and quality of service are taken from its publisher."""

from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.serialization import deserialize_message

from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import AnyMessage, Publishers
from weld_monitor.ros.inlets import TopicInlet
from weld_monitor.ros.wire import all_latched, all_reliable, message_class, qos, subscribe_raw

# Stands in the queue for a change among the publishers, so that it keeps its place in the order.
_PUBLISHERS_CHANGED = b""


class SignalInlet(TopicInlet):
    """Gives an `AnyMessage` for each message, and `Publishers` when they come or go."""

    _offer: tuple[str, bool, bool] | None = None
    _fault: str | None = None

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
            self.queue.append(_PUBLISHERS_CHANGED)

    def _match(self, offers: list[Any]) -> None:
        offer = (offers[0].topic_type, all_reliable(offers), all_latched(offers))
        if offer == self._offer:
            return
        type_name, reliable, latched = offer
        profile = qos(self.topic, publishing=False, reliable=reliable)
        if latched:
            profile.durability = DurabilityPolicy.TRANSIENT_LOCAL
        message_class(type_name)  # an unknown type must leave the old subscription as it is
        if self.subscription:
            self._node.destroy_subscription(self.subscription)
        self._offer, self.type_name = offer, type_name
        self.subscription = subscribe_raw(self._node, type_name, self._ros_name, profile)

    def decode(self, data: bytes, type_name: str = "") -> Any:
        if data == _PUBLISHERS_CHANGED:
            if self._fault:
                return Publishers(self._fault)
            return Publishers("", self.subscription.msg_type())
        try:
            return AnyMessage(deserialize_message(data, self.subscription.msg_type))
        except Exception as error:
            self._drop(self.topic, error, 1)
            return None
