"""Finds the header of a user's table: its line, its separator, and each column's place and unit."""

import csv
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from weld_monitor.core.errors import InputError

MAX_TITLE_LINES = 200
MAX_LINE_CHARACTERS = 100_000
# What `Table.units` holds for a column of stamps.
DATED, TIME_OF_DAY, MINUTES_AND_SECONDS = "date", "h:m:s", "m:s"
_SEPARATORS = ",;\t|"
_BRACKETED = re.compile(r"([^\[(]*)[\[(]([^\])]*)[\])]\s*")
# After a column's name these are units, so `x_ft` is refused where `x_raw` is another column.
_UNIT_WORDS = re.compile(r"[numcdk]?[msavw]|in|inch|inches|ft|mils?|px|min|h|ipm|frames?|%")
_SPELT_OUT = {
    "nano": "n", "micro|μ": "u", "milli": "m", "centi": "c", "deci": "d", "kilo": "k",
    "sec(ond)?s?": "s", "minutes?": "min", "hours?": "h", "days?": "d", "amp([eè]re)?s?": "a",
    "volts?": "v", "met(er|re)s?": "m", "lit(er|re)s?": "l", "^inch(es)?(?=.*min)": "in",
    " per ": "/", "(?<=[av]) ?(dc|rms)$": "",
}  # fmt: skip
_STAMP_FORM = re.compile(r"mm:ss|utc|gmt|local|iso", re.IGNORECASE)


@dataclass(frozen=True)
class Column:
    """A column to look for, under its name or else the first alias that the table has.

    `units` maps each unit that a header may state to its factor; with none stated it is 1.
    Of the columns marked `one_of`, a table needs at least one. A `title` replaces the names,
    and a `unit` the header's. A column with `stamps` may hold dates and times, as seconds.
    """

    name: str
    aliases: Sequence[str] = ()
    units: Mapping[str, float] = field(default_factory=dict)
    required: bool = True
    text: bool = False
    one_of: bool = False
    title: str = ""
    unit: str = ""
    stamps: bool = False

    def factor(self, unit: str) -> float | None:
        known = {_unit_key(name): factor for name, factor in self.units.items()}
        return known.get(_unit_key(unit))


@dataclass(frozen=True)
class Place:
    column: Column
    index: int
    title: str
    unit: str
    factor: float


@dataclass(frozen=True)
class Layout:
    separator: str
    titles: list[str]
    places: list[Place]
    lines: int  # before the first row of values


class Table(dict[str, np.ndarray]):
    """Columns by name. `units` has the unit that the file states for each, or ""."""

    def __init__(self, layout: Layout) -> None:
        self.titles = layout.titles
        self.units = {place.column.name: place.unit for place in layout.places}


@dataclass(frozen=True)
class _Header:
    number: int
    separator: str
    titles: list[str]
    found: dict[str, list[tuple[int, str]]]


def find_layout(lines: Sequence[str], columns: Sequence[Column]) -> Layout:
    header = _best_header(lines, columns)
    number, separator, titles, found = header.number, header.separator, header.titles, header.found
    if missing := _missing(columns, found):
        seen = f"the nearest is '{', '.join(titles)[:120]}'" if titles else "the file is empty"
        raise InputError(f"no header row has a column {missing} ({seen}): name the columns")
    below = _cells(lines[number + 1], separator) if number + 1 < len(lines) else []
    units = _unit_row(below, found, columns)
    places = [_place(c, found[c.name], titles, units) for c in columns if c.name in found]
    return Layout(separator, titles, places, number + 1 + bool(units))


def has_columns(lines: Sequence[str], columns: Sequence[Column]) -> bool:
    return not _missing(columns, _best_header(lines, columns).found)


def count_columns(lines: Sequence[str], columns: Sequence[Column]) -> int:
    return len(_best_header(lines, columns).found)


def find_titles(lines: Sequence[str], columns: Sequence[Column]) -> list[str]:
    return _best_header(lines, columns).titles


def _best_header(lines: Sequence[str], columns: Sequence[Column]) -> _Header:
    """The first of the lines that name the most columns, and then have the most titles."""
    headers: list[_Header] = []
    for number, line in enumerate(lines):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"line {number + 1} is too long for a table: give a CSV file")
        if not line.strip() or (headers and not re.search(r"[^\W\d_eE]", line)):
            continue
        splits = [(separator, _cells(line, separator)) for separator in _SEPARATORS]
        splits = [(separator, cells) for separator, cells in splits if len(cells) > 1] or splits[:1]
        own = [_Header(number, sep, cells, _match(cells, columns)) for sep, cells in splits]
        # Blanks separate only if nothing else does, and a title such as "Current and voltage of
        # weld 7" must not pass for a header.
        separated = any(header.found and len(header.titles) > 1 for header in own)
        spaced = _cells(line, " ")
        if not separated and _spaced_like_a_header(spaced, lines[number + 1 : number + 9]):
            own.append(_Header(number, " ", spaced, _match(spaced, columns)))
        headers += own

    def merit(header: _Header) -> tuple[bool, int, int]:
        words = sum(title[:1].isalpha() for title in header.titles)
        return not _missing(columns, header.found), len(header.found), words

    return max(headers, key=merit, default=_Header(0, ",", [], {}))


