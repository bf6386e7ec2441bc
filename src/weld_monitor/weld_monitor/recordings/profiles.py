"""Reads the profiles of a table."""

import math
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.messages.clouds import FEWEST_POINTS
from weld_monitor.messages.lost_points import measured_points
from weld_monitor.recordings.profile_matrix import is_matrix, matrix_rows
from weld_monitor.recordings.table_header import find_layout, has_columns
from weld_monitor.recordings.tables import Column, read_table
from weld_monitor.samples import CellState, Header, Profile

LENGTH_UNITS = {"mm": 1, "m": 1000, "cm": 10, "um": 0.001, "in": 25.4}
PROFILE_COLUMNS = (
    Column("x", units=LENGTH_UNITS),
    Column("z", units=LENGTH_UNITS),
    Column("profile", ("profile_id", "scan_id", "scan", "slice"), required=False),
    Column("time", ("t",), {"s": 1, "ms": 0.001}, required=False),
    Column("position", ("y",), LENGTH_UNITS, required=False),
)
# What a matrix may have before its heights. A Gocator calls its column of y "Y\\X".
_LEADING_COLUMNS = (
    PROFILE_COLUMNS[3],
    Column("position", ("y", "y\\x"), LENGTH_UNITS, required=False),
)


class Scan(NamedTuple):
    """A profile with what its file says about it. NaN is not said."""

    number: float
    profile: Profile
    time_s: float = math.nan
    position_mm: float = math.nan
    cell: CellState = CellState()


def _unnumbered_profiles(table: dict[str, np.ndarray]) -> np.ndarray:
    """A number for each row, where the file gives none: by its time, or by sweeps of x."""
    x = table["x"]
    for name in ("time", "position"):
        if name in table and 0 < np.count_nonzero(np.diff(table[name])) < len(x) / FEWEST_POINTS:
            return table[name]
    seen = np.flatnonzero(np.isfinite(x) & ((x != 0) | (table["z"] != 0)))
    starts = np.zeros(len(x))
    if len(seen):
        steps = np.diff(x[seen])
        returns = np.flatnonzero(np.abs(steps) > 0.75 * np.ptp(x[seen])) + 1
        if np.diff([0, *returns, len(seen)]).min() >= FEWEST_POINTS:
            starts[seen[returns]] = 1
    return starts.cumsum()


def table_scans(path: Path, pitch_mm: float | None = None) -> Iterator[Scan]:
    """Of a table with a row for each point, or a matrix with a row for each profile."""
    return _matrix_scans(path, pitch_mm) if pitch_mm or is_matrix(path) else _point_scans(path)


@lru_cache(maxsize=8)
def _leading_places(titles: tuple[str, ...]) -> dict[str, tuple[str, float]]:
    """The title and the unit's factor of the time and the position, where a matrix has them."""
    header = [",".join([*titles, "heights"])]
    if not has_columns(header, _LEADING_COLUMNS):
        return {}
    places = find_layout(header, _LEADING_COLUMNS).places
    return {place.column.name: (titles[place.index], place.factor) for place in places}


def _matrix_scans(path: Path, pitch_mm: float | None) -> Iterator[Scan]:
    for number, (x, z, leading) in enumerate(matrix_rows(path, pitch_mm)):
        places = _leading_places(tuple(leading))
        said = {name: leading[title] * factor for name, (title, factor) in places.items()}
        profile = Profile(Header(), *measured_points(x, z))
        yield Scan(number, profile, said.get("time", math.nan), said.get("position", math.nan))


def _point_scans(path: Path) -> Iterator[Scan]:
    table = read_table(path, PROFILE_COLUMNS)
    x, z = table["x"], table["z"]
    seen = np.isfinite(x) & np.isfinite(z)
    if not seen.any():
        raise InputError(f"{path} has no row with both x and z: check its columns")
    numbers = table["profile"] if "profile" in table else _unnumbered_profiles(table)
    unnumbered = ~np.isfinite(numbers)
    if (unnumbered & seen).any():
        raise InputError(f"{path}: some points have no profile number or time: give each row one")
    order = np.flatnonzero(~unnumbered)
    order = order[numbers[order].argsort(kind="stable")]
    groups = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(order) else []
    for count, rows in enumerate(sorted(groups, key=lambda rows: rows[0])):
        first, kept = rows[0], rows[seen[rows]]
        number = numbers.item(first) if "profile" in table else float(count)
        time_s, position = (
            table[n].item(first) if n in table else math.nan for n in ("time", "position")
        )
        profile = Profile(Header(), *measured_points(x[kept], z[kept]))
        yield Scan(int(number) if number.is_integer() else number, profile, time_s, position)
