"""What the sound sense publishes besides its evidence."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from weld_monitor.core.evidence import UNKNOWN
from weld_monitor.samples import Header
from weld_monitor.senses.sound.spectrum import MEL_BANDS


@dataclass(frozen=True, slots=True)
class ArcSound:
    """One window. Its header is stamped with the window's end."""

    header: Header
    end_s: float
    arc_on: bool
    label: str = UNKNOWN
    probabilities: Mapping[str, float] = field(default_factory=dict)
    anomaly_score: float = math.nan
    level_db: float = math.nan
    f0_hz: float = math.nan
    hnr_db: float = math.nan
    short_circuit_hz: float = math.nan
    regularity: float = math.nan
    mel_db: np.ndarray = field(default_factory=lambda: np.full(MEL_BANDS, np.nan, np.float32))
