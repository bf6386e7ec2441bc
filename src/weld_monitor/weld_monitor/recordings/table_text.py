"""Splits the text under a table's header into cells, with Arrow's CSV parser."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from weld_monitor.core.errors import InputError
from weld_monitor.recordings.table_cells import Cells, decimal_mark, read_numbers, read_texts
from weld_monitor.recordings.table_header import MAX_LINE_CHARACTERS, Layout, Table
from weld_monitor.recordings.table_stamps import Stamps, are_stamps

_BLOCK_CHARACTERS = 1 << 20
_MOST_LINES_IN_A_CELL = 1000


def read_rows(head: Sequence[str], file: TextIO, layout: Layout) -> Table:
    """The rows that begin in the `head` and go on in the `file`, a block at a time."""
    numeric = [place for place in layout.places if not place.column.text]
    texts: dict[str, list[str]] = {p.column.name: [] for p in layout.places if p.column.text}
    numbers = {place.column.name: bytearray() for place in numeric}  # these grow with no copy
    stamps: dict[str, Stamps] = {}
    mark, line = "", layout.lines + 1
    for block in _blocks("".join(head[layout.lines :]), file, layout):
        lines = block.count("\n")
        plain = _plain_numbers(block, layout, mark) if mark and not (texts or stamps) else None
        if plain and len(plain) == lines:
            for place in numeric:
                values = plain[str(place.index)].to_numpy() * place.factor
                numbers[place.column.name] += values.data
        else:
            columns = _cells(block, line, layout)
            for name, cells in columns.items():
                if cells.place.column.stamps and not numbers[name] and are_stamps(cells):
                    stamps.setdefault(name, Stamps())
            in_numbers = [columns[name] for name in numbers if name not in stamps]
            mark = mark or decimal_mark(in_numbers, layout.separator)
            for name, cells in columns.items():
                if name in texts:
                    texts[name] += read_texts(cells)
                elif name in stamps:
                    numbers[name] += stamps[name].read(cells).data
                else:
                    numbers[name] += read_numbers(cells, mark).data
        line += lines
    table = Table(layout)
    for name in (place.column.name for place in layout.places):
        table[name] = (
            np.array(texts[name], object) if name in texts else np.frombuffer(numbers[name])
        )
    for name, column in stamps.items():
        column.add_dates(table[name])
        table.units[name] = column.form
    return table


def _blocks(block: str, file: TextIO, layout: Layout) -> Iterator[str]:
    """Whole rows, each with its line end."""
    separator = layout.separator
    while block := block + file.read(_BLOCK_CHARACTERS):
        ends = [file.readline(MAX_LINE_CHARACTERS)]
        quotes = (block + ends[0]).count('"') if '"' in block else ends[0].count('"')
        while quotes % 2 and len(ends) < _MOST_LINES_IN_A_CELL:
            ends.append(file.readline(MAX_LINE_CHARACTERS))
            quotes += ends[-1].count('"')
        if MAX_LINE_CHARACTERS in map(len, ends):
            raise InputError("a line is too long for a table: give a CSV file")
        block = _without_cut_stamp(block + "".join(ends), layout).removesuffix("\n") + "\n"
        # Arrow takes neither a run of blanks for one separator, nor blanks before a quote.
        if separator == " ":
            block = block.replace("\t", " ")
            while "  " in block:
                block = block.replace("  ", " ")
            block = block.replace(" \n", "\n").replace("\n ", "\n").lstrip(" ")
        elif quotes:
            block = block.replace(f'{separator} "', f'{separator}"')
        elif block.partition("\n")[0].count(separator) == len(layout.titles):
            block = block.replace(f"{separator}\n", "\n")  # quicker than mending each row
        yield block
        block = ""


def _without_cut_stamp(block: str, layout: Layout) -> str:
    """A logger that loses power may stop in the middle of a row's time."""
    rows, line_end, last = block.rpartition("\n")
    begins_with_time = any(place.column.stamps and place.index == 0 for place in layout.places)
    has_one_cell = layout.separator not in last.replace("\t", layout.separator) and '"' not in last
    is_cut = begins_with_time and has_one_cell and len(layout.titles) > 1
    return rows + line_end if is_cut else block


