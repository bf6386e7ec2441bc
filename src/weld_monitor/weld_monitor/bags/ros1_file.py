"""Reads ROS 1 bags. Messages of the types that the monitor decodes are converted to CDR."""

import struct
from collections.abc import Collection, Iterator
from pathlib import Path

from rosbags.rosbag1 import Reader, ReaderError
from rosbags.rosbag1.reader import IndexData
from rosbags.serde import SerdeError

from weld_monitor.bags.storage import Arrival, Message, Warn
from weld_monitor.core.errors import InputError
from weld_monitor.messages import audio, cdr, codec
from weld_monitor.messages.stored import Definition

_DAMAGE = (ReaderError, AssertionError, ValueError, RuntimeError, LookupError, struct.error)


def _is_converted(type_name: str) -> bool:
    return bool(codec.kind_of(type_name)) or type_name == audio.AUDIO_INFO


def _position(entry: IndexData) -> int:
    return (entry.chunk_pos << 32) + entry.offset


def _as_cdr(type_name: str, data: bytes) -> bytes | memoryview:
    if not _is_converted(type_name):
        return data
    cdr.definition(type_name)
    try:
        return cdr.store().ros1_to_cdr(data, type_name)
    except SerdeError:
        return b""  # the decoder refuses and counts it


class Ros1File:
    def __init__(self, path: Path, warn: Warn) -> None:
        self._path, self._warn = path, warn
        try:
            with Reader(path) as reader:
                self.topics = {each.topic: each.msgtype for each in reader.connections}
                self.definitions = {
                    each.msgtype: Definition("ros1msg", each.msgdef.data)
                    for each in reader.connections
                    if not _is_converted(each.msgtype)
                }
        except (*_DAMAGE, OSError) as error:
            raise InputError(
                f"{path.name} cannot be read as a ROS 1 bag ({error}); "
                "if it was cut short, run 'rosbag reindex' on it"
            ) from None

    def arrivals(self) -> Iterator[Arrival]:
        with Reader(self._path) as reader:
            yield from sorted(
                (_position(entry), source.topic, entry.time)
                for source in reader.connections
                for entry in reader.indexes[source.id]
            )

    def messages(self, topics: Collection[str], positions: range) -> Iterator[Message]:
        try:
            with Reader(self._path) as reader:
                wanted = [each for each in reader.connections if each.topic in topics]
                for source in wanted:
                    index = reader.indexes[source.id]
                    index[:] = [entry for entry in index if _position(entry) in positions]
                for source, time_ns, data in reader.messages(wanted) if wanted else ():
                    yield Message(
                        source.topic, source.msgtype, time_ns, _as_cdr(source.msgtype, data)
                    )
        except (*_DAMAGE, OSError) as error:
            self._warn(f"{self._path.name} is damaged ({error}); skipping the rest of it")
