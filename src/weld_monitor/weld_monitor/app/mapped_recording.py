"""A recording whose cell state is made from the recipe's signals."""

import heapq
import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from operator import attrgetter
from pathlib import Path

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.samples import ending_in
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.recordings.bag import BagRecording
from weld_monitor.recordings.logs import POSITION_COLUMNS, ColumnChoices
from weld_monitor.recordings.opening import open_recording
from weld_monitor.recordings.recording import Recording, Stream, TimedSample
from weld_monitor.samples import CellState, Header
from weld_monitor.sensors.cell.merger import PERIOD_S, SignalMerger
from weld_monitor.sensors.cell.quantities import READINGS
from weld_monitor.sensors.cell.sensor import CELL
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.sensors.cell.source import Heard, Present
from weld_monitor.sensors.cell.topic_signals import TopicSignals

# A frame that cannot be placed after this many messages of /tf is taken to be misspelt.
_TRANSFORMS_TRIED = 5000
# The supervisor has long since seen a gap of this length, so the rest needs no states.
_LONGEST_GAP_S = 3600.0
_log = logging.getLogger(__name__)


def open_mapped(settings: CellSettings, path: Path | str) -> Recording:
    return with_signals(settings, open_recording(path, column_choices(settings)))


def with_signals(settings: CellSettings, recording: Recording) -> Recording:
    """Each kind of recording uses the signals that it can hold: topics, or columns."""
    if isinstance(recording, BagRecording):
        signals = {name: one for name, one in settings.signals.items() if one.source_topic}
        settings = settings.model_copy(update={"signals": signals})
        if topics := _find_topics(recording, TopicSignals(settings)):
            _check_fields(recording.bag, TopicSignals(settings), topics)
            return MappedRecording(recording, settings, topics)
    elif (position := settings.signals.get("position")) and position.column:
        settings = settings.model_copy(update={"signals": {"position": position}})
        return MappedRecording(recording, settings, {})
    return recording


def column_choices(settings: CellSettings) -> ColumnChoices:
    titles, units = {}, {}
    on_values: dict[str, list[str]] = {"arc": [], "scan": []}
    for name, signal in settings.signals.items():
        if signal.column:
            axes = [column.name for column in POSITION_COLUMNS]
            columns = axes if name == "position" else [READINGS.get(name, name)]
            for column, title in zip(columns, signal.parts, strict=False):
                titles[column], units[column] = title, signal.unit
            on_values[name] = [str(value) for value in signal.on_values]
    units = {name: unit for name, unit in units.items() if unit}
    return ColumnChoices(titles, units, on_values["arc"], on_values["scan"])


def _find_topics(recording: BagRecording, signals: TopicSignals) -> dict[str, str]:
    """The recipe's name for each of the bag's mapped topics."""
    matches = {name: ending_in(name, recording.bag.topics) for name in signals.topics}
    found = {topics[0]: name for name, topics in matches.items() if len(topics) == 1}
    # The monitor's own bags hold the merged state, and not its sources.
    if not found and any(each.sample_type is CellState for each in recording.streams.values()):
        return {}
    for name in signals.topics:
        if name not in (*found.values(), *signals.optional):
            choice = ", ".join(sorted(matches[name] or recording.bag.topics)[:40])
            raise InputError(
                f"cell.signals.{next(iter(signals.topics[name]))}: {recording.path} has "
                f"{'more than one' if matches[name] else 'no'} topic '{name}': use one of {choice}"
            )
    return found


def _check_fields(bag: Bag, signals: TopicSignals, topics: dict[str, str]) -> None:
    for topic, name in sorted(topics.items(), key=lambda item: item[1] not in signals.optional):
        for message in islice(bag.messages([topic]), _TRANSFORMS_TRIED):
            signals.check(name, bag.deserialise(message))
            is_placing = any(signal.frame for signal in signals.topics[name].values())
            if not (is_placing and signals.missing_link):
                break
    if signals.missing_link:
        raise InputError(signals.missing_link)


class MappedRecording:
    """The recording's own cell states are completed. If it has none, it gains the stream `cell`."""

    def __init__(self, inner: Recording, settings: CellSettings, topics: dict[str, str]) -> None:
        self._inner, self._settings, self._topics = inner, settings, topics
        self.path, self.start_ns = inner.path, inner.start_ns
        self.holds_whole_weld = inner.holds_whole_weld
        streams = dict(inner.streams)
        if topics and not any(each.sample_type is CellState for each in streams.values()):
            streams[CELL.name] = Stream(CELL.name, "signals", CellState)
        self.streams: Mapping[str, Stream] = streams
        self.dropped: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}

    def assumed(self, stream: str) -> str:
        return self._inner.assumed(stream)

    def read(self, streams: Collection[str]) -> Iterator[TimedSample]:
        self.dropped, self.reasons = Counter(), {}
        samples = self._inner.read([name for name in streams if name in self._inner.streams])
        cell = next((name for name in streams if self.streams[name].sample_type is CellState), "")
        yield from self._with_cell(samples, cell) if cell else samples
        self.holds_whole_weld = self._inner.holds_whole_weld
        self.dropped += self._inner.dropped
        self.reasons |= self._inner.reasons

    def _with_cell(self, samples: Iterator[TimedSample], cell: str) -> Iterator[TimedSample]:
        merger = SignalMerger(self._settings)
        for name in self._settings.live_signals:
            merger.take(Present(name), 0.0)
        has_own_states, due_s, logged = cell in self._inner.streams, 0.0, ""
        for timed in heapq.merge(samples, self._heard(), key=attrgetter("time_s")):
            time_s, stream, sample = timed
            due_s = max(due_s, time_s - _LONGEST_GAP_S)
            while due_s < time_s and not has_own_states:
                yield from self._state(merger, due_s)
                due_s += PERIOD_S
            if isinstance(sample, Heard):
                try:
                    merger.take(sample, time_s)
                except InputError as error:
                    self._drop(stream, error)
            elif stream != cell:
                yield timed
            elif state := merger.completed(sample, time_s):
                yield timed._replace(sample=state)
            if merger.loss and not logged:
                logged = f"{self.path}: at {time_s:.1f} s, {merger.loss}"
                _log.warning("%s", printable(logged))
        if not has_own_states:
            yield from self._state(merger, due_s)

    def _state(self, merger: SignalMerger, time_s: float) -> Iterator[TimedSample]:
        if state := merger.state(Header(self.start_ns + round(time_s * 1e9)), time_s):
            yield TimedSample(time_s, CELL.name, state)

    def _heard(self) -> Iterator[TimedSample]:
        if not isinstance(self._inner, BagRecording):
            return
        bag, signals = self._inner.bag, TopicSignals(self._settings)
        for message in bag.messages(self._topics):
            time_s = (message.time_ns - bag.start_ns) / 1e9
            try:
                for heard in signals.read(self._topics[message.topic], bag.deserialise(message)):
                    yield TimedSample(time_s, message.topic, heard)
            except InputError as error:
                self._drop(message.topic, error)

    def _drop(self, topic: str, error: InputError) -> None:
        self.dropped[topic] += 1
        if topic not in self.reasons:
            self.reasons[topic] = str(error)
            _log.warning("%s", printable(f"{self.path}: dropping from {topic}: {error}"))
