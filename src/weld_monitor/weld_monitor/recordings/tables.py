"""The one reader of users' tables, and the one writer of CSV files."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically
from weld_monitor.recordings.table_header import (
    MAX_LINE_CHARACTERS,
    MAX_TITLE_LINES,
    Column,
    Layout,
    Place,
    find_layout,
    find_titles,
    has_columns,
)

__all__ = ["Column", "read_column", "read_table", "read_titles", "table_kind", "write_csv"]

MAX_BYTES = 2 * 1024**3
_BLOCK_CHARACTERS = 1 << 20
_EMPTY = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "null", "none"}
_NUMBER_AND_UNIT = re.compile(r"([-+]?[\d.,'’ ]*\d\.?(?:[eE][-+]?\d+)?) ?(\D*)")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")
# With a decimal comma, a point in a number must fail the quick route, and get a closer look.
_DECIMAL_COMMA = str.maketrans(",.", ".!")


def read_table(path: Path | str, columns: Sequence[Column]) -> dict[str, np.ndarray]:
    """Each column that the file has, by its `name`: float64 in the unit of factor 1, or str.

    An empty cell is NaN, or "" in a text column. An optional column that is absent has no key.
    """
    with _opened(Path(path)) as file:
        return _read(file, columns)


def read_column(path: Path | str, title: str, text: bool = False) -> np.ndarray:
    """The column under one of `read_titles`, with its numbers as they stand."""
    return read_table(path, [Column(title, text=text, title=title)])[title]


def read_titles(path: Path | str, columns: Sequence[Column] = ()) -> list[str]:
    """The titles in a table's header. Columns that it may have help to find that row."""
    with _opened(Path(path)) as file:
        return find_titles(_head(file), columns)


