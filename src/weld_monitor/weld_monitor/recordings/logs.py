"""Reads a power source's log."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.log_readings import check_readings, drop_marks
from weld_monitor.recordings.log_time_unit import TIME_UNITS, Clues
from weld_monitor.recordings.log_times import elapsed_s
from weld_monitor.recordings.table_header import DATED
from weld_monitor.recordings.tables import Column, Table, read_table, table_kind
from weld_monitor.samples import Arc, CellState

ASSUMED_RATE_HZ = 10.0
_PER_MINUTE = {"m/min": 1, "mm/s": 0.06, "cm/min": 0.01, "mm/min": 0.001, "m/s": 60}
_PER_MINUTE |= {"ipm": 0.0254, "in/min": 0.0254, "m_min": 1, "mm_s": 0.06, "cm_min": 0.01}
LOG_COLUMNS = (
    Column(
        "current_a",
        ("current", "weld current", "welding current", "primary weld current", "amps", "amperage",
         "arc current", "i", "actual current", "current actual", "strom", "schweißstrom"),
        {"A": 1, "kA": 1000, "dA": 0.1, "0.1 A": 0.1, "mA": 0.001},
        one_of=True,
    ),
    Column(
        "voltage_v",
        ("voltage", "weld voltage", "welding voltage", "secondary weld voltage", "volts",
         "arc voltage", "u", "actual voltage", "voltage actual", "volt", "spannung",
         "schweißspannung"),
        {"V": 1, "dV": 0.1, "0.1 V": 0.1, "cV": 0.01, "0.01 V": 0.01, "mV": 0.001},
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
    Column("scan", ("scanning", "scan on", "scan active"), required=False, text=True),
    Column("job", ("job number", "job no", "job id"), required=False, text=True),
    Column("part", ("part id", "serial number", "serial"), required=False, text=True),
    Column("seam", ("seam id", "seam number", "seam no"), required=False, text=True),
    Column(
        "time_s",
        ("time", "timestamp", "t", "seconds", "elapsed time", "date time", "time of day",
         "relative time", "elapsed", "sample time", "weld time", "time ms", "millis",
         "x value", "zeit", "zeitstempel"),
        TIME_UNITS,
        stamps=True,
        required=False,
    ),
)  # fmt: skip
# Read only where a recipe names them, as a table seldom says whose x it has, or in what unit.
POSITION_COLUMNS = tuple(
    Column(name, (), {"mm": 1, "cm": 10, "m": 1000, "um": 0.001, "in": 25.4, "inch": 25.4})
    for name in ("x_mm", "y_mm", "z_mm")
)
_ARC_WORDS = {"": Arc.UNKNOWN}
_ARC_WORDS |= dict.fromkeys(("1", "true", "wahr", "on", "yes"), Arc.ON)
_ARC_WORDS |= dict.fromkeys(("0", "false", "falsch", "off", "no"), Arc.OFF)
_LIKELY_TITLES = {
    "time_s": r"time|date|stamp|\bsec(ond)?s?\b|[\[(]m?s[\])]",
    "current_a": r"current|\bamp|[\[(]a[\])]",
    "voltage_v": r"volt|[\[(]v[\])]",
}
_ZERO_DECIMALS = re.compile(r"[.,]0+(e\+?0+)?$")
_CELL_FIELDS = {one.name for one in fields(CellState)}
_BLOCK_ROWS = 4096
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ColumnChoices:
    """What a recipe says of its logs' columns, as `read_log` takes it."""

    titles: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    on_values: Sequence[str] = ()
    scan_values: Sequence[str] = ()

    def found_in(self, path: Path) -> "ColumnChoices":
        """Those whose titles the table has."""
        wanted = {name: [Column(name, title=title)] for name, title in self.titles.items()}
        titles = {
            name: self.titles[name] for name in wanted if table_kind(path, {name: wanted[name]})
        }
        units = {name: unit for name, unit in self.units.items() if name in titles}
        on_values = self.on_values if "arc" in titles else ()
        return ColumnChoices(titles, units, on_values, self.scan_values if "scan" in titles else ())


USUAL_COLUMNS = ColumnChoices()


@dataclass(frozen=True)
class Log:
    """`times_s` count from the first row. Unless `timed`, they rest on ASSUMED_RATE_HZ.

    `readings` holds the numbers, and `states` any of arc, scan, job, part and seam.
    """

    times_s: np.ndarray
    timed: bool
    readings: dict[str, np.ndarray]
    states: dict[str, np.ndarray] = field(default_factory=dict)

    def cells(self) -> Iterator[CellState]:
        """The state in each row."""
        columns = self.readings | self.states
        columns = {name: column for name, column in columns.items() if name in _CELL_FIELDS}
        for start in range(0, len(self.times_s), _BLOCK_ROWS):
            block = (column[start : start + _BLOCK_ROWS].tolist() for column in columns.values())
            for values in zip(*block, strict=True):
                yield CellState(**dict(zip(columns, values, strict=True)))


