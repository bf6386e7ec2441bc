"""What a source of signals tells the merger, whether it is a topic, a bag or a server."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from weld_monitor.sensors.cell.quantities import SignalName


@dataclass(frozen=True, slots=True)
class Heard:
    """A value as the source has it, in the source's unit. A position is one to three numbers."""

    signal: SignalName
    value: Any
    frame: str = ""  # that a position counts from, if the source says


@dataclass(frozen=True, slots=True)
class Present:
    """The source is there, though it may have nothing to say until its value changes."""

    signal: SignalName


@dataclass(frozen=True, slots=True)
class Lost:
    """The source has gone. The cell is silent until it is heard or present again."""

    signal: SignalName
    reason: str


Update = Heard | Present | Lost


class Source(Protocol):
    """A source with a connection of its own."""

    def poll(self) -> Iterable[Update]:
        """All that has happened since the last call, in order. It must not block."""

    def close(self) -> None: ...
