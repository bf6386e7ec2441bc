"""What is expected of a sensor's stream, and what came of listening to it for a while."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class ExpectedSensor:
    name: str
    topic: str
    sample_type: type
    timeout_s: float
    required: bool


@dataclass
class Heard:
    """Times are in seconds by the wall clock. `reliable` has an entry for each publisher."""

    source: str
    reliable: list[bool] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)
    stamps: list[float] = field(default_factory=list)
    largest_bytes: int = 0
    end: float = 0.0
    fault: str = ""
    first_sample: Any = None


@dataclass
class Overheard:
    """A topic of any type: an empty message of that type, and the first of those that came."""

    fault: str = ""
    blank: Any = None
    messages: list[Any] = field(default_factory=list)
    count: int = 0
