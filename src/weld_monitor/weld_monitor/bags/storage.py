"""What the readers of the three bag formats have in common."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, Protocol

Warn = Callable[[str], None]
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
    start_ns: int | None

    def messages(self, topics: Collection[str]) -> Iterator[Message]: ...
