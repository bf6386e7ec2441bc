"""The samples in a bag: finds their topics, decodes them, and drops what is bad."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from weld_monitor.bags.reader import Bag
from weld_monitor.bags.storage import Message
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.messages import audio, codec
from weld_monitor.samples import CellState, Frame, Profile, Sound, Waveform

DEFAULT_NAMES: dict[type, tuple[str, ...]] = {
    Frame: ("image_raw", "image_raw/compressed"),
    Profile: ("profile",),
    Sound: ("audio", "audio_stamped"),
    CellState: ("cell_state",),
    Waveform: ("waveform",),
}
_log = logging.getLogger(__name__)


def ending_in(name: str, topics: Collection[str]) -> list[str]:
    exact = [topic for topic in topics if topic.lstrip("/") == name.lstrip("/")]
    return exact or [topic for topic in topics if topic.endswith(f"/{name}")]


def find_topic(bag: Bag, kind: type, name: str | None = None) -> str | None:
    """The topic that carries a class of sample. A relative `name` matches under any namespace."""
    types = codec.type_names(kind)
    candidates = sorted(topic for topic, type_name in bag.topics.items() if type_name in types)
    if name:
        matches = ending_in(name, candidates)
        if not matches:
            choice = f"choose from {', '.join(candidates)}" if candidates else "it has none"
            raise InputError(f"{bag.path} has no {types[0]} topic '{name}'; {choice}")
    else:
        named = (
            [topic for topic in candidates if f"/{topic}".endswith(f"/{default}")]
            for default in DEFAULT_NAMES.get(kind, ())
        )
        matches = next(filter(None, named), candidates)
    if len(matches) > 1:
        raise InputError(
            f"{bag.path} has several topics that could carry the {kind.__name__} samples: "
            f"{', '.join(matches)}; name the one to use"
        )
    return matches[0] if matches else None


class TopicDecoder:
    """Decodes the messages of chosen topics, and counts those that it has to drop.

    `dropped` and `reasons` (the first of each) are by topic. Read the topics in `needed`.
    """

    def __init__(self, bag: Bag, kinds: Mapping[str, type]) -> None:
        self._bag = bag
        self.dropped: Counter[str] = Counter()
        self.reasons: dict[str, str] = {}
        self._decoders = {topic: codec.Decoder(kind) for topic, kind in kinds.items()}
        self._described: dict[str, list[codec.Decoder]] = {}
        for topic, decoder in self._decoders.items():
            info = codec.info_topic(topic)
            if kinds[topic] is Sound and bag.topics.get(info) == audio.AUDIO_INFO:
                self._described.setdefault(info, []).append(decoder)
        self.needed = {*self._decoders, *self._described}
        # AudioInfo comes only every 5 s, and holds for the sound before it too.
        for info in self._described:
            if first := next(bag.messages([info]), None):
                self.decode(first)
                self.dropped.clear()

    def decode(self, message: Message) -> Any:
        """The sample, or None."""
        topic, type_name, _, data = message
        try:
            if topic in self._decoders:
                return self._decoders[topic].decode(type_name, data)
            for decoder in self._described.get(topic, ()):
                decoder.decode(type_name, data)
        except InputError as error:
            self.dropped[topic] += 1
            self.reasons.setdefault(topic, str(error))
        return None

    def samples(self) -> Iterator[tuple[float, str, Any]]:
        """(seconds from the bag's first message, topic, sample), with a warning for a bad topic."""
        warned = set()
        for message in self._bag.messages(self.needed):
            sample = self.decode(message)
            if sample is not None:
                yield (message.time_ns - self._bag.start_ns) / 1e9, message.topic, sample
            elif message.topic in self.reasons and message.topic not in warned:
                warned.add(message.topic)
                place = f"{self._bag.path}: dropping bad messages of {message.topic}"
                _log.warning("%s", printable(f"{place}: {self.reasons[message.topic]}"))


class Samples:
    """Iterates over (seconds from the bag's first message, sample).

    `topics` maps each class that was found to its topic. `dropped` counts bad messages by topic
    as they are met, and `reasons` has the first cause for each.
    """

    def __init__(self, bag: Bag, kinds: Collection[type], names: Mapping[type, str]) -> None:
        self.bag = bag
        found = {kind: find_topic(bag, kind, names.get(kind)) for kind in kinds}
        self.topics = {kind: topic for kind, topic in found.items() if topic}
        self._decoder = TopicDecoder(bag, {topic: kind for kind, topic in self.topics.items()})
        self.dropped, self.reasons = self._decoder.dropped, self._decoder.reasons
        self._stream = ((time_s, sample) for time_s, _, sample in self._decoder.samples())

    def __iter__(self) -> "Samples":
        return self

    def __next__(self) -> tuple[float, Any]:
        return next(self._stream)


def read_samples(
    bag: Bag | str | Path, kinds: Collection[type], topics: Mapping[type, str] | None = None
) -> Samples:
    """A class with no topic in the bag gives no samples, unless `topics` names one for it."""
    return Samples(bag if isinstance(bag, Bag) else Bag(bag), kinds, topics or {})
