"""Writes an indexed MCAP file without copying the messages.

The mcap package's own writer copies each frame several times while holding the interpreter lock.
"""

import struct
from collections import Counter, defaultdict
from typing import BinaryIO

from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode

from weld_monitor.bags.mcap_file import MAGIC

_CHUNK_BYTES = 2**20
# Opcode and length; channel, sequence, log and publish time.
_MESSAGE = struct.Struct("<BQHIQQ")
# Opcode and length; first and last time, size, no CRC, no compression, and the size again.
_CHUNK = struct.Struct("<BQQQQ8xQ")
_PREFIX_BYTES = 9


def _encoded(*items: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for item in items:
        item.write(builder)
    content: bytes = builder.end()
    return content


class McapWriter:
    """Camera noise barely compresses, so nothing is compressed."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._schemas: list[records.Schema] = []
        self._channels: list[records.Channel] = []
        self._chunk_indexes: list[bytes] = []
        self._pieces: list[bytes | memoryview] = []
        self._places: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._pending_bytes = 0
        self.counts: Counter[int] = Counter()
        self.span_ns = 0, 0
        file.write(MAGIC + _encoded(records.Header("ros2", "weld-monitor")))
        file.flush()

    @property
    def size_bytes(self) -> int:
        return self._file.tell() + self._pending_bytes

    def add_channel(self, topic: str, type_name: str, definition: str) -> int:
        number = len(self._channels) + 1
        schema = records.Schema(
            id=number, name=type_name, encoding="ros2msg", data=definition.encode()
        )
        channel = records.Channel(
            id=number,
            topic=topic,
            message_encoding="cdr",
            metadata={"offered_qos_profiles": ""},
            schema_id=number,
        )
        self._schemas.append(schema)
        self._channels.append(channel)
        self._file.write(_encoded(schema, channel))
        return number

    def add_message(self, channel: int, time_ns: int, data: bytes | memoryview) -> None:
        length = _MESSAGE.size - _PREFIX_BYTES + len(data)
        self._pieces += _MESSAGE.pack(Opcode.MESSAGE, length, channel, 0, time_ns, time_ns), data
        self._places[channel].append((time_ns, self._pending_bytes))
        self._pending_bytes += _PREFIX_BYTES + length
        if self._pending_bytes >= _CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        pieces, places, size = self._pieces, self._places, self._pending_bytes
        self._pieces, self._places, self._pending_bytes = [], defaultdict(list), 0
        if not pieces:
            return
        times = [time_ns for entries in places.values() for time_ns, _ in entries]
        first, last, file = min(times), max(times), self._file
        start = file.tell()
        length = _CHUNK.size - _PREFIX_BYTES + size
        file.writelines([_CHUNK.pack(Opcode.CHUNK, length, first, last, size, size), *pieces])
        end = offset = start + _PREFIX_BYTES + length
        offsets = {}
        for channel, entries in places.items():
            offsets[channel] = offset
            offset += file.write(_encoded(records.MessageIndex(channel, entries)))
            self.counts[channel] += len(entries)
        file.flush()
        index = records.ChunkIndex(
            message_start_time=first,
            message_end_time=last,
            chunk_start_offset=start,
            chunk_length=end - start,
            message_index_offsets=offsets,
            message_index_length=offset - end,
            compression="",
            compressed_size=size,
            uncompressed_size=size,
        )
        known = self.span_ns if self._chunk_indexes else (first, last)
        self.span_ns = min(known[0], first), max(known[1], last)
        self._chunk_indexes.append(_encoded(index))

    def finish(self) -> None:
        self.flush()
        statistics = records.Statistics(
            message_count=self.counts.total(),
            schema_count=len(self._schemas),
            channel_count=len(self._channels),
            attachment_count=0,
            metadata_count=0,
            chunk_count=len(self._chunk_indexes),
            message_start_time=self.span_ns[0],
            message_end_time=self.span_ns[1],
            channel_message_counts=self.counts,
        )
        groups = {
            Opcode.SCHEMA: _encoded(*self._schemas),
            Opcode.CHANNEL: _encoded(*self._channels),
            Opcode.STATISTICS: _encoded(statistics),
            Opcode.CHUNK_INDEX: b"".join(self._chunk_indexes),
        }
        file = self._file
        file.write(_encoded(records.DataEnd(0)))
        summary_start, offsets = file.tell(), []
        for opcode, content in groups.items():
            offsets.append(records.SummaryOffset(opcode, file.tell(), file.write(content)))
        file.write(_encoded(*offsets, records.Footer(summary_start, file.tell(), 0)) + MAGIC)
