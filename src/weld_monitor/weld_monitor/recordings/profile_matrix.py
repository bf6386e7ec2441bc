"""Reads the matrices that profilers' own programs export: a row of z for each profile."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.table_header import MAX_TITLE_LINES
from weld_monitor.recordings.tables import table_lines

_FEWEST_COLUMNS = 24
# With no row of x, a narrower table is more likely a log.
_FEWEST_BARE_COLUMNS = 100
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SUMMARY = re.compile(r"\s*(total|sum|mean|average)", re.IGNORECASE)
_NO_VALUE = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "inf", "-inf"})


class MatrixRow(NamedTuple):
    """`leading` has the numbers before the first z, by their titles."""

    x: np.ndarray
    z: np.ndarray
    leading: dict[str, float]


def _cells(line: str) -> list[str]:
    line = line.rstrip("\r\n").replace('"', "").replace("\N{MINUS SIGN}", "-")
    for separator in ";\t|":
        if line.count(separator) >= _FEWEST_COLUMNS - 1:
            return line.replace(",", ".").split(separator)
    spaced = line.split()
    if line.count(",") > len(spaced) or ", " in line:
        return line.split(",")
    return [cell.replace(",", ".") for cell in spaced]


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _values(cells: list[str]) -> np.ndarray | None:
    """None if a cell holds text."""
    try:
        return np.array(["nan" if c.strip().lower() in _NO_VALUE else c for c in cells], float)
    except ValueError:
        return None


def _x_row(cells: list[str]) -> tuple[list[str], np.ndarray] | None:
    """The leading titles and the x of each column, if the row is one that only rises or falls."""
    first = next((i for i, cell in enumerate(cells) if _is_number(cell)), len(cells))
    x = _values(cells[first:] if cells[-1].strip() else cells[first:-1])
    if x is None or len(x) < _FEWEST_COLUMNS or not np.isfinite(x).all():
        return None
    steps = np.diff(x)
    titles = [cell.strip() for cell in cells[:first]]
    return (titles, x) if (steps > 0).all() or (steps < 0).all() else None


def _wide_rows(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines, 1):
        cells = _cells(line)
        if len(cells) < _FEWEST_COLUMNS or _SUMMARY.match(cells[0]):
            continue
        # Spreadsheets pad titles and empty rows. A profile with no points has a number first.
        if any(cell.strip() for cell in cells[2:]) or _is_number(cells[0]):
            yield number, cells


def is_matrix(path: Path) -> bool:
    """Reads only the file's head."""
    try:
        with table_lines(path, head_only=True) as lines:
            for _, cells in _wide_rows(islice(lines, MAX_TITLE_LINES)):
                is_bare = len(cells) >= _FEWEST_BARE_COLUMNS and _values(cells[1:]) is not None
                if is_bare or _x_row(cells):
                    return True
    except InputError:
        pass  # reading it as a table says what is wrong
    return False


def check_has_x(path: Path) -> None:
    """Columns titled 0, 1, 2 and so on would give a bead's width in columns."""
    with table_lines(path, head_only=True) as lines:
        headers = (_x_row(cells) for _, cells in _wide_rows(islice(lines, MAX_TITLE_LINES)))
        _, x = next(filter(None, headers), ([], np.empty(0)))
    if len(x) and x[0] in (0, 1) and (np.diff(x) == 1).all():
        raise InputError(
            f"{path}: its columns are numbered {x[0]:g} to {x[-1]:g}, which is no x: give the "
            "pitch between them, with --pitch MM or as pitch_mm in recording.yaml"
        )


def matrix_rows(path: Path, pitch_mm: float | None = None) -> Iterator[MatrixRow]:
    """A pitch takes the place of the file's own x. Rows of text are skipped."""
    titles: list[str] = []
    x, count = None, 0
    with table_lines(path) as lines:
        for number, cells in _wide_rows(lines):
            is_titled = _values(cells[:1]) is None
            repeats_titles = is_titled and titles[:1] == [cells[0].strip()]
            is_before_heights = x is None and not count
            first_height = len(titles) or int(is_titled)
            if (repeats_titles or is_before_heights) and (header := _x_row(cells)):
                titles, x = header
            elif (z := _values(cells[first_height:])) is not None:
                leading = {
                    title: float(cell) if _is_number(cell) else math.nan
                    for title, cell in zip(titles, cells, strict=False)
                }
                count += 1
                yield MatrixRow(*_placed(x, z, pitch_mm, number), leading)
            elif (
                not is_titled
                and (count or x is not None)
                and sum(map(_is_number, cells)) > len(cells) / 2
            ):
                raise InputError(f"line {number} has text among its heights: correct it")
        if not count:
            raise InputError("there are no rows of heights: give plain numbers, such as -1.25")


def _placed(
    x: np.ndarray | None, z: np.ndarray, pitch_mm: float | None, line: int
) -> tuple[np.ndarray, np.ndarray]:
    if pitch_mm:
        return np.arange(len(z)) * pitch_mm, z
    if x is None:
        raise InputError(
            "it has a row of heights for each profile, but no x: give the pitch between its "
            "columns, with --pitch MM or as pitch_mm in recording.yaml"
        )
    if np.isfinite(z[len(x) :]).any():
        raise InputError(
            f"line {line} has {len(z)} heights for {len(x)} values of x: "
            "give each leading column a title"
        )
    return x[: len(z)], z[: len(x)]
