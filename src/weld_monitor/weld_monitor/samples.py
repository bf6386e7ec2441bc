"""What the sensors deliver, in the units that the stages work in."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

import numpy as np

_READINGS = ("current_a", "voltage_v", "wire_feed_m_min", "travel_speed_mm_s", "gas_flow_l_min")
_LARGEST_READING = 1e4
# The frame_id of a sample that only repeats a file's last still or row until the next is due.
REPEATED = "repeated"
# The frame_id of a waveform from a log, which has no buffers to get stuck in.
LOGGED = "logged"
# A logger that is set to 1 kHz may fall a little short of it.
WAVEFORM_RATES_HZ = (900, 2_000_000)


class Arc(IntEnum):
    UNKNOWN = 0
    OFF = 1
    ON = 2


@dataclass(frozen=True, slots=True)
class Header:
    """The sensor's own stamp. It is passed on, but never trusted: clocks may be zero or off."""

    stamp_ns: int = 0
    frame_id: str = ""


@dataclass(frozen=True, slots=True)
class Frame:
    """Grey (H, W) or BGR (H, W, 3) pixels, maybe read-only; uint8 once past the camera stage."""

    header: Header
    pixels: np.ndarray


@dataclass(frozen=True, slots=True)
class Region:
    """A named crop, with its top left corner in the pixels of the frame that it came from."""

    name: str
    x: int
    y: int
    pixels: np.ndarray


@dataclass(frozen=True, slots=True)
class Regions:
    header: Header
    frame_width: int
    frame_height: int
    regions: tuple[Region, ...]


@dataclass(frozen=True, slots=True)
class Profile:
    """A laser line as float64 in mm, in the sensor's order and z direction. All points finite.

    If a cloud holds many lines, `rows` has the first point of each, and its place along the seam.
    """

    header: Header
    x: np.ndarray
    z: np.ndarray
    rows: tuple[tuple[int, float], ...] = ()

    def lines(self) -> "list[Profile]":
        if not self.rows:
            return [self]
        bounds = pairwise([*(start for start, _ in self.rows), len(self.x)])
        return [Profile(self.header, self.x[a:b], self.z[a:b]) for a, b in bounds]


@dataclass(frozen=True, slots=True)
class Sound:
    """A chunk of any length: float32 with full scale at ±1, shaped (samples, channels)."""

    header: Header
    rate_hz: int
    samples: np.ndarray


@dataclass(frozen=True, slots=True)
class Waveform:
    """A chunk of evenly spaced readings. The arrays have the same length, or one is empty."""

    header: Header
    rate_hz: float
    current_a: np.ndarray
    voltage_v: np.ndarray

    @property
    def duration_s(self) -> float:
        return max(len(self.current_a), len(self.voltage_v)) / self.rate_hz


@dataclass(frozen=True, slots=True)
class CellState:
    """What the cell reports. NaN stands for a value that it does not have."""

    header: Header = Header()
    arc: Arc = Arc.UNKNOWN
    job: int = 0
    part: str = ""
    seam: str = ""
    current_a: float = math.nan
    voltage_v: float = math.nan
    wire_feed_m_min: float = math.nan
    travel_speed_mm_s: float = math.nan
    gas_flow_l_min: float = math.nan
    x_mm: float = math.nan
    y_mm: float = math.nan
    z_mm: float = math.nan
    robot_frame: str = ""
    scan: bool = False

    @property
    def has_position(self) -> bool:
        return math.isfinite(self.x_mm + self.y_mm + self.z_mm)

    @property
    def has_gas_flow(self) -> bool:
        return math.isfinite(self.gas_flow_l_min)

    def sane(self) -> "CellState":
        """The same state, with NaN for any reading that no welding cell could give."""
        wild = [name for name in _READINGS if abs(getattr(self, name)) > _LARGEST_READING]
        return replace(self, **dict.fromkeys(wild, math.nan)) if wild else self  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Moment:
    """When a sample arrived (steady clock, or bag time), and what the cell last reported."""

    now_s: float
    cell: CellState = CellState()
    # By the supervisor, which also knows an arc that the cell does not signal.
    arc: Arc = Arc.UNKNOWN
    speed_trim_percent: float = 0.0
    # The number of the scan pass that is under way, or 0. A profiler may be silent between two.
    scan: int = 0
    # Nobody listens for a result of each sample, so a stage may pass over those that add nothing.
    may_skip: bool = False
