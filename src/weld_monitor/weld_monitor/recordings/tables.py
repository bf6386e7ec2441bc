"""The one reader of users' tables, and the one writer of CSV files."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.core.text import printable
from weld_monitor.recordings.table_files import read_tdms, sheet_as_text, tdms_head
from weld_monitor.recordings.table_header import (
    MAX_LINE_CHARACTERS,
    MAX_TITLE_LINES,
    Column,
    Table,
    find_layout,
    find_titles,
    has_columns,
)

__all__ = ["Column", "Table", "read_table", "read_titles", "table_kind", "write_csv"]

MAX_BYTES = 2 * 1024**3


def read_table(path: Path | str, columns: Sequence[Column]) -> Table:
    """Each column that the file has, by its `name`: float64 in the unit of factor 1, or str.

    An empty cell is NaN, or "" in a text column. An optional column that is absent has no key.
    """
    from weld_monitor.recordings.table_text import read_rows  # Arrow takes 0.1 s to import

    with _checked(path) as path, np.errstate(over="ignore"):
        if path.suffix.lower() == ".tdms":
            table = read_tdms(path, columns)
        else:
            with _as_text(path, columns, head_only=False) as file:
                head = _first_lines(file)
                table = read_rows(head, file, find_layout(head, columns))
        if not len(next(iter(table.values()))):
            raise InputError("there are no rows under the header: give a table with values")
        return table


def read_titles(path: Path | str, columns: Sequence[Column] = ()) -> list[str]:
    """The titles in a table's header. Columns that it may have help to find that row."""
    with _checked(path) as path:
        return find_titles(_head(path, columns), columns)


def table_kind(path: Path | str, kinds: Mapping[str, Sequence[Column]]) -> str | None:
    """The first of the kinds whose needed columns the header names. Reads only the file's head."""
    try:
        with _checked(path) as path:
            fitting = (k for k in kinds if has_columns(_head(path, kinds[k]), kinds[k]))
            return next(fitting, None)
    except InputError:
        return None


@contextmanager
def table_lines(path: Path, head_only: bool = False) -> Iterator[Iterator[str]]:
    """The lines of a table that has no named columns. Refusals get the file's name."""
    with _checked(path) as path, _as_text(path, (), head_only) as file:
        yield _short_lines(file)


def _short_lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS + 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"a line has over {MAX_LINE_CHARACTERS:,} characters: export less")
        yield line


@contextmanager
def _checked(name: Path | str) -> Iterator[Path]:
    """Also puts the file's name before each refusal, and keeps that to one line."""
    path = Path(name)
    if not path.exists() or path.is_dir():
        raise InputError(f"no file at '{path}': give a CSV file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 30} GiB: split it")
    try:
        yield path
    except InputError as error:
        raise InputError(printable(f"{path}: {error}")) from None


def _as_text(
    path: Path, columns: Sequence[Column], head_only: bool
) -> AbstractContextManager[TextIO]:
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return sheet_as_text(path, columns, head_only)
    return path.open(encoding="utf-8-sig", errors="replace")


def _head(path: Path, columns: Sequence[Column]) -> list[str]:
    if path.suffix.lower() == ".tdms":
        return tdms_head(path, columns)
    with _as_text(path, columns, head_only=True) as file:
        return _first_lines(file)


def _first_lines(file: TextIO) -> list[str]:
    head = list(islice(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), MAX_TITLE_LINES))
    if any("\0" in line for line in head):
        raise InputError("this is not UTF-8 text: save it as CSV UTF-8")
    return head


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    write_atomically(path, csv_bytes(rows))


def csv_bytes(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """Has every key of the rows. Text that a spreadsheet would run is marked as text."""
    rows = list(rows)
    names = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(csv_cell, names))
    writer.writerows([csv_cell(row.get(name)) for name in names] for row in rows)
    return text.getvalue().encode()


def csv_cell(value: Any) -> Any:
    """Empty for what was not measured, and never a formula."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int | np.integer):
        return value
    text = str(value).replace("\0", " ")  # Python 3.10's csv refuses a NUL
    # A spreadsheet set to another separator starts a new cell at a semicolon or a tab.
    return re.sub(r"(^|[;\t\r\n])(?=[ \"]*[-+=@])", r"\1'", text)
