"""Reads MCAP files in time order, without needing the index that a cut file lacks."""

import heapq
import io
import itertools
import struct
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Schema

from weld_monitor.bags.storage import MAX_UNPACKED_BYTES, Message, Warn
from weld_monitor.core.errors import InputError

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK = struct.Struct("<Q8xQII")  # first log time, unpacked size, CRC, length of the codec's name
_LOOSE_BLOCK_BYTES = 2**20
_DAMAGE = (struct.error, ValueError, RuntimeError, McapError, zstandard.ZstdError)


class _Block(NamedTuple):
    """A chunk's content, or a run of records outside any chunk."""

    start_ns: int
    offset: int
    size: int
    compression: bytes = b""
    unpacked_size: int = 0
    crc: int = 0


class McapFile:
    def __init__(self, path: Path, warn: Warn) -> None:
        self._path, self._warn = path, warn
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, tuple[str, str]] = {}
        self._blocks: list[_Block] = []
        with path.open("rb", buffering=512) as file:
            if not MAGIC.startswith(file.read(len(MAGIC))):
                raise InputError(f"{path.name} is not an MCAP file; give a bag that ROS recorded")
            try:
                finished = self._survey(file)
            except _DAMAGE:
                finished = False
            if not finished:
                warn(f"{path.name} is cut short; reading all of its whole chunks")
            if not (finished and self._channels):
                for block in self._blocks:
                    self._read(file, block, ())
        self._blocks.sort()
        self.topics = dict(self._channels.values())
        self.start_ns = self._blocks[0].start_ns if self._blocks else None

    def _survey(self, file: BinaryIO) -> bool:
        """Steps from record to record, and tells whether the file has its end."""
        offset, end = len(MAGIC), self._path.stat().st_size
        while offset + _RECORD.size <= end:
            file.seek(offset)
            opcode, length = _RECORD.unpack(file.read(_RECORD.size))
            following = offset + _RECORD.size + length
            if not opcode or following > end:
                break
            if opcode == Opcode.FOOTER:
                return True
            if opcode == Opcode.CHUNK:
                start_ns, unpacked_size, crc, name_size = _CHUNK.unpack(file.read(_CHUNK.size))
                compression = file.read(min(name_size, 16))
                size = min(int.from_bytes(file.read(8), "little"), length)
                if unpacked_size:
                    block = _Block(start_ns, file.tell(), size, compression, unpacked_size, crc)
                    self._blocks.append(block)
            elif opcode == Opcode.MESSAGE:
                self._add_loose(_MESSAGE.unpack(file.read(_MESSAGE.size))[1], offset, following)
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                self._declare(opcode, file.read(length))
            offset = following
        return False

    def _add_loose(self, time_ns: int, offset: int, end: int) -> None:
        last = self._blocks[-1] if self._blocks else None
        adjoins = last and not last.unpacked_size and last.offset + last.size == offset
        if last and adjoins and last.size < _LOOSE_BLOCK_BYTES:
            time_ns, offset = min(time_ns, last.start_ns), self._blocks.pop().offset
        self._blocks.append(_Block(time_ns, offset, end - offset))

    def _declare(self, opcode: int, content: bytes | memoryview) -> None:
        stream = ReadDataStream(io.BytesIO(content))
        if opcode == Opcode.SCHEMA:
            schema = Schema.read(stream)
            self._schemas[schema.id] = schema.name
        else:
            channel = Channel.read(stream)
            self._channels[channel.id] = channel.topic, self._schemas.get(channel.schema_id, "")

    @staticmethod
    def _unpack(file: BinaryIO, block: _Block) -> memoryview:
        if max(block.size, block.unpacked_size) > MAX_UNPACKED_BYTES:
            raise ValueError("it is larger than 1 GiB")
        file.seek(block.offset)
        data = file.read(block.size)
        if block.compression == b"zstd":
            data = zstandard.ZstdDecompressor().stream_reader(data).read(block.unpacked_size)
        elif block.compression == b"lz4":
            data = lz4.frame.LZ4FrameDecompressor().decompress(data, block.unpacked_size)
        elif block.compression:
            raise ValueError("its compression is unknown")
        if block.crc and zlib.crc32(data) != block.crc:
            raise ValueError("its checksum is wrong")
        return memoryview(data)

    def _read(self, file: BinaryIO, block: _Block, topics: Collection[str]) -> list[Message]:
        messages = []
        try:
            data, offset = self._unpack(file, block), 0
            while offset < len(data):
                opcode, length = _RECORD.unpack_from(data, offset)
                start = offset + _RECORD.size
                offset = start + length
                if not opcode or offset > len(data):
                    raise ValueError("a record is incomplete")
                if opcode == Opcode.MESSAGE:
                    channel, time_ns = _MESSAGE.unpack_from(data, start)
                    topic, type_name = self._channels.get(channel, (None, ""))
                    if topic is None:
                        self._warn(f"{self._path.name} has messages of no topic; skipping them")
                    elif topic in topics:
                        content = data[start + _MESSAGE.size : offset]
                        # A view keeps its whole chunk alive, which only a large message is worth.
                        kept = content if 4 * length > len(data) else bytes(content)
                        messages.append(Message(topic, type_name, time_ns, kept))
                elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                    self._declare(opcode, data[start:offset])
        except _DAMAGE as error:
            self._warn(f"{self._path.name} has a damaged chunk ({error}); skipping it")
        return messages

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        waiting: list[tuple[int, int, Message]] = []
        arrival = itertools.count()
        with self._path.open("rb") as file:
            for block in self._blocks:
                while waiting and waiting[0][0] <= block.start_ns:
                    yield heapq.heappop(waiting)[2]
                for message in self._read(file, block, topics):
                    heapq.heappush(waiting, (message.time_ns, next(arrival), message))
        while waiting:
            yield heapq.heappop(waiting)[2]