def read_log(
    path: Path,
    rate_hz: float | None = None,
    titles: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    on_values: Sequence[str] = (),
    scan_values: Sequence[str] = (),
) -> Log:
    """`rate_hz` is that of the rows, and takes the place of a time column.

    `titles` and `units` overrule the header, as in {"current_a": "Channel 2"} or {"time_s": "ms"}.
    """
    columns = [c for c in _columns(titles or {}, units or {}) if not (rate_hz and c.stamps)]
    table = _read_columns(path, columns)
    states = {c.name: table.pop(c.name) for c in columns if c.text and c.name in table}
    stamps = table.pop("time_s", None)

    def warn(doubt: str) -> None:
        _log.warning("%s", printable(f"{path}: {doubt}"))

    if not titles:
        _warn_of_missed_columns(table, columns, warn)
    try:
        if "arc" in states:
            states["arc"] = _translated(states["arc"], lambda word: arc_of(word, on_values))
        if "scan" in states and "scan" not in (titles or {}) and not _are_flags(states["scan"]):
            del states["scan"]  # data loggers number their rows under this title
        if "scan" in states:
            states["scan"] = _translated(states["scan"], lambda word: scan_of(word, scan_values))
        if "job" in states:
            states["job"] = _translated(states["job"], lambda job: job_of(job, warn))
        with np.errstate(all="ignore"):
            level = table.get("current_a", table.get("voltage_v"))
            if level is None:  # a robot's log, whose columns the recipe names
                level = np.zeros(len(next(iter({**table, **states}.values()))))
            else:
                drop_marks(table, warn)
                check_readings(table, states.get("arc"), warn)
            if stamps is None:
                times_s = np.arange(len(level)) / (rate_hz or ASSUMED_RATE_HZ)
            else:
                clues = Clues(level, bool(states or table.keys() - {"current_a", "voltage_v"}))
                times_s = elapsed_s(stamps, table.units["time_s"], clues, warn)
    except InputError as error:
        raise InputError(printable(f"{path}: {error}")) from None
    if "x_mm" in table:  # an axis that is not logged stands still
        for axis in POSITION_COLUMNS:
            table.setdefault(axis.name, np.zeros(len(times_s)))
    return Log(times_s, bool(rate_hz) or stamps is not None, dict(table), states)


def _columns(titles: Mapping[str, str], units: Mapping[str, str]) -> Iterator[Column]:
    for column in (*LOG_COLUMNS, *(axis for axis in POSITION_COLUMNS if axis.name in titles)):
        title, unit = titles.get(column.name, ""), units.get(column.name, "")
        one_of = column.one_of and not titles
        yield replace(column, title=title, unit=unit, required=bool(title), one_of=one_of)


def _read_columns(path: Path, columns: list[Column]) -> Table:
    """Also takes two titles that only the rest of the table makes clear."""
    table = read_table(path, columns)
    # With no current beside it, a V is as likely a velocity.
    if "current_a" in table and "voltage_v" not in table and "V" in table.titles:
        columns = [replace(c, title="V") if c.name == "voltage_v" else c for c in columns]
        table = read_table(path, columns)
    dates = [title for title in table.titles if title.lower() in ("date", "datum")]
    if dates and "time_s" not in table:
        with suppress(InputError):  # dates with no time of day
            dated = read_table(
                path, [replace(c, title=dates[0]) if c.stamps else c for c in columns]
            )
            if dated.units.get("time_s") == DATED:
                return dated
    return table


def _warn_of_missed_columns(
    table: Table, columns: Sequence[Column], warn: Callable[[str], None]
) -> None:
    for column in columns:
        if column.name in _LIKELY_TITLES and column.name not in table.units:
            likely = (t for t in table.titles if re.search(_LIKELY_TITLES[column.name], t.lower()))
            if title := next(likely, None):
                name = column.aliases[0]
                warn(f"the column '{title[:40]}' is not read: if it is the {name}, title it so")


def _translated(words: np.ndarray, translate: Callable[[str], Any]) -> np.ndarray:
    meanings = {word: translate(word) for word in dict.fromkeys(words)}
    return np.array([meanings[word] for word in words], dtype=object)


def _plain(word: str) -> str:
    return _ZERO_DECIMALS.sub("", word.lower())


def _are_flags(words: np.ndarray) -> bool:
    return all(_plain(word) in _ARC_WORDS for word in dict.fromkeys(words))


def scan_of(word: str, on_values: Sequence[str] = ()) -> bool:
    if not on_values and _plain(word) not in _ARC_WORDS:
        raise InputError(
            f"the scan signal holds '{word[:40]}': write 0 or 1, "
            "or list the values that mean scanning in cell.signals.scan.on_values"
        )
    return arc_of(word, on_values) == Arc.ON


def arc_of(word: str, on_values: Sequence[str] = ()) -> Arc:
    plain = _plain(word)
    if on_values and plain:
        meanings = (_ARC_WORDS.get(each.lower(), each.lower()) for each in on_values)
        return Arc.ON if _ARC_WORDS.get(plain, plain) in meanings else Arc.OFF
    if plain not in _ARC_WORDS:
        raise InputError(
            f"the arc column holds '{word[:40]}': write 0 or 1, or rename the column, "
            "or list the values that mean welding in cell.signals.arc.on_values"
        )
    return _ARC_WORDS[plain]


def job_of(word: str, warn: Callable[[str], None]) -> int:
    """A cell's job is a number, which a log may write as 7, 7.0 or Job 7."""
    number = re.fullmatch(r"\D*(\d{1,9})", _ZERO_DECIMALS.sub("", word))
    if word and not number:
        warn(f"the job '{word[:40]}' has no number, so it counts as job 0")
    return int(number[1]) if number else 0
