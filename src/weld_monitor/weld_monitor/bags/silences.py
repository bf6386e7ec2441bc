"""Tells a recorder's clock that was set forward from a real silence, by the sensors' stamps."""

import struct
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from weld_monitor.bags.clock import Place, Silence
from weld_monitor.bags.storage import PAST_ALL_POSITIONS, Message, Storage
from weld_monitor.messages import audio, codec

# The two bytes that name little-endian CDR, and a header's seconds and nanoseconds.
_STAMP = struct.Struct("<2s2xiI")
_LITTLE_ENDIAN = b"\0\1"
# A recorder that only stalled has caught up within this many messages.
_MESSAGES_AFTER = 200
_JITTER_NS = 10**8


class _Times(NamedTuple):
    stamp_ns: int
    delay_ns: int  # from the stamp to the log time


def _times_of(message: Message) -> _Times | None:
    """None if it has no stamp."""
    has_header = codec.kind_of(message.type_name) and message.type_name != audio.AUDIO_DATA
    if not has_header or len(message.data) < _STAMP.size:
        return None
    encapsulation, seconds, nanoseconds = _STAMP.unpack_from(message.data)
    if encapsulation != _LITTLE_ENDIAN or not (seconds or nanoseconds):
        return None
    stamp_ns = seconds * 10**9 + nanoseconds
    return _Times(stamp_ns, int(message.time_ns) - stamp_ns)


def _times(files: Sequence[Storage], topic: str, start: Place, count: int) -> list[_Times]:
    """Of the topic's first messages from a place on."""
    number, position = start
    messages = chain.from_iterable(
        file.messages([topic], range(0 if index else position, PAST_ALL_POSITIONS))
        for index, file in enumerate(files[number:])
    )
    return [times for times in map(_times_of, islice(messages, count)) if times]


def clock_step_ns(files: Sequence[Storage], silence: Silence) -> int:
    """By how much the clock was set, if no sensor's stamps show the silence. Otherwise 0."""
    steps_ns = []
    for topic, last in silence.last.items():
        before = _times(files, topic, last, 1)
        after = _times(files, topic, silence.place, _MESSAGES_AFTER) if before else []
        # Stamps that stand still would show no silence, however real it was.
        if after and after[0].stamp_ns > before[0].stamp_ns:
            steps_ns.append(min(each.delay_ns for each in after) - before[0].delay_ns)
            if abs(steps_ns[-1] - silence.size_ns) > _JITTER_NS:
                return 0
    return min(*steps_ns, silence.size_ns) if steps_ns else 0
