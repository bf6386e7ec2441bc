"""What the supervisor publishes: the command, and its account of each weld."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from weld_monitor.samples import Header


class Action(IntEnum):
    STOP = 0
    CONTINUE = 1
    ADJUST = 2


class Phase(IntEnum):
    IDLE = 0
    IGNITION = 1
    MAIN = 2
    CRATER = 3
    SCAN = 4


class Verdict(IntEnum):
    NONE = 0
    OK = 1
    NOT_OK = 2
    NOT_DECIDABLE = 3


@dataclass(frozen=True, slots=True)
class Trims:
    """Offsets from the programmed values, not increments. All zero is neutral."""

    travel_speed_percent: float = 0.0
    wire_feed_percent: float = 0.0
    voltage_v: float = 0.0
    torch_offset_mm: float = 0.0
    torch_height_mm: float = 0.0

    def values(self) -> tuple[float, ...]:
        return tuple(getattr(self, name) for name in self.__slots__)


@dataclass(frozen=True, slots=True)
class WeldCommand:
    header: Header = Header()
    heartbeat: int = 0
    action: Action = Action.STOP
    permit: bool = False
    latched: bool = False
    shadow: bool = False
    trims: Trims = Trims()
    cause: str = ""
    reason: str = ""
    phase: Phase = Phase.IDLE
    weld: int = 0
    position_mm: float = 0.0
    verdict: Verdict = Verdict.NONE
    job: int = 0
    frame: Header = Header()
    last_weld: int = 0
    last_verdict: Verdict = Verdict.NONE
    sender: str = ""
    rehearsal: bool = False
    last_part: str = ""
    last_part_verdict: Verdict = Verdict.NONE
    part_verdicts: int = 0
    seam_entry: int = 0


@dataclass(frozen=True, slots=True)
class Finding:
    """A stretch of seam with a defect, or one that a sense could not judge."""

    cause: str
    sensor_fault: bool
    senses: tuple[str, ...]
    reaction: str
    start_mm: float
    end_mm: float
    time_s: float
    detail: str
    start_xyz_mm: tuple[float, ...] = ()
    end_xyz_mm: tuple[float, ...] = ()

    @property
    def rejects_part(self) -> bool:
        return not self.sensor_fault and self.reaction != "record"


@dataclass(frozen=True, slots=True)
class SeamStretch:
    """A piece of a weld's map: what the torch did there, and which senses judged it in time."""

    start_mm: float
    end_mm: float
    start_s: float
    end_s: float
    zone: str  # unwelded, ignition, main or crater
    judged_by: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ScanPass:
    """What one sense saw of a weld in the scan after it. The seam starts `start_mm` into it."""

    sense: str
    direction: str  # forward, backward or unknown
    bead_mm: float
    start_mm: float
    means: Mapping[str, float]

    def place_mm(self, scanned_mm: float) -> float:
        """Along the seam. An unknown direction counts as forward."""
        place_mm = scanned_mm - self.start_mm
        return -place_mm if self.direction == "backward" else place_mm


@dataclass(frozen=True, slots=True)
class Acknowledgement:
    header: Header
    source: str
    accepted: bool
    detail: str
    weld: int
    by: str = ""


@dataclass(frozen=True, slots=True)
class WeldSummary:
    """Sent when a weld starts, when its findings change, and once `finished`.

    Times count from the weld's start. The result is `not_decidable` until it is known.
    """

    header: Header
    weld: int
    job: int
    part: str
    seam: str
    shadow: bool
    finished: bool
    result: str  # ok, not_ok or not_decidable
    reason: str
    duration_s: float
    length_mm: float
    stop_s: float = math.nan
    stop_mm: float = math.nan
    findings: tuple[Finding, ...] = ()
    degraded: tuple[str, ...] = ()
    seam_map: tuple[SeamStretch, ...] = ()
    unseen_mm: Mapping[str, float] = field(default_factory=dict)
    sender: str = ""
    repairs: int = 0
    length_assumed: bool = False
    robot_frame: str = ""
    scans: tuple[ScanPass, ...] = ()
    measures: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class PartWeld:
    """One weld of a part. `repairs` is the number of the weld that it reworks, or 0."""

    weld: int
    seam: str
    result: str
    reason: str
    repairs: int


@dataclass(frozen=True, slots=True)
class PartSummary:
    """Sent after each weld of a part, and when the cell leaves a part that lacks a seam."""

    header: Header
    part: str
    job: int
    shadow: bool
    finished: bool
    result: str  # ok, not_ok or not_decidable
    reason: str
    welds: tuple[PartWeld, ...]
    missing: tuple[str, ...]
    repeated: tuple[str, ...]
    sender: str = ""
