"""Notices readings that no arc gives, which are nearly always in another unit."""

import math
from collections.abc import Callable

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.tables import Table
from weld_monitor.samples import Arc

_SAMPLE_ROWS = 200_000
_LEAST_CURRENT_A, _USUAL_MOST_CURRENT_A, _MOST_CURRENT_A = 5.0, 1000.0, 3000.0
_LEAST_ARC_V, _MOST_ARC_V, _MOST_OPEN_CIRCUIT_V = 5.0, 55.0, 113.0
_LEAST_SPEED_MM_S, _MOST_SPEED_MM_S = 1.5, 100.0
_MOST_FEED_M_MIN = 60.0
# What loggers write for no reading. Instruments write 9.9e37 or more.
_MARKS, _LEAST_OVERFLOW = (9999, 99_999, 32_767, 32_768, 65_535), 9e37


def drop_marks(table: Table, warn: Callable[[str], None]) -> None:
    """A mark becomes no reading, unless other readings are so large that it may be one."""
    for name in table.keys() & {"current_a", "voltage_v"}:
        values = table[name]
        rows = np.flatnonzero((values > _MOST_CURRENT_A) | (values < -_MOST_CURRENT_A))
        sizes = np.abs(values[rows])
        are_marks = np.isin(sizes, _MARKS) | (sizes > _LEAST_OVERFLOW)
        if len(rows) and are_marks.all():
            warn(f"{values[rows[0]]:g} in {name} is taken for no reading, in {len(rows)} rows")
            values[rows] = math.nan


def check_readings(table: Table, arc: np.ndarray | None, warn: Callable[[str], None]) -> None:
    """Refuses what is impossible, and warns of what a bad weld might also show.

    An unlikely travel speed with no unit is taken out, as it would misstate the heat input.
    """
    stride = len(next(iter(table.values()))) // _SAMPLE_ROWS + 1
    sample = {name: np.abs(values[::stride]) for name, values in table.items()}
    level = sample["current_a" if "current_a" in sample else "voltage_v"]
    known = level[np.isfinite(level)]
    if not known.any():
        return
    working = level > np.percentile(known[known > 0], 99) / 2
    if arc is not None and (arc[::stride] == Arc.ON).any():
        working &= arc[::stride] == Arc.ON
    usual = {name: _median(values[working]) for name, values in sample.items()}
    current_a, voltage_v = usual.get("current_a", math.nan), usual.get("voltage_v", math.nan)
    flows = current_a >= _LEAST_CURRENT_A

    if voltage_v > _MOST_OPEN_CIRCUIT_V or (flows and voltage_v > _MOST_ARC_V):
        unit = "dV" if voltage_v < 550 else "cV" if voltage_v < 5500 else "mV"
        doubt = f"{voltage_v:.0f} V is no arc voltage: {_remedy('voltage', unit)}"
        if voltage_v > _MOST_OPEN_CIRCUIT_V:
            raise InputError(doubt)
        warn(doubt)
    elif voltage_v < _LEAST_ARC_V and (flows or "current_a" not in table):
        warn(f"{voltage_v:.2g} V is too low for an arc: check the voltage's unit and its probe")

    if current_a > _USUAL_MOST_CURRENT_A:
        unit = "dA" if current_a < 10_000 else "mA"
        doubt = f"{current_a:.0f} A is no usual welding current: {_remedy('current', unit)}"
        if current_a > _MOST_CURRENT_A:
            raise InputError(doubt)
        if not table.units["current_a"]:
            warn(doubt)
    elif current_a < _LEAST_CURRENT_A and not (voltage_v < _LEAST_ARC_V or voltage_v > _MOST_ARC_V):
        warn(f"{current_a:.2g} A is too low for an arc: {_remedy('current', 'kA')}")

    unstated = {name: value for name, value in usual.items() if not table.units[name]}
    speed, feed = unstated.get("travel_speed_mm_s", 0), unstated.get("wire_feed_m_min", 0)
    if 0 < speed < _LEAST_SPEED_MM_S or speed > _MOST_SPEED_MM_S:
        del table["travel_speed_mm_s"]
        unit = "m/min" if speed < _LEAST_SPEED_MM_S else "mm/min"
        warn(
            f"a speed of {speed:g} mm/s is unlikely, and is left out: "
            f"name its unit in the header, as in 'speed ({unit})'"
        )
    if feed > _MOST_FEED_M_MIN:
        warn(
            f"a wire feed of {feed:.0f} m/min is unlikely: "
            "name its unit in the header, as in 'wire feed (ipm)'"
        )


def _median(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else math.nan


def _remedy(name: str, unit: str) -> str:
    spelt = {"dV": "tenths of a volt", "cV": "hundredths of a volt", "dA": "tenths of an ampere"}
    return (
        f"if the log is in {spelt.get(unit, unit)}, title the column '{name} ({unit})' "
        f"or give --{name}-unit {unit}"
    )
