"""The topic on which audio_common says what the bytes of its sound mean."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from weld_monitor.messages import audio, codec
from weld_monitor.ros.wire import all_latched, all_reliable, subscribe_raw, take_raw

_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_ANY_OFFER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class AudioInfoInlet:
    """It is repeated only every 5 s, so the latched one is asked for wherever there is one."""

    def __init__(self, node: Node, audio_topic: str) -> None:
        self._node = node
        self._name = node.resolve_topic_name(codec.info_topic(audio_topic))
        self._profile: QoSProfile | None = None
        self._subscription: Any = None
        self.is_offered = False
        self.match_publishers()

    def match_publishers(self) -> None:
        offers = self._node.get_publishers_info_by_topic(self._name)
        self.is_offered = bool(offers)
        profile = _LATCHED if all_latched(offers) and all_reliable(offers) else _ANY_OFFER
        if profile is not self._profile:
            self.close()
            self._profile = profile
            self._subscription = subscribe_raw(self._node, audio.AUDIO_INFO, self._name, profile)

    def take(self) -> bytes | None:
        """The newest message, if one has come since the last call."""
        return next((data for data, _ in take_raw(self._subscription, most=1)), None)

    def close(self) -> None:
        if self._subscription:
            self._node.destroy_subscription(self._subscription)
