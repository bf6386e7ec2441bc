"""The chosen welds as CSV, made piece by piece, so that any number of them takes little memory."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from sqlite3 import Row
from typing import Any

from weld_monitor.records import search
from weld_monitor.records.index import RecordIndex
from weld_monitor.records.reviews import UNREADABLE
from weld_monitor.records.search import Selection

_WELDS_A_PIECE = 500
_COLUMNS = (
    *("started", "weld", "job", "part", "seam", "result", "reason", "causes", "stopped", "shadow"),
    *("repairs", "length_mm", "review", "recipe", "recipe_sha256", "folder"),
)


def csv_pieces(index: RecordIndex, chosen: Selection) -> Iterator[bytes]:
    """Oldest first, with a column for each measure that any of the welds has."""
    from weld_monitor.recordings.tables import csv_cell

    measures = search.measures(index, chosen)
    yield _lines([map(csv_cell, [*_COLUMNS, *(f"{sense}.{name}" for sense, name in measures)])])
    for welds in search.oldest_first(index, chosen, _WELDS_A_PIECE):
        yield _lines([*map(csv_cell, _facts(weld)), *_means(weld, measures)] for weld in welds)


def _facts(weld: Row) -> list[Any]:
    facts = {column: weld[column] for column in _COLUMNS}
    facts["started"] = (
        datetime.fromtimestamp(weld["started"]).astimezone().isoformat(" ", "seconds")
    )
    if weld["review"] == UNREADABLE:
        facts["review"] = "(damaged)"
    return list(facts.values())


def _means(weld: Row, measures: list[tuple[str, str]]) -> list[str | None]:
    # The numbers stay text, which saves most of the time. NaN and infinity become empty.
    means = json.loads(weld["means"], parse_float=str, parse_constant=lambda _: None)
    return [means[sense].get(name) if sense in means else None for sense, name in measures]


def _lines(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
