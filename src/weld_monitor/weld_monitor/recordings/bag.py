"""A bag as a recording: each topic is a stream."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.samples import TopicDecoder
from weld_monitor.messages import codec
from weld_monitor.recordings.recording import Stream, TimedSample


class BagRecording:
    holds_whole_weld = False

    def __init__(self, path: Path) -> None:
        self.bag = Bag(path)
        self.path, self.start_ns = self.bag.path, self.bag.start_ns
        self.streams: Mapping[str, Stream] = {
            topic: Stream(topic, type_name, codec.kind_of(type_name))
            for topic, type_name in self.bag.topics.items()
        }
        self.dropped: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}

    def assumed(self, stream: str) -> str:
        return ""

    def read(self, streams: Collection[str]) -> Iterator[TimedSample]:
        kinds = {name: kind for name in streams if (kind := self.streams[name].sample_type)}
        decoder = TopicDecoder(self.bag, kinds)
        self.dropped, self.reasons = decoder.dropped, decoder.reasons
        return map(TimedSample._make, decoder.samples())
