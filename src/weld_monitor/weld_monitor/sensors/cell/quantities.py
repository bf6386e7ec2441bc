"""The signals of a cell, their units, and how a source's value becomes one."""

import logging
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, get_args

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.logs import LOG_COLUMNS, POSITION_COLUMNS, arc_of, job_of, scan_of

SignalName = Literal[
    "arc",
    "position",
    "current",
    "voltage",
    "wire_feed",
    "travel_speed",
    "gas_flow",
    "job",
    "part",
    "seam",
    "scan",
]
SIGNAL_NAMES: tuple[SignalName, ...] = get_args(SignalName)
FLAGS: tuple[SignalName, ...] = ("arc", "scan")
# The field of CellState that each fills.
READINGS: dict[SignalName, str] = {
    "current": "current_a",
    "voltage": "voltage_v",
    "wire_feed": "wire_feed_m_min",
    "travel_speed": "travel_speed_mm_s",
    "gas_flow": "gas_flow_l_min",
}
_COLUMNS = {column.name: column for column in LOG_COLUMNS}
_LONGEST_TEXT = 200
_log = logging.getLogger(__name__)
Point = tuple[float, float, float]


def unit_factor(name: SignalName, unit: str) -> float:
    """What turns a value in `unit` into one in the unit of the cell's state."""
    if not unit:
        return 1.0
    column = POSITION_COLUMNS[0] if name == "position" else _COLUMNS[READINGS.get(name, name)]
    if not column.units:
        raise ValueError(f"{name} has no unit: leave '{unit[:20]}' out")
    factor = column.factor(unit)
    if factor is None:
        known = ", ".join(each for each in column.units if "_" not in each)
        raise ValueError(f"'{unit[:20]}' is no unit of {name}: use {known}")
    return factor


def converted(name: SignalName, value: Any, factor: float, on_values: Sequence[Any] = ()) -> Any:
    """A source's value as the cell's state holds it."""
    if isinstance(value, np.generic):
        value = value.item()
    if name == "position":
        return _point(value, factor)
    if not isinstance(value, bool | int | float | str):
        raise InputError(f"{name} is given a {type(value).__name__}: name one number, flag or text")
    if name in READINGS:
        return _number(name, value) * factor
    if name in FLAGS:
        flag_of = arc_of if name == "arc" else scan_of
        return flag_of(str(value), [str(each) for each in on_values])
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return job_of(text, _warn_once) if name == "job" else text[:_LONGEST_TEXT]


@lru_cache(maxsize=100)
def _warn_once(doubt: str) -> None:
    _log.warning("%s", printable(doubt))


def _number(name: SignalName, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} is given '{str(value)[:40]}': name a number") from None


def _point(value: Any, factor: float) -> Point:
    """One to three numbers, of which the missing are zero."""
    parts = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    x, y, z = (_number("position", part) * factor for part in [*parts, 0.0, 0.0, 0.0][:3])
    if not parts or not math.isfinite(x + y + z):
        raise InputError("the position is not a number: check its source")
    return x, y, z
