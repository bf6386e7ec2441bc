"""Reads a power source's CSV log."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.tables import Column, read_table
from weld_monitor.samples import CellState, Moment

ASSUMED_RATE_HZ = 10.0
_PER_MINUTE = {"m/min": 1, "mm/s": 0.06, "cm/min": 0.01, "mm/min": 0.001, "m/s": 60}
_PER_MINUTE |= {"ipm": 0.0254, "in/min": 0.0254, "m_min": 1, "mm_s": 0.06, "cm_min": 0.01}
_COLUMNS = (
    Column(
        "current_a",
        ("current", "weld current", "welding current", "primary weld current", "amps", "amperage",
         "arc current", "i"),
        {"A": 1, "amps": 1, "kA": 1000, "mA": 0.001},
    ),
    Column(
        "voltage_v",
        ("voltage", "weld voltage", "welding voltage", "secondary weld voltage", "volts",
         "arc voltage", "u"),
        {"V": 1, "volts": 1, "mV": 0.001},
    ),
    Column(
        "wire_feed_m_min",
        ("wire feed", "wire feed speed", "wire speed", "wfs", "feed rate", "feed"),
        _PER_MINUTE,
        required=False,
    ),
    Column(
        "travel_speed_mm_s",
        ("travel speed", "welding speed", "speed"),
        {unit: factor / 0.06 for unit, factor in _PER_MINUTE.items()},
        required=False,
    ),
    Column(
        "time_s",
        ("time", "timestamp", "t", "seconds"),
        {"s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
        required=False,
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Log:
    """`times_s` count from the first row. Unless `timed`, they rest on ASSUMED_RATE_HZ."""

    times_s: np.ndarray
    timed: bool
    readings: dict[str, np.ndarray]

    def samples(self, rows: slice = slice(None)) -> Iterator[tuple[CellState, Moment]]:
        columns = (column[rows] for column in (self.times_s, *self.readings.values()))
        for now_s, *values in zip(*columns, strict=True):
            cell = CellState(**dict(zip(self.readings, map(float, values), strict=True)))  # type: ignore[arg-type]
            yield cell, Moment(float(now_s), cell)


def read_log(path: Path, rate_hz: float | None = None) -> Log:
    """`rate_hz` is that of the rows, and takes the place of a time column."""
    table = read_table(path, _COLUMNS[:-1] if rate_hz else _COLUMNS)
    times_s = table.pop("time_s", None)
    if times_s is None:
        rows = np.arange(len(table["current_a"]))
        return Log(rows / (rate_hz or ASSUMED_RATE_HZ), bool(rate_hz), table)
    wrong = np.flatnonzero(~(np.diff(times_s, prepend=times_s[0]) >= 0) | np.isinf(times_s))
    if len(wrong):
        raise InputError(
            f"{path}: the time of row {wrong[0] + 1} is missing or goes back: "
            "sort the rows by time, or give their --rate"
        )
    if len(times_s) > 1 and not 0 < (times_s[-1] - times_s[0]) / (len(times_s) - 1) <= 2:
        raise InputError(
            f"{path}: the times stand still or are not in seconds: name their unit in the "
            "header, as in 'time (ms)', or give the rows' --rate"
        )
    return Log(times_s - times_s[0], True, table)
