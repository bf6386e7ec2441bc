"""Label files: which stretch of which bag shows what."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import snake_case
from weld_monitor.recordings.tables import Column, read_table

LABEL_FILE = "labels.csv"
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "min": 60.0}
_COLUMNS = (
    Column("bag", ("file", "path", "recording"), required=False, text=True),
    Column("label", ("class", "defect"), text=True),
    Column("start_s", ("start", "from", "begin", "start_time"), _SECONDS, required=False),
    Column("end_s", ("end", "to", "stop", "end_time"), _SECONDS, required=False),
)


@dataclass(frozen=True)
class Span:
    """Times count from the bag's first message. The start is in the span, and the end is not."""

    bag: Path
    label: str
    start_s: float = 0.0
    end_s: float = math.inf


def read_spans(path: Path | str) -> list[Span]:
    """The spans of a label file, or of the one inside a bag's folder."""
    path = Path(path) / LABEL_FILE if Path(path).is_dir() else Path(path)
    table = read_table(path, _COLUMNS)
    spans = []
    for number, values in enumerate(zip(*table.values(), strict=True), 1):
        row = dict(zip(table, values, strict=True))
        start_s, end_s = float(row.get("start_s", math.nan)), float(row.get("end_s", math.nan))
        span = Span(
            path.parent / row.get("bag", "").replace("\\", "/"),
            snake_case(row["label"]),
            0.0 if math.isnan(start_s) else start_s,
            math.inf if math.isnan(end_s) else end_s,
        )
        place = f"{path}: row {number}"
        if not span.label:
            raise InputError(f"{place} has no label: give one, such as good")
        if not row.get("bag") and any(table.get("bag", ())):
            raise InputError(f"{place} names no bag, though other rows do: name it")
        if not span.bag.exists():
            raise InputError(f"{place}: no bag at '{span.bag}': give its path from this file")
        if not 0 <= span.start_s < span.end_s:
            raise InputError(
                f"{place} runs from {span.start_s:g} to {span.end_s:g} s: "
                "give a start of 0 or more, and an end after it"
            )
        spans.append(span)
    return spans


def samples_in_spans(
    spans: Iterable[Span], kinds: Sequence[type], topics: Any = None
) -> Iterator[tuple[Span, float, Any]]:
    """`(span, seconds, sample)` for each sample inside a span. Each bag is read once, in order.

    A sample inside two spans comes once for each.
    """
    from weld_monitor.bags.samples import read_samples

    by_bag: dict[Path, list[Span]] = {}
    for span in dict.fromkeys(spans):
        by_bag.setdefault(span.bag.resolve(), []).append(span)
    for bag, own in by_bag.items():
        last_s = max(span.end_s for span in own)
        for seconds, sample in read_samples(bag, tuple(kinds), topics):
            if seconds >= last_s:
                break
            yield from ((s, seconds, sample) for s in own if s.start_s <= seconds < s.end_s)