def table_kind(path: Path | str, kinds: Mapping[str, Sequence[Column]]) -> str | None:
    """The first of the kinds whose needed columns the header names. Reads only the file's head."""
    try:
        with _opened(Path(path)) as file:
            head = _head(file)
            return next((kind for kind in kinds if has_columns(head, kinds[kind])), None)
    except InputError:
        return None


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    if not path.exists() or path.is_dir():
        raise InputError(f"no file at '{path}': give a CSV file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 30} GiB: split it")
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            yield file
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Writes every key of the rows. Text that a spreadsheet would run is marked as text."""
    rows = list(rows)
    names = list(dict.fromkeys(name for row in rows for name in row))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, names))
    writer.writerows([_inert(row.get(name)) for name in names] for row in rows)
    write_atomically(path, text.getvalue().encode())


def _inert(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, int | np.integer):
        return value
    text = str(value).replace("\0", " ")  # Python 3.10's csv refuses a NUL
    # A spreadsheet set to another separator starts a new cell at a semicolon or a tab.
    return re.sub(r"(^|[;\t\r\n])(?=[ \"]*[-+=@])", r"\1'", text)


def _head(file: TextIO) -> list[str]:
    head = list(islice(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), MAX_TITLE_LINES))
    if any("\0" in line for line in head):
        raise InputError("this is not UTF-8 text: save it as CSV UTF-8")
    return head


def _read(file: TextIO, columns: Sequence[Column]) -> dict[str, np.ndarray]:
    head = _head(file)
    layout = find_layout(head, columns)
    rows = _Rows(layout)
    line = layout.lines + 1
    parts: list[list[np.ndarray]] = []
    for block in _blocks("".join(head[layout.lines :]), file):
        # The first rows always get the closer look, which settles the decimal mark.
        values = rows.quickly(block) if parts else None
        parts.append(values or rows.closely(block, line))
        line += block.count("\n")
    table = {p.column.name: np.concatenate(v) for p, *v in zip(layout.places, *parts, strict=True)}
    if not len(next(iter(table.values()))):
        raise InputError("there are no rows under the header: give a table with values")
    return table


def _blocks(block: str, file: TextIO) -> Iterator[str]:
    """Whole rows, a bounded number at a time."""
    while True:
        quotes = block.count('"')
        rest: list[str] = []
        while quotes % 2 and len(rest) < 1000:
            rest.append(file.readline(MAX_LINE_CHARACTERS))
            quotes += rest[-1].count('"')
        yield block + "".join(rest)
        block = file.read(_BLOCK_CHARACTERS)
        if not block:
            return
        end = file.readline(MAX_LINE_CHARACTERS)
        if len(end) == MAX_LINE_CHARACTERS:
            raise InputError("a line is too long for a table: give a CSV file")
        block += end


class _Rows:
    """Turns blocks of rows into one array for each place of the layout."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._mark = ""  # the decimal mark, once a number has shown it

    def quickly(self, block: str) -> list[np.ndarray] | None:
        """NumPy's parser, for full rows of plain numbers; None for anything else."""
        separator, places = self._layout.separator, self._layout.places
        if any(p.column.text for p in places) or '"' in block or "#" in block or block.isspace():
            return None
        if self._mark == ",":
            if separator == ",":
                return None
            block = block.translate(_DECIMAL_COMMA)
        lines = block.split("\n")
        try:
            values = np.loadtxt(
                lines, delimiter=separator.strip(" ") or None, usecols=[p.index for p in places],
                comments=None, ndmin=2,
            )  # fmt: skip
        except ValueError:
            return None
        cells = len(block.split()) if separator == " " else block.count(separator) + len(values)
        if cells != len(values) * len(self._layout.titles):
            return None
        return [column * p.factor for column, p in zip(values.T, places, strict=True)]

    def closely(self, block: str, first_line: int) -> list[np.ndarray]:
        lines, rows = self._split(block, first_line)
        places = self._layout.places
        cells = [[row[p.index].strip() for row in rows] for p in places]
        numeric = [column for column, p in zip(cells, places, strict=True) if not p.column.text]
        self._mark = self._mark or _decimal_mark(numeric, self._layout.separator)
        return [self._column(column, lines, p) for column, p in zip(cells, places, strict=True)]

    def _split(self, block: str, first_line: int) -> tuple[list[int], list[list[str]]]:
        separator, titles = self._layout.separator, self._layout.titles
        if separator == " ":
            block = "\n".join(" ".join(line.split()) for line in block.split("\n"))
        reader = csv.reader(io.StringIO(block), delimiter=separator, skipinitialspace=True)
        lines, rows = [], []
        width, last_line = len(titles), first_line - 1
        try:
            for row in reader:
                line, last_line = last_line + 1, first_line + reader.line_num - 1
                joined = "".join(row).strip()
                if not joined or row == titles or (joined[0] == "#" and not any(row[1:])):
                    continue
                if last_line > line and row[-1].endswith("\n"):
                    raise InputError(f"line {line} opens a quote that never ends: close it")
                if len(row) != width:
                    if separator == " " or "".join(row[width:]).strip():
                        raise InputError(
                            f"line {line} ('{separator.join(row)[:60]}') has {len(row)} cells "
                            f"under {width} titles: give each column a title, and do not use "
                            "the separator inside a value"
                        )
                    row += [""] * (width - len(row))
                lines.append(line)
                rows.append(row)
        except csv.Error as error:
            raise InputError(f"line {last_line + 1}: {error}; check its quotes") from None
        return lines, rows

    def _column(self, cells: list[str], lines: list[int], place: Place) -> np.ndarray:
        if place.column.text:
            for line, cell in zip(lines, cells, strict=True):
                if "\ufffd" in cell or len(cell) > 4096:
                    raise InputError(
                        f"line {line}: '{cell[:40]}' is not short UTF-8 text: save as CSV UTF-8"
                    )
            return np.array(cells, dtype=object)
        joined = "\0".join(cells)
        if "_" not in joined and (self._mark or not re.search("[.,]", joined)):
            plain = joined.translate(_DECIMAL_COMMA) if self._mark == "," else joined
            try:
                numbers = [float(cell or "nan") for cell in plain.split("\0")]
                if len(numbers) == len(cells):
                    return np.array(numbers) * place.factor
            except ValueError:
                pass
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = self._number(cell, place)
            except InputError as error:
                title = self._layout.titles[place.index]
                raise InputError(f"line {lines[row]}: '{cell[:40]}' in {title} {error}") from None
        return values

    def _number(self, cell: str, place: Place) -> float:
        cell = " ".join(cell.replace("−", "-").lstrip("'").split())
        if cell.lower() in _EMPTY:
            return math.nan
        if re.fullmatch(r"[-+]?(nan|inf|infinity)", cell.lower()):
            return float(cell)
        parts = _NUMBER_AND_UNIT.fullmatch(cell) if len(cell) < 100 else None
        factor = parts and (place.column.factor(parts[2]) if parts[2] else place.factor)
        if not parts or not factor:
            raise InputError("is not a number: correct it, or leave the cell empty")
        digits = parts[1]
        if _MAYBE_THOUSANDS.fullmatch(digits):
            if digits[-4] != self._mark:
                raise InputError("may have a decimal mark or a thousands mark: write it without")
        elif grouped := _THOUSANDS.fullmatch(digits):
            digits = digits.replace(grouped[1], "")
        try:
            return float(digits.replace(",", ".")) * factor
        except ValueError:
            raise InputError("is not a number: correct it, or leave the cell empty") from None


def _decimal_mark(columns: list[list[str]], separator: str) -> str:
    """The mark that the numbers prove, or "" while it is open."""
    marked = [cell for column in columns for cell in column if "." in cell or "," in cell]
    for cell in marked:
        digits = re.sub(r"[^\d.,]+$", "", cell[:100])
        last = max(".,", key=digits.rfind)
        if digits.count(last) == 1 and not _MAYBE_THOUSANDS.fullmatch(digits):
            return last
    if separator == "," or not marked:
        return "." if marked else ""
    # Three decimals throughout are a fixed format. Among whole numbers they may be thousands.
    for column in columns:
        whole = [cell.lstrip("+-").isdigit() for cell in column if cell]
        if any(whole) and not all(whole):
            return ""
    return "," if "," in marked[0] else "."
