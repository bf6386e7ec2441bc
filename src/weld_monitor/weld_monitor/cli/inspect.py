"""weld inspect: counts each stream's samples by reading them, and says which can be used."""

import argparse
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from weld_monitor.app.suggestions import suggest_for_bag, suggest_for_table
from weld_monitor.bags.samples import TopicDecoder
from weld_monitor.cli.output import print_rows
from weld_monitor.core.errors import InputError
from weld_monitor.core.progress import progress
from weld_monitor.core.text import printable
from weld_monitor.recordings.bag import BagRecording
from weld_monitor.recordings.opening import find_recordings, open_recording
from weld_monitor.recordings.reading import SENSOR_NAMES
from weld_monitor.recordings.recording import Recording, Stream
from weld_monitor.samples import REPEATED
from weld_monitor.sensors.cell.settings import TRANSFORMS_TOPIC
from weld_monitor.sensors.cell.suggest import Suggestions, as_yaml

_COLUMNS = ("topic", "type", "messages", "rate_hz", "use", "usable", "reason")
_BAD_INPUT = 2
_log = logging.getLogger(__name__)
Row = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recordings",
        nargs="+",
        type=Path,
        metavar="RECORDING",
        help="a bag, a video, a sound file, a table, a weld folder, or a folder of them",
    )


def run(args: argparse.Namespace) -> int:
    paths = find_recordings(args.recordings)
    rows: list[Row] = []
    failed = False
    advice: Suggestions = {}
    for path in paths:
        try:
            recording = open_recording(path)
            own = _topics(recording) if isinstance(recording, BagRecording) else _files(recording)
            suggestions = _suggestions(recording)
            rows += [
                row | {"recording": path, "signals": _of_stream(suggestions, row)} for row in own
            ]
            advice = advice or suggestions
        except (InputError, OSError) as error:
            if len(paths) == 1 and (lines := as_yaml(suggest_for_table(path))):
                mapping = f"cell: {{signals: {{{', '.join(lines)}}}}}"
                raise InputError(printable(f"{error}, or give the recipe {mapping}")) from None
            if len(paths) == 1:
                raise
            _log.error("%s", printable(str(error)))
            rows.append(dict.fromkeys(_COLUMNS) | {"reason": str(error), "recording": path})
            failed = True
    columns = ["recording", *_COLUMNS] if len(paths) > 1 else list(_COLUMNS)
    if any("files" in row for row in rows):
        columns[-1:] = ["files", "assumed", "reason"]
    print_rows(rows, args.json, columns)
    if advice and not args.json:
        print(
            "\nThese seem to be the cell's signals. Check their units, and add them to the recipe:"
        )
        print("\ncell:\n  signals:", *map(printable, as_yaml(advice)), sep="\n    ")
    return _BAD_INPUT if failed else 0


def _suggestions(recording: Recording) -> Suggestions:
    if isinstance(recording, BagRecording):
        return suggest_for_bag(recording.bag)
    logs = (each for each in recording.streams.values() if each.format in ("log", "table"))
    found = (suggest_for_table(file) for log in logs for file in log.files)
    return {name: keys for own in found for name, keys in own.items()}


def _of_stream(suggestions: Suggestions, row: Row) -> Suggestions:
    if "files" in row:
        return suggestions if row["type"] in ("log", "table") else {}
    return {
        name: keys
        for name, keys in suggestions.items()
        if keys.get("topic", TRANSFORMS_TOPIC) == row["topic"]
    }


class _Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._first_s: dict[str, float] = {}
        self._last_s: dict[str, float] = {}

    def add(self, stream: str, time_s: float) -> None:
        self.counts[stream] += 1
        self._first_s.setdefault(stream, time_s)
        self._last_s[stream] = time_s

    def row(self, stream: Stream) -> Row:
        name, count = stream.name, self.counts[stream.name]
        span_s = self._last_s[name] - self._first_s[name] if count else 0
        return {
            "topic": name,
            "type": stream.format,
            "messages": count,
            "rate_hz": (count - 1) / span_s if span_s else None,
            "use": SENSOR_NAMES.get(stream.sample_type),
        }


def _topics(recording: BagRecording) -> Iterator[Row]:
    """Counts the messages of every topic, also of those that the monitor does not read."""
    bag, streams, tally = recording.bag, recording.streams, _Tally()
    kinds = {
        name: kind
        for name, s in streams.items()
        if (kind := s.sample_type) and kind in SENSOR_NAMES
    }
    decoder = TopicDecoder(bag, kinds)
    for message in progress(bag.messages(), "Reading"):
        tally.add(message.topic, (message.time_ns - bag.start_ns) / 1e9)
        decoder.decode(message)
    for topic in sorted(streams):
        unread = None if topic in decoder.needed else "not a sensor message that the monitor reads"
        yield tally.row(streams[topic]) | {
            "usable": tally.counts[topic] - decoder.dropped[topic] if topic in kinds else None,
            "reason": decoder.reasons.get(topic) or unread,
        }


def _files(recording: Recording) -> Iterator[Row]:
    """Each stream is read by itself, so that it is counted to its own end."""
    tally = _Tally()
    for name, stream in sorted(recording.streams.items()):
        assumed = ""
        with suppress(InputError):  # the stream's reason says the same
            for time_s, _, sample in progress(recording.read([name]), name):
                if sample.header.frame_id != REPEATED:
                    tally.add(name, time_s)
            assumed = recording.assumed(name)
        yield tally.row(stream) | {
            "usable": tally.counts[name] if stream.sample_type else None,
            "reason": stream.note or recording.reasons.get(name),
            "files": [file.name for file in stream.files],
            "assumed": assumed or None,
        }
