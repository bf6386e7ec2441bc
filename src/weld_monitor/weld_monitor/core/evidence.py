"""What every sense tells the supervisor, in one shape."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from weld_monitor.samples import Arc, Header

GOOD = "good"
UNKNOWN = "unknown"
# Not like the good welds, with no name for it. It corroborates any defect that another sense names.
ANOMALY = "anomaly"
# A slight departure from the good welds. It warns, where an anomaly stops.
UNUSUAL = "unusual"
# The measure that says how far into a scan pass a sample was taken.
SCANNED = "scanned_mm"
# The section that is missing under the plates, where a profile shows no bead. Bare plate has 0.
HOLLOW = "hollow_mm2"
# The share of a sample's regions or lines that could not be judged, where the rest shows a defect.
UNJUDGED = "unjudged_share"


class Status(IntEnum):
    UNKNOWN = 0  # the sensor works, but this sample cannot be judged
    OK = 1  # the sample was judged; `defects` says how
    BLINDED = 2  # dark, saturated, fogged or clipped: normal between welds, a fault during one
    BROKEN = 3  # frozen, dead or NaN: a fault at any time
    SET_POINT = 4  # it gives what was set, not what it measured: it judges nothing, and is no fault


@dataclass(frozen=True, slots=True)
class Evidence:
    """One sample's verdict. The supervisor accumulates it, so senses do not debounce.

    `defects` maps each defect that the sense looked for to the probability that this sample
    shows it. `measures` holds values with their unit in the name, and omits what was not measured.
    `reasons` words the likely defects for people, as in "current 171 A, below its limit of 196 A".
    """

    header: Header
    sense: str  # the name of its section; the stage's runner sets this
    status: Status
    detail: str = ""
    defects: Mapping[str, float] = field(default_factory=dict)
    measures: Mapping[str, float] = field(default_factory=dict)
    arc: Arc = Arc.UNKNOWN
    job: int = 0  # whose recipe judged it; the stage's runner sets this
    reasons: Mapping[str, str] = field(default_factory=dict)
    seam_entry: int = 0  # which of that recipe's seams; the stage's runner sets this

    def sane(self) -> "Evidence":
        """A fault in its place if a probability is impossible; else it, less any NaN measure."""
        for probability in self.defects.values():
            if not 0.0 <= probability <= 1.0:
                detail = "its result is not a number"
                return Evidence(self.header, self.sense, Status.BROKEN, detail)
        if math.isfinite(sum(self.measures.values())):
            return self
        finite = {name: x for name, x in self.measures.items() if math.isfinite(x)}
        return replace(self, measures=finite)

    def suspicion(self) -> str:
        """The likeliest defect, if it is more likely than not."""
        worst = max(self.defects, key=self.defects.__getitem__, default="")
        return worst if worst and self.defects[worst] >= 0.5 else ""

    def is_judged_whole(self) -> bool:
        return self.status == Status.OK and UNJUDGED not in self.measures

    def shows_bare_plate(self) -> bool:
        return self.status == Status.UNKNOWN and self.measures.get(HOLLOW) == 0


@dataclass(frozen=True, slots=True)
class EvidencePicture:
    """What a sense drew of one sample, for the record. `suspect` says that it shows a defect."""

    header: Header
    sense: str
    caption: str
    suspect: bool
    jpeg: np.ndarray
    clean_jpeg: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))
    heat_jpeg: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))


def exceedance(value: float, limit: float, softness: float) -> float:
    """A measurement as a probability: 0.5 at its upper limit, and 0.95 at `softness` above."""
    return 0.5 + 0.5 * math.tanh(1.5 * (value - limit) / softness)
