"""Reads MCAP files. The mcap package parses chunks, schemas and channels; this finds them.

Its own readers refuse a cut file or load all of it to sort it, end at the first damaged chunk,
and unpack a chunk of any size. Its parsers of messages and indexes are slower, too.
"""

import heapq
import struct
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from weld_monitor.bags.storage import MAX_UNPACKED_BYTES, Arrival, Message, Warn
from weld_monitor.core.errors import InputError
from weld_monitor.messages.images import IMAGE
from weld_monitor.messages.stored import Definition

_RECORD = struct.Struct("<BQ")  # opcode, length
_CHUNK = struct.Struct("<QQ")  # first and last log time
_CHUNK_PACKING = struct.Struct("<24xIIQ")  # checksum, lengths of the compression and the records
_CHANNEL = struct.Struct("<H")
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_INDEX = struct.Struct("<H4x")  # channel
_INDEX_ENTRY = struct.Struct("<QQ")  # log time, offset
_LOOSE_BLOCK_BYTES = 2**20
_LARGE_MESSAGE_BYTES = 2**18
_BLOCK_POSITIONS = 2**32  # a position is a block's number times this, plus an offset in it
_DAMAGE = (struct.error, ValueError, RuntimeError, McapError, zstandard.ZstdError)


@dataclass(slots=True)
class _Block:
    """A chunk with the index that follows it, or a run of messages outside any chunk."""

    is_chunk: bool
    start_ns: int
    end_ns: int
    offset: int
    end: int
    index_end: int = 0


class _Views:
    """A stream whose reads copy nothing."""

    def __init__(self, data: memoryview) -> None:
        self._rest = data

    def read(self, size: int) -> memoryview:
        if size > len(self._rest):
            raise ValueError("a record is incomplete")
        piece, self._rest = self._rest[:size], self._rest[size:]
        return piece


def _stream(content: memoryview) -> ReadDataStream:
    return ReadDataStream(cast(BinaryIO, _Views(content)))


def _records(data: bytes | memoryview) -> Iterator[tuple[int, int, memoryview]]:
    """The opcode, offset and content of each record."""
    view, offset = memoryview(data), 0
    while offset < len(view):
        opcode, length = _RECORD.unpack_from(view, offset)
        end = offset + _RECORD.size + length
        if not opcode or end > len(view):
            raise ValueError("a record is incomplete")
        yield opcode, offset, view[end - length : end]
        offset = end


def _unpacked(chunk: records.Chunk) -> bytes | memoryview:
    data, size = chunk.data, chunk.uncompressed_size
    if size > MAX_UNPACKED_BYTES:
        raise ValueError("it is larger than 1 GiB")
    if chunk.compression == "zstd":
        data = zstandard.ZstdDecompressor().stream_reader(data).read(size)
    elif chunk.compression == "lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
    elif chunk.compression:
        raise ValueError("its compression is unknown")
    if chunk.uncompressed_crc and zlib.crc32(data) != chunk.uncompressed_crc:
        raise ValueError("its checksum is wrong")
    return data


def _span(file: BinaryIO, offset: int, end: int) -> bytes:
    if end - offset > MAX_UNPACKED_BYTES:
        raise ValueError("it is larger than 1 GiB")
    file.seek(offset)
    return file.read(end - offset)


def _walk(file: BinaryIO, offset: int, end: int) -> Iterator[tuple[int, int, int]]:
    """The opcode, offset and end of each whole record, with the file at its content."""
    while offset + _RECORD.size <= end:
        file.seek(offset)
        opcode, length = _RECORD.unpack(file.read(_RECORD.size))
        following = offset + _RECORD.size + length
        if not opcode or following > end:
            return
        yield opcode, offset, following
        offset = following


def _whole_block(file: BinaryIO, block: _Block) -> Iterator[tuple[int, int, memoryview]]:
    data: bytes | memoryview = _span(file, block.offset, block.end)
    if block.is_chunk:
        data = _unpacked(records.Chunk.read(_stream(memoryview(data)[_RECORD.size :])))
    return _records(data)


def _block_without(
    skipped: Collection[int], file: BinaryIO, block: _Block
) -> Iterator[tuple[int, int, memoryview]]:
    """Seeks past the messages of some channels, unless a checksum or compression needs them."""
    start, stop = block.offset, block.end
    if block.is_chunk:
        file.seek(start + _RECORD.size)
        checksum, is_compressed, size = _CHUNK_PACKING.unpack(file.read(_CHUNK_PACKING.size))
        start, stop = file.tell(), file.tell() + size
        if checksum or is_compressed or stop > block.end:
            yield from _whole_block(file, block)
            return
    end = start
    for opcode, offset, end in _walk(file, start, stop):
        if opcode != Opcode.MESSAGE or _CHANNEL.unpack(file.read(_CHANNEL.size))[0] not in skipped:
            yield opcode, offset - start, memoryview(_span(file, offset + _RECORD.size, end))
    if end != stop:
        raise ValueError("a record is incomplete")


