"""Makes an override of the recipe that one process was given hold in all of a cell's processes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.errors import InputError
from weld_monitor.core.topics import Flow, Topic
from weld_monitor.samples import Header


@dataclass(frozen=True, slots=True)
class Overrides:
    header: Header
    sender: str
    values_json: str


OVERRIDES = Topic("weld/overrides", Overrides, Flow.STATE, shared=True)


class OverrideExchange:
    """Outlives the nodes of its process, which start afresh when the overrides change."""

    def __init__(self, sender: str) -> None:
        self._sender = sender
        self._by_sender: dict[str, dict[str, Any]] = {}
        self._in_use: dict[str, Any] = {}
        self._has_changed = False
        self.heard: set[str] = set()  # since the nodes last started

    def merge(self, own: Mapping[str, Any]) -> dict[str, Any]:
        """The overrides to run with: this process's own, and all that it has heard."""
        # As the others will read them, so that equal values compare as equal.
        self._by_sender[self._sender] = json.loads(json.dumps(own, default=str))
        self._in_use, self._has_changed = self._merged(), False
        self.heard = set()
        return self._in_use

    def has_changed(self) -> bool:
        return self._has_changed

    def _merged(self) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for sender, values in self._by_sender.items():
            for key, value in values.items():
                if merged.setdefault(key, value) != value:
                    raise InputError(
                        f"{sender} was given {key} as {value}, and another process as "
                        f"{merged[key]}: give one value"
                    )
        return merged

    def hear(self, overrides: Overrides, now_s: float) -> None:
        if overrides.sender == self._sender:
            return
        self.heard.add(overrides.sender)
        self._by_sender[overrides.sender] = dict(json.loads(overrides.values_json))
        try:
            self._has_changed = self._merged() != self._in_use
        except InputError:
            self._has_changed = True  # starting afresh reports the conflict, and ends the process

    def listener(self, bus: Bus) -> Component:
        """For a process that follows the others' overrides, and must never change theirs."""
        listener = Component(bus)
        listener.inputs[OVERRIDES] = self.hear
        return listener

    def component(self, bus: Bus) -> Component:
        return _Announcer(bus, self, self._sender, json.dumps(self._by_sender[self._sender]))


class _Announcer(Component):
    def __init__(self, bus: Bus, exchange: OverrideExchange, sender: str, values_json: str) -> None:
        super().__init__(bus)
        self.inputs[OVERRIDES] = exchange.hear
        self.outputs = [OVERRIDES]
        self._unsent: Overrides | None = Overrides(Header(), sender, values_json)

    def tick(self, now_s: float) -> None:
        if unsent := self._unsent:
            self._unsent = None
            self.bus.publish(OVERRIDES, unsent, now_s)
