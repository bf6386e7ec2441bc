"""Prints a command's rows as a table or as JSON lines, while they are being made."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from weld_monitor.core.plain import plain
from weld_monitor.core.text import printable

# A table takes its column widths from this many rows, so that long output needs no memory.
_SIZING_ROWS = 200


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, dict):
        return " ".join(f"{key}={_cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return printable(str(value))


@contextmanager
def libraries_print_to_stderr() -> Iterator[None]:
    """Fast DDS writes its errors to standard output, where they would spoil a command's JSON."""
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(output, 1)
        os.close(output)


def print_rows(
    rows: Iterable[Mapping[str, Any]], as_json: bool, columns: Sequence[str] | None = None
) -> None:
    """JSON has every key; the table has `columns`, by default those of the first row."""
    if as_json:
        for row in rows:
            print(json.dumps(plain(row)))
        return
    remaining = iter(rows)
    first = list(islice(remaining, _SIZING_ROWS))
    if not first:
        return
    names = list(columns or first[0])
    lines = ([_cell(plain(row.get(name))) for name in names] for row in chain(first, remaining))
    head = [[printable(name) for name in names], *islice(lines, len(first))]
    widths = [max(map(len, column)) for column in zip(*head, strict=True)]
    for cells in chain(head, lines):
        print("  ".join(map(str.ljust, cells, widths)).rstrip())