class McapFile:
    def __init__(self, path: Path, warn: Warn) -> None:
        self._path, self._warn = path, warn
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, tuple[str, str]] = {}
        self._blocks: list[_Block] = []
        self.definitions: dict[str, Definition] = {}
        with path.open("rb", buffering=512) as file:
            if not MCAP0_MAGIC.startswith(file.read(len(MCAP0_MAGIC))):
                raise InputError(f"{path.name} is not an MCAP file; give a bag that ROS recorded")
            try:
                finished = self._survey(file)
            except _DAMAGE:
                finished = False
            if not finished:
                warn(f"{path.name} is cut short; reading all of its whole chunks")
            if not (finished and self._channels):
                for block in self._blocks:
                    self._read(file, block)
        self.topics = dict(self._channels.values())

    def _survey(self, file: BinaryIO) -> bool:
        """Lists the blocks, and tells whether the file has its end."""
        blocks = self._blocks
        for opcode, offset, end in _walk(file, len(MCAP0_MAGIC), self._path.stat().st_size):
            if opcode == Opcode.MESSAGE_INDEX and blocks:
                blocks[-1].index_end = end
            elif opcode == Opcode.CHUNK:
                start_ns, end_ns = _CHUNK.unpack(file.read(_CHUNK.size))
                blocks.append(_Block(True, start_ns, end_ns, offset, end))
            elif opcode == Opcode.MESSAGE:
                self._add_loose(_MESSAGE.unpack(file.read(_MESSAGE.size))[1], offset, end)
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                self._declare(opcode, memoryview(_span(file, file.tell(), end)))
            elif opcode == Opcode.FOOTER:
                return True
        if blocks:
            blocks[-1].index_end = 0  # it may be cut too
        return False

    def _add_loose(self, time_ns: int, offset: int, end: int) -> None:
        last = self._blocks[-1] if self._blocks else None
        adjoins = last and not last.is_chunk and last.end == offset
        if last and adjoins and last.end - last.offset < _LOOSE_BLOCK_BYTES:
            last.start_ns, last.end = min(time_ns, last.start_ns), end
        else:
            self._blocks.append(_Block(False, time_ns, time_ns, offset, end))

    def _declare(self, opcode: int, content: memoryview) -> None:
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(_stream(content))
            self._schemas[schema.id] = schema.name
            text = str(schema.data, "utf-8", "replace")
            self.definitions[schema.name] = Definition(schema.encoding, text)
        else:
            channel = records.Channel.read(_stream(content))
            self._channels[channel.id] = channel.topic, self._schemas.get(channel.schema_id, "")

    def _read(
        self, file: BinaryIO, block: _Block, skipped: Collection[int] = ()
    ) -> list[tuple[int, int, int, memoryview]]:
        """The offset, channel, log time and data of a block's messages."""
        messages = []
        try:
            found = _block_without(skipped, file, block) if skipped else _whole_block(file, block)
            for opcode, offset, content in found:
                if opcode == Opcode.MESSAGE:
                    channel, time_ns = _MESSAGE.unpack_from(content)
                    messages.append((offset, channel, time_ns, content[_MESSAGE.size :]))
                elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                    self._declare(opcode, content)
        except _DAMAGE as error:
            self._warn(f"{self._path.name} has a damaged chunk ({error}); skipping it")
        return messages

    def _index(self, file: BinaryIO, block: _Block) -> list[tuple[int, int, int]]:
        """The offset, channel and log time of a block's messages, if possible without its data."""
        entries = []
        if not block.is_chunk:
            for _, offset, _ in _walk(file, block.offset, block.end):
                channel, time_ns = _MESSAGE.unpack(file.read(_MESSAGE.size))
                entries.append((offset - block.offset, channel, time_ns))
            return entries
        with suppress(*_DAMAGE):
            for _, _, index in _records(_span(file, block.end, max(block.end, block.index_end))):
                (channel,) = _INDEX.unpack_from(index)
                for time_ns, offset in _INDEX_ENTRY.iter_unpack(index[_INDEX.size :]):
                    if not block.start_ns <= time_ns <= block.end_ns:
                        raise ValueError("the index is damaged")
                    entries.append((offset, channel, time_ns))
            if entries:
                return sorted(entries)
        return [message[:3] for message in self._read(file, block)]

    def arrivals(self) -> Iterator[Arrival]:
        with self._path.open("rb", buffering=512) as file:
            for number, block in enumerate(self._blocks):
                for offset, channel, time_ns in self._index(file, block):
                    if channel in self._channels:
                        yield (
                            number * _BLOCK_POSITIONS + offset,
                            self._channels[channel][0],
                            time_ns,
                        )

    def messages(self, topics: Collection[str], positions: range) -> Iterator[Message]:
        first, last = positions.start // _BLOCK_POSITIONS, positions.stop // _BLOCK_POSITIONS
        blocks = enumerate(self._blocks[first : last + 1], first)
        waiting: list[tuple[int, int, Message]] = []
        # Frames are nearly all of a bag's bytes.
        unwanted_frames = {
            channel
            for channel, (topic, type_name) in self._channels.items()
            if type_name == IMAGE and topic not in topics
        }
        with self._path.open("rb") as file:
            for number, block in sorted(blocks, key=lambda numbered: numbered[1].start_ns):
                while waiting and waiting[0][:2] < (block.start_ns, number * _BLOCK_POSITIONS):
                    yield heapq.heappop(waiting)[2]
                for offset, channel, time_ns, data in self._read(file, block, unwanted_frames):
                    position = number * _BLOCK_POSITIONS + offset
                    topic, type_name = self._channels.get(channel, (None, ""))
                    if topic is None:
                        self._warn(f"{self._path.name} has messages of no topic; skipping them")
                    elif topic in topics and position in positions:
                        # A view keeps its whole chunk alive, which only a large message is worth.
                        kept = data if len(data) > _LARGE_MESSAGE_BYTES else bytes(data)
                        message = Message(topic, type_name, time_ns, kept)
                        heapq.heappush(waiting, (time_ns, position, message))
        while waiting:
            yield heapq.heappop(waiting)[2]
