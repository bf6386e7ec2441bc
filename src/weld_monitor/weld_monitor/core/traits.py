"""All that the supervisor knows of a sense, besides its evidence."""

import math
from dataclasses import dataclass
from enum import Enum, auto


class ArcPerception(Enum):
    NONE = auto()
    HEARS = auto()
    MEASURES = auto()
    SEES = auto()


@dataclass(frozen=True)
class NominalBead:
    """What trims steer the sense's measures of the same names towards."""

    area_mm2: float | None = None
    offset_mm: float | None = None
    standoff_mm: float | None = None


@dataclass(frozen=True)
class NominalWall:
    """How a wall grows. `below_mm` is its height under the layer, where the recipe knows that."""

    layer_mm: float | None = None
    first_layer_mm: float | None = None
    tolerance_mm: float = 0.0
    max_waviness_mm: float | None = None
    below_mm: float | None = None


@dataclass(frozen=True)
class Followed:
    """A measure that a recipe can limit along the seam, and the defect of passing those limits."""

    measure: str
    defect: str
    words: str
    unit: str
    # Taught limits leave at least this share or this amount. With neither, none are taught.
    least_share: float = 0.0
    least_amount: float = 0.0
    # Whether trims move it away from its nominal value, rather than towards it.
    follows_trims: bool = False


@dataclass(frozen=True)
class Telltale:
    """A positive measure that a faint defect moves a little, and that is steady in a good weld."""

    measure: str
    words: str
    unit: str
    # Its usual change is taught as at least this, however alike the good welds are.
    least_percent: float
    # 1 if only a rise is a bad sign, and -1 if only a fall.
    side: int = 0
    # Whether it is a level of the arc, which a harmless dip or a change of stick-out moves too.
    is_arc_level: bool = False
    # Whether it grows with the amount of metal in the bead.
    is_bead_size: bool = False


@dataclass(frozen=True)
class Traits:
    # How far behind the torch it looks.
    lag_mm: float = 0.0
    # How much of the seam's end it may miss, when the torch does not run out that far.
    max_unseen_mm: float = 0.0
    # How far back in time one of its samples reaches.
    window_s: float = 0.0
    # The least time for which it must be sure of a defect, because its errors come in runs.
    hold_s: float = 0.0
    arc: ArcPerception = ArcPerception.NONE
    # It judges a finished part once, when asked, and does not follow the arc.
    per_part: bool = False
    nominal_bead: NominalBead | None = None
    followed: tuple[Followed, ...] = ()
    # How far ahead of the torch it looks, at the joint that is still to be welded.
    lead_mm: float = 0.0
    telltales: tuple[Telltale, ...] = ()
    # An `anomaly_score` above this is more than any good ignition or crater shows.
    gross_score: float = math.inf
    # It sees the weld only afterwards, in a scan pass. Its evidence then has the measure SCANNED.
    scans: bool = False
    # How much of either end of a bead is not yet, or no longer, at its full size.
    ramp_mm: float = 0.0
    wall: NominalWall | None = None

    @property
    def can_judge_tacks(self) -> bool:
        """A tack is over before a microphone's first window, and may never pass a profiler."""
        return not self.lag_mm and self.arc in (ArcPerception.SEES, ArcPerception.MEASURES)


def standby_name(sense: str) -> str:
    """A sense that speaks once a part reports under this name that its camera is alive."""
    return f"{sense}_camera"
