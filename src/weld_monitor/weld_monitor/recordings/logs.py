"""Reads a power source's CSV log."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.tables import Column, read_table
from weld_monitor.samples import Arc, CellState, Moment

ASSUMED_RATE_HZ = 10.0
_PER_MINUTE = {"m/min": 1, "mm/s": 0.06, "cm/min": 0.01, "mm/min": 0.001, "m/s": 60}
_PER_MINUTE |= {"ipm": 0.0254, "in/min": 0.0254, "m_min": 1, "mm_s": 0.06, "cm_min": 0.01}
LOG_COLUMNS = (
    Column(
        "current_a",
        ("current", "weld current", "welding current", "primary weld current", "amps", "amperage",
         "arc current", "i"),
        {"A": 1, "amps": 1, "kA": 1000, "mA": 0.001},
        one_of=True,
    ),
    Column(
        "voltage_v",
        ("voltage", "weld voltage", "welding voltage", "secondary weld voltage", "volts",
         "arc voltage", "u"),
        {"V": 1, "volts": 1, "mV": 0.001},
        one_of=True,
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
        "gas_flow_l_min",
        ("gas flow", "gas flow rate", "shielding gas flow", "co2 weld flow"),
        {"l/min": 1, "l_min": 1, "lpm": 1, "slpm": 1, "l/h": 1 / 60, "cfh": 0.472, "scfh": 0.472},
        required=False,
    ),
    Column("arc", ("arc on", "arc active", "is welding"), required=False, text=True),
    Column("job", ("job number", "job no", "job id"), required=False, text=True),
    Column("part", ("part id", "serial number", "serial"), required=False, text=True),
    Column("seam", ("seam id", "seam number", "seam no"), required=False, text=True),
    Column(
        "time_s",
        ("time", "timestamp", "t", "seconds"),
        {"s": 1, "sec": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9},
        required=False,
    ),
)  # fmt: skip
_ARC_WORDS = {"": Arc.UNKNOWN}
_ARC_WORDS |= dict.fromkeys(("1", "1.0", "true", "on", "yes"), Arc.ON)
_ARC_WORDS |= dict.fromkeys(("0", "0.0", "false", "off", "no"), Arc.OFF)
_CELL_FIELDS = {one.name for one in fields(CellState)}
_BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Log:
    """`times_s` count from the first row. Unless `timed`, they rest on ASSUMED_RATE_HZ.

    `readings` holds the numbers, and `states` whichever of arc, job, part and seam the log has.
    """

    times_s: np.ndarray
    timed: bool
    readings: dict[str, np.ndarray]
    states: dict[str, np.ndarray] = field(default_factory=dict)

    def cell(self, rows: int | slice) -> CellState:
        """The state in one row. For a block of rows: its mean readings, and its last states."""
        block = range(len(self.times_s))[rows]
        if isinstance(block, int):
            return next(self.cells(slice(block, block + 1)))
        means: dict[str, Any] = {}
        for name in self.readings.keys() & _CELL_FIELDS:
            values = self.readings[name][rows]
            known = values[np.isfinite(values)]
            means[name] = float(known.sum()) / len(known) if len(known) else math.nan
        return replace(self.cell(block[-1]), **means)

    def cells(self, rows: slice = slice(None)) -> Iterator[CellState]:
        """The state in each of the rows."""
        columns = self.readings | self.states
        columns = {name: column[rows] for name, column in columns.items() if name in _CELL_FIELDS}
        for start in range(0, len(self.times_s[rows]), _BLOCK_ROWS):
            block = (column[start : start + _BLOCK_ROWS].tolist() for column in columns.values())
            for values in zip(*block, strict=True):
                yield CellState(**dict(zip(columns, values, strict=True)))

    def samples(self, rows: slice = slice(None)) -> Iterator[tuple[CellState, Moment]]:
        for now_s, cell in zip(self.times_s[rows], self.cells(rows), strict=True):
            yield cell, Moment(float(now_s), cell)


def read_log(
    path: Path, rate_hz: float | None = None, titles: Mapping[str, str] | None = None
) -> Log:
    """`rate_hz` is that of the rows, and takes the place of a time column.

    `titles` says under which title a column stands, as in {"current_a": "Channel 2"}.
    """
    titles = titles or {}
    columns = [
        replace(c, title=titles[c.name], required=True, one_of=False) if c.name in titles else c
        for c in LOG_COLUMNS
        if not (rate_hz and c.name == "time_s")
    ]
    if any(c.one_of and c.name in titles for c in LOG_COLUMNS):
        columns = [replace(c, required=False, one_of=False) if c.one_of else c for c in columns]
    table = read_table(path, columns)
    states = {c.name: table.pop(c.name) for c in columns if c.text and c.name in table}
    if "arc" in states:
        states["arc"] = _arcs(path, states["arc"])
    if "job" in states:
        states["job"] = np.array([int(job) if job.isdecimal() else 0 for job in states["job"]])
    times_s = table.pop("time_s", None)
    if times_s is None:
        rows = np.arange(len(next(iter(table.values()))))
        return Log(rows / (rate_hz or ASSUMED_RATE_HZ), bool(rate_hz), table, states)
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
    return Log(times_s - times_s[0], True, table, states)


def _arcs(path: Path, words: np.ndarray) -> np.ndarray:
    try:
        return np.array([_ARC_WORDS[word.lower()] for word in words], dtype=object)
    except KeyError as error:
        raise InputError(f"{path}: the arc column holds {error}: write 0 or 1") from None
