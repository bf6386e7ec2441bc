"""Each node's rates, drops and latency on /diagnostics."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from weld_monitor.core.bus import Component, Tally
from weld_monitor.messages.codec import encode_fields
from weld_monitor.samples import Header

_OK, _WARN, _ERROR = 0, 1, 2


class Diagnostics:
    def __init__(self, node: Node, components: Mapping[str, Component]) -> None:
        self._components = components
        self._namespace = node.get_namespace().rstrip("/")
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._before: dict[tuple[str, str], Tally] = {}
        self._before_s = 0.0

    def publish(self, header: Header, now_s: float) -> None:
        elapsed_s, self._before_s = now_s - self._before_s, now_s
        statuses = [self._status(name, c, elapsed_s) for name, c in self._components.items()]
        if self._publisher.get_subscription_count():
            fields = {"header": header, "status": statuses}
            data = encode_fields("diagnostic_msgs/msg/DiagnosticArray", fields)
            self._publisher.publish(bytes(data))

    def _status(self, name: str, component: Component, elapsed_s: float) -> dict[str, Any]:
        facts = dict(component.describe())
        error, warning = facts.pop("error", ""), facts.pop("warning", "")
        # An output has a tally only once something has been dropped from it.
        failed = (topic for topic in component.outputs if topic.name in component.tallies)
        for topic in dict.fromkeys((*component.inputs, *failed)):
            tally = component.tallies[topic.name]
            before = self._before.get((name, topic.name), Tally())
            handled = tally.handled - before.handled
            facts[f"{topic.name} rate_hz"] = f"{handled / elapsed_s:.1f}"
            facts[f"{topic.name} handled"] = str(tally.handled)
            facts[f"{topic.name} dropped"] = str(tally.dropped)
            if handled:
                mean_ms = 1000 * (tally.busy_s - before.busy_s) / handled
                facts[f"{topic.name} latency_ms"] = f"{mean_ms:.3f}"
                facts[f"{topic.name} longest_ms"] = f"{1000 * tally.longest_s:.3f}"
            if tally.dropped > before.dropped:
                warning = warning or f"dropping from {topic.name}: {tally.last_error}"
            tally.longest_s = 0.0
            self._before[name, topic.name] = replace(tally)
        return {
            "level": _ERROR if error else _WARN if warning else _OK,
            "name": f"{self._namespace}/{name}",
            "message": error or warning or "ok",
            "hardware_id": f"weld_monitor{self._namespace}",
            "values": [{"key": key, "value": str(value)} for key, value in facts.items()],
        }
