"""Label files: which stretch of which recording shows what."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.core.text import snake_case
from weld_monitor.recordings.folders import files_named, list_folder
from weld_monitor.recordings.opening import find_recordings, open_recording
from weld_monitor.recordings.reading import samples_of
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
    """Times count from the recording's start. The start is in the span, and the end is not."""

    bag: Path
    label: str
    start_s: float = 0.0
    end_s: float = math.inf


def read_spans(path: Path | str) -> list[Span]:
    """The spans of a label file, or of the one inside a folder.

    Rows that name no recording are about that folder, or about each recording in it.
    """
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
        if not (span.bag.exists() or files_named(span.bag)):
            raise InputError(f"{place}: no recording at '{span.bag}': give its path from this file")
        if not 0 <= span.start_s < span.end_s:
            raise InputError(
                f"{place} runs from {span.start_s:g} to {span.end_s:g} s: "
                "give a start of 0 or more, and an end after it"
            )
        spans.append(span)
    if any(table.get("bag", ())) or path.parent in (found := find_recordings([path.parent])):
        return spans
    return [replace(span, bag=recording) for recording in found for span in spans]


def spans_of(
    recordings: Iterable[Path],
    given: Iterable[Path] = (),
    on_error: Callable[[Path, Exception], object] | None = None,
) -> dict[Path, list[Span]]:
    """By resolved path, from the nearest label file that speaks of each recording.

    That lies in the recording, beside it, or above it in one of the `given` batches. With
    `on_error`, a recording whose label file cannot be read is handed to that, and left out.
    """
    batches = [path.resolve() for path in given]
    read = cache(_labels_or_error)
    found = {}
    for recording in (path.resolve() for path in recordings):
        above = (p for p in recording.parents if any(map(p.is_relative_to, batches)))
        for folder in (recording, recording.parent, *above):
            if not (folder / LABEL_FILE).is_file():
                continue
            if isinstance(labels := read(folder), Exception):
                if on_error is None:
                    raise labels
                on_error(recording, labels)
                break
            if own := spans_about(recording, labels):
                found[recording] = own
                break
    return found


def _labels_or_error(folder: Path) -> dict[Path, list[Span]] | Exception:
    try:
        return by_recording(read_spans(folder))
    except (InputError, OSError) as error:
        return error


def by_recording(spans: Iterable[Span]) -> dict[Path, list[Span]]:
    found: dict[Path, list[Span]] = {}
    for span in dict.fromkeys(spans):
        found.setdefault(span.bag.resolve(), []).append(span)
    return found


def spans_about(recording: Path, spans: Mapping[Path, list[Span]]) -> list[Span]:
    """A label of one of a weld's files is the weld's, and that of a weld is its files'."""
    recording = recording.resolve()
    if recording in spans:
        return spans[recording]
    if recording.is_file():
        related = [recording.parent] if list_folder(recording.parent).is_one_weld() else []
    else:
        related = list(recording.iterdir() if recording.is_dir() else files_named(recording))
    return next((spans[path] for path in related if path in spans), [])


def samples_in_spans(
    spans: Iterable[Span], kinds: Sequence[type], topics: Any = None
) -> Iterator[tuple[Span, float, Any]]:
    """`(span, seconds, sample)` for each sample inside a span. Each recording is read once.

    A sample inside two spans comes once for each.
    """
    for path, own in by_recording(spans).items():
        last_s = max(span.end_s for span in own)
        for seconds, sample in samples_of(open_recording(path), kinds, topics):
            if seconds >= last_s:
                break
            yield from ((s, seconds, sample) for s in own if s.start_s <= seconds < s.end_s)