def _missing(columns: Sequence[Column], found: Collection[str]) -> str:
    """The names of what the table lacks, for a message."""
    lacking = [c for c in columns if c.required and not c.one_of and c.name not in found]
    names = [c.title or " or ".join([c.name, *c.aliases][:4]) for c in lacking]
    choices = [c for c in columns if c.one_of] or ([] if lacking else columns)
    if choices and not any(c.name in found for c in choices):
        names.append(" or ".join(c.name for c in choices))
    return "; ".join(names)


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip("\n").lstrip("#")
    if separator == " ":
        return re.findall(r"\S+(?: ?[\[(][^\])]{0,20}[\])])?", line)
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _spaced_like_a_header(titles: list[str], below: Sequence[str]) -> bool:
    rows = [line.split() for line in below if line.strip()][:2]
    return bool(rows) and all(len(row) == len(titles) for row in rows)


@lru_cache(maxsize=1024)
def _name_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


@lru_cache(maxsize=1024)
def _unit_key(unit: str) -> str:
    unit = unit[:40].casefold().strip("[]() ").removesuffix(".")
    for word, symbol in _SPELT_OUT.items():
        unit = re.sub(word, symbol, unit)
    return unit.replace(" ", "")


def _match(titles: list[str], columns: Sequence[Column]) -> dict[str, list[tuple[int, str]]]:
    """For each column found, the index and unit of every title that fits its best name."""
    readings: dict[str, list[tuple[int, str, bool]]] = {}
    for index, title in enumerate(title[:200] for title in titles):
        if bracketed := _BRACKETED.fullmatch(title):
            readings.setdefault(_name_key(bracketed[1]), []).append((index, bracketed[2], True))
            continue
        readings.setdefault(_name_key(title), []).append((index, "", True))
        for gap in re.finditer(r"\s+in\s+|[\s_/,]+", title):
            name, unit = title[: gap.start()], title[gap.end() :]
            sure = bool(_UNIT_WORDS.fullmatch(_unit_key(unit)))
            readings.setdefault(_name_key(name), []).append((index, unit, sure))
    found = {}
    for column in columns:
        if column.title in titles and column.title:
            bracketed = _BRACKETED.fullmatch(column.title)
            found[column.name] = [(titles.index(column.title), bracketed[2] if bracketed else "")]
            continue
        for name in [column.title] if column.title else (column.name, *column.aliases):
            fits = [
                (index, unit)
                for index, unit, sure in readings.get(_name_key(name), [])
                if sure or column.factor(unit) is not None
            ]
            if fits:
                found[column.name] = fits
                break
    return found


def _unit_row(
    cells: list[str], found: Mapping[str, list[tuple[int, str]]], columns: Sequence[Column]
) -> dict[int, str]:
    """Loggers often put the units on a line of their own, under the names."""
    numeric = [(c, found[c.name][0][0]) for c in columns if c.name in found and not c.text]
    stated = [(c, index, cells[index]) for c, index in numeric if index < len(cells)]
    has_unit = any(
        c.factor(cell) is not None or _UNIT_WORDS.fullmatch(_unit_key(cell))
        for c, _, cell in stated
        if not re.search(r"\d", cell)
    )
    has_unit |= bool(stated) and {cell.strip("[]()") for cell in cells} - {""} == {"-"}
    has_value = any(re.search(r"\d", cell) and c.factor(cell) is None for c, _, cell in stated)
    if not has_unit or has_value:
        return {}
    return {index: cell.strip("[]()-") for _, index, cell in stated}


def _place(
    column: Column, fits: list[tuple[int, str]], titles: list[str], units: Mapping[int, str]
) -> Place:
    if len(fits) > 1:
        rivals = " and ".join(f"'{titles[index]}'" for index, _ in fits[:2])
        raise InputError(f"both {rivals} could be the column {column.name}: rename one")
    index, unit = fits[0]
    unit = column.unit or unit or units.get(index, "") or _unit_in_name(column, titles[index])
    if column.stamps and _STAMP_FORM.search(unit):
        unit = ""
    factor = column.factor(unit) if _unit_key(unit) and column.units else 1.0
    if factor is None and "\ufffd" in unit:
        raise InputError(f"the title '{titles[index]}' is not UTF-8 text: save as CSV UTF-8")
    if factor is None:
        raise InputError(
            f"the column '{titles[index]}' is in the unknown unit '{unit}': "
            f"use {', '.join(column.units)}"
        )
    return Place(column, index, titles[index], unit.strip(), factor)


def _unit_in_name(column: Column, title: str) -> str:
    """The titles `time_s` and `seconds` state a unit, though each is a name as a whole."""
    if column.title:
        return ""
    if title.casefold() == column.name:
        return next((u for u in column.units if column.name.endswith(f"_{u.lower()}")), "")
    return "" if column.factor(title) is None else title
