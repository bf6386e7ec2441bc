"""The live node that makes the cell's state from the recipe's signals."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.core.topics import CELL_STATE, MERGED_STATE, AnyMessage, Publishers, signal_topic
from weld_monitor.samples import CellState
from weld_monitor.sensors.cell.merger import PERIOD_S, SignalMerger
from weld_monitor.sensors.cell.quantities import SignalName
from weld_monitor.sensors.cell.settings import CellSettings, OpcUaServer, Signal
from weld_monitor.sensors.cell.source import Lost, Present, Source
from weld_monitor.sensors.cell.topic_signals import TopicSignals

# Publishers may take this long to be found before their absence is worth a line in the log.
_QUIET_START_S = 3.0
_log = logging.getLogger(__name__)


def open_sources(settings: CellSettings) -> list[Source]:
    """Those that are no ROS topic."""
    by_address: dict[str, dict[SignalName, Signal]] = {}
    for name, signal in settings.signals.items():
        if signal.opcua:
            by_address.setdefault(signal.opcua, {})[name] = signal
    if not by_address:
        return []
    from weld_monitor.sensors.cell.opcua_source import OpcUaSource

    servers = {server.address: server for server in settings.opcua_servers}
    return [
        OpcUaSource(servers.get(address) or OpcUaServer(address=address), signals)
        for address, signals in by_address.items()
    ]


class CellSignals(Component):
    """It does nothing unless the other nodes take their cell from it."""

    def __init__(self, bus: Bus, settings: CellSettings) -> None:
        super().__init__(bus)
        self._is_in_use = bus.cell_topic == MERGED_STATE
        if not self._is_in_use:
            return
        self.period_s = PERIOD_S
        self._merger, self._signals = SignalMerger(settings), TopicSignals(settings)
        self._sources = open_sources(settings)
        self._due_s, self._first_s = 0.0, float("inf")
        self._logged = ""
        self.inputs[CELL_STATE] = self._on_own_state
        for name in self._signals.topics:
            self.inputs[signal_topic(name)] = partial(self._on_topic, name)
        self.outputs = [MERGED_STATE]

    def _on_own_state(self, own: CellState, now_s: float) -> None:
        self._send(self._merger.completed(own, now_s), now_s)

    def _on_topic(self, topic: str, item: AnyMessage | Publishers, now_s: float) -> None:
        if isinstance(item, AnyMessage):
            self._on_message(topic, item.fields, now_s)
        elif topic not in self._signals.optional:
            self._report(topic, item.fault or self._type_fault(topic, item.blank), now_s)

    def _type_fault(self, topic: str, blank: Any) -> str:
        try:
            self._signals.check_type(topic, blank)
        except InputError as error:
            return str(error)
        return self._signals.missing_link if "position" in self._signals.topics[topic] else ""

    def _on_message(self, topic: str, message: Any, now_s: float) -> None:
        try:
            for heard in self._signals.read(topic, message):
                self._merger.take(heard, now_s)
        except InputError as error:
            # An arc signal that cannot be read must not pass for one that has not changed.
            self._report(topic, str(error), now_s)
            raise
        if self._signals.missing_link:
            self._merger.take(Lost("position", self._signals.missing_link), now_s)

    def _report(self, topic: str, fault: str, now_s: float) -> None:
        for name in self._signals.topics[topic]:
            self._merger.take(Lost(name, fault) if fault else Present(name), now_s)

    def tick(self, now_s: float) -> None:
        if not self._is_in_use or now_s < self._due_s:
            return
        self._due_s = now_s + 0.75 * PERIOD_S
        for source in self._sources:
            for update in source.poll():
                with suppress(InputError):  # the merger reports it as a loss
                    self._merger.take(update, now_s)
        self._send(self._merger.state(self.bus.header(now_s), now_s), now_s)
        self._first_s = min(self._first_s, now_s)
        if self._merger.loss != self._logged and now_s - self._first_s > _QUIET_START_S:
            self._logged = self._merger.loss
            _log.warning("%s", printable(self._logged or "all of the cell's signals are back"))

    def _send(self, cell: CellState | None, now_s: float) -> None:
        if cell is not None:
            self.bus.publish(MERGED_STATE, cell, now_s)

    def describe(self) -> Mapping[str, str]:
        if not self._is_in_use:
            return {"signals": "none are read"}
        return {"error": self._merger.loss} if self._merger.loss else {}

    def close(self, now_s: float) -> None:
        for source in self._sources if self._is_in_use else ():
            source.close()
