"""What the readers of the three bag formats have in common."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, Protocol

from weld_monitor.messages.stored import Definition

Warn = Callable[[str], None]
# A message's position, topic and log time. Positions grow in the order of writing.
Arrival = tuple[int, str, int]
PAST_ALL_POSITIONS = 2**128
# The most that one chunk or message may unpack to.
MAX_UNPACKED_BYTES = 2**30


class Message(NamedTuple):
    topic: str
    type_name: str
    time_ns: int
    data: bytes | memoryview


class Storage(Protocol):
    """One file of a bag. Damage is a warning, and costs only what cannot be read."""

    topics: dict[str, str]
    definitions: dict[str, Definition]  # by type

    def arrivals(self) -> Iterator[Arrival]:
        """Every message, in the order of writing."""

    def messages(self, topics: Collection[str], positions: range) -> Iterator[Message]:
        """In the order of their log times."""