def _parse(block: str, layout: Layout, on_ragged: Any = None, **convert: Any) -> pa.Table:
    names = [str(index) for index in range(len(layout.titles))]
    data = block.encode()
    return csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(
            delimiter=layout.separator, ignore_empty_lines=False, invalid_row_handler=on_ragged
        ),
        csv.ConvertOptions(**{"column_types": dict.fromkeys(names, pa.string())} | convert),
    )


def _plain_numbers(block: str, layout: Layout, mark: str) -> pa.Table | None:
    """The quick way, for full rows of plain numbers."""
    types = {str(place.index): pa.float64() for place in layout.places}
    options = {"column_types": types, "include_columns": list(types), "null_values": []}
    try:
        return _parse(block, layout, decimal_point=mark, **options)
    except pa.ArrowInvalid:
        return None


def _cells(block: str, first_line: int, layout: Layout) -> dict[str, Cells]:
    """The text of each column, without empty rows, comments, totals and repeats of the header."""
    _check_quotes(block, first_line, layout.separator)
    columns = [pc.utf8_trim_whitespace(c) for c in _even_rows(block, first_line, layout).columns]
    rows = pc.binary_join_element_wise(*columns, "\0")
    heights = 1 + pc.count_substring(rows, "\n").to_numpy()
    lines = first_line + heights.cumsum() - heights
    empty = pc.match_substring_regex(rows, r"(?i)^(#[^\x00]*)?\x00*$|^(grand )?total:?\x00")
    kept = pc.invert(pc.or_(empty, pc.equal(rows, "\0".join(layout.titles))))
    lines = lines[kept.to_numpy()]
    return {
        place.column.name: Cells(columns[place.index].filter(kept).combine_chunks(), lines, place)
        for place in layout.places
    }


def _check_quotes(block: str, first_line: int, separator: str) -> None:
    """Arrow lets an open quote swallow the rows below it without a word."""
    gap = re.escape(separator)
    quoted = rf'"(?<![^\n{gap}]")[^"]*(?:""[^"]*)*(" *(?=[\n{gap}]))?'
    for cell in re.finditer(quoted, block):
        if not cell[1] and "\n" in cell[0]:
            line = first_line + block.count("\n", 0, cell.start())
            raise InputError(f"line {line} opens a quote that never ends: close it")


def _even_rows(block: str, first_line: int, layout: Layout) -> pa.Table:
    """Arrow can only skip a row that lacks its last, empty cells or has spare ones: mend those."""
    separator, width = layout.separator, len(layout.titles)
    ragged: list[Any] = []

    def set_aside(row: Any) -> str:
        ragged.append(row)
        return "skip"

    even = _parse(block, layout, set_aside)
    mended = []
    for row in ragged:
        text = row.text.rstrip(separator + " ")
        cells = row.actual_columns - row.text.count(separator, len(text))
        # Between blanks, a missing cell could be any of them.
        if cells > width or (separator == " " and not text.startswith("#")):
            line = first_line + f"\n{block}".partition(f"\n{row.text}\n")[0].count("\n")
            raise InputError(
                f"line {line} ('{text[:60]}') has {cells} cells under {width} titles: "
                "give each column a title, and do not use the separator inside a value"
            )
        mended.append(text + separator * (width - cells) + "\n")
    if not mended:
        return even
    is_ragged = np.zeros(len(even) + len(ragged), bool)
    is_ragged[[row.number - 1 for row in ragged]] = True
    both = pa.concat_tables([even, _parse("".join(mended), layout)])
    return both.take(is_ragged.argsort(kind="stable").argsort())
