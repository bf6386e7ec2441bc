"""What every sense tells the supervisor, in one shape."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from weld_monitor.samples import Arc, Header

GOOD = "good"
UNKNOWN = "unknown"
# Not like the good welds, with no name for it. It corroborates any defect that another sense names.
ANOMALY = "anomaly"
# The camera's way of saying that no arc burns.
BLACK = "the image is black"


class Status(IntEnum):
    UNKNOWN = 0  # the sensor works, but this sample cannot be judged
    OK = 1  # the sample was judged; `defects` says how
    BLINDED = 2  # dark, saturated, fogged or clipped: normal between welds, a fault during one
    BROKEN = 3  # frozen, dead or NaN: a fault at any time


@dataclass(frozen=True, slots=True)
class Evidence:
    """One sample's verdict. The supervisor accumulates it, so senses do not debounce.

    `defects` maps each defect that the sense looked for to the probability that this sample
    shows it. `measures` holds values with their unit in the name, and omits what was not measured.
    """

    header: Header
    sense: str
    status: Status
    detail: str = ""
    defects: Mapping[str, float] = field(default_factory=dict)
    measures: Mapping[str, float] = field(default_factory=dict)
    arc: Arc = Arc.UNKNOWN
    job: int = 0  # whose recipe judged it; the wiring sets this, not the sense


def exceedance(value: float, limit: float, softness: float) -> float:
    """A measurement as a probability: 0.5 at its upper limit, and 0.95 at `softness` above."""
    return 0.5 + 0.5 * math.tanh(1.5 * (value - limit) / softness)
