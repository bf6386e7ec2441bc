"""Finds the header of a user's table: its line, its separator, and each column's place and unit."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from weld_monitor.core.errors import InputError

MAX_TITLE_LINES = 200
MAX_LINE_CHARACTERS = 100_000
_SEPARATORS = ",;\t| "
_BRACKETED = re.compile(r"([^\[(]*)[\[(]([^\])]*)[\])]\s*")
# After a column's name these are units, so `x_ft` is refused where `x_raw` is another column.
_UNIT_WORDS = re.compile(
    r"[nuμmck]?[msavw]|in|inch|inches|ft|mils?|px|sec|seconds|min|minutes|h|ipm|frames?|%"
)


@dataclass(frozen=True)
class Column:
    """A column to look for, under its name or else the first alias that the table has.

    `units` maps each unit that a header may state to its factor; with none stated it is 1.
    """

    name: str
    aliases: Sequence[str] = ()
    units: Mapping[str, float] = field(default_factory=dict)
    required: bool = True
    text: bool = False

    def factor(self, unit: str) -> float | None:
        known = {_unit_key(name): factor for name, factor in self.units.items()}
        return known.get(_unit_key(unit))


@dataclass(frozen=True)
class Place:
    column: Column
    index: int
    factor: float


@dataclass(frozen=True)
class Layout:
    separator: str
    titles: list[str]
    places: list[Place]
    lines: int  # before the first row of values


def find_layout(lines: Sequence[str], columns: Sequence[Column]) -> Layout:
    """The first of the lines that names every required column is the header."""
    nearest: tuple[int, list[str], list[Column]] = (-1, [], [c for c in columns if c.required])
    for number, line in enumerate(lines):
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(f"line {number + 1} is too long for a table: give a CSV file")
        splits = [(separator, _cells(line, separator)) for separator in _SEPARATORS]
        # A title such as "Current and voltage of weld 7" must not pass for a header.
        if not _spaced_like_a_header(splits[-1][1], lines[number + 1 :]):
            splits.pop()
        matches = [(sep, cells, _match(cells, columns)) for sep, cells in splits]
        separator, titles, found = max(matches, key=lambda match: len(match[2]))
        missing = [c for c in columns if c.required and c.name not in found]
        if found and not missing:
            below = _cells(lines[number + 1], separator) if number + 1 < len(lines) else []
            units = _unit_row(below, found, columns)
            places = [_place(c, found[c.name], titles, units) for c in columns if c.name in found]
            return Layout(separator, titles, places, number + 1 + bool(units))
        if line.strip() and len(found) > nearest[0]:
            nearest = (len(found), titles, missing)
    _, titles, missing = nearest
    names = [" or ".join([c.name, *c.aliases][:4]) for c in missing or columns]
    seen = f"the nearest is '{', '.join(titles)[:120]}'" if titles else "the file is empty"
    raise InputError(f"no header row has a column {'; '.join(names)} ({seen}): name the columns")


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip("\n").lstrip("#")
    if separator == " ":
        return re.findall(r"\S+(?: ?[\[(][^\])]{0,20}[\])])?", line)
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _spaced_like_a_header(titles: list[str], below: Sequence[str]) -> bool:
    rows = [line.split() for line in below if line.strip()][:2]
    return bool(rows) and all(len(row) == len(titles) for row in rows)


def _name_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _unit_key(unit: str) -> str:
    return unit.casefold().strip("[]() ").replace(" ", "").replace("μ", "u")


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
            sure = bool(_UNIT_WORDS.fullmatch(unit.casefold()))
            readings.setdefault(_name_key(name), []).append((index, unit, sure))
    found = {}
    for column in columns:
        for name in (column.name, *column.aliases):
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
    )
    has_unit |= bool(stated) and all(cell.strip("[]()") == "-" for cell in cells)
    if not has_unit or any(re.search(r"\d", cell) for _, _, cell in stated):
        return {}
    return {index: cell.strip("[]()-") for _, index, cell in stated}


def _place(
    column: Column, fits: list[tuple[int, str]], titles: list[str], units: Mapping[int, str]
) -> Place:
    if len(fits) > 1:
        rivals = " and ".join(f"'{titles[index]}'" for index, _ in fits[:2])
        raise InputError(f"both {rivals} could be the column {column.name}: rename one")
    index, unit = fits[0]
    unit = unit or units.get(index, "")
    factor = column.factor(unit) if _unit_key(unit) and column.units else 1.0
    if factor is None:
        raise InputError(
            f"the column '{titles[index]}' is in the unknown unit '{unit}': "
            f"use {', '.join(column.units)}"
        )
    return Place(column, index, factor)
