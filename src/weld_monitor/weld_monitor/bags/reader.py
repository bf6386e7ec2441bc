"""Streams the messages of any bag: MCAP or db3, split, compressed or cut, or ROS 1."""

import heapq
import logging
import re
import shutil
import tempfile
import weakref
from bisect import insort
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import zstandard
from ruamel.yaml import YAML, YAMLError

from weld_monitor.bags.clock import Clock, Jump
from weld_monitor.bags.mcap_file import McapFile
from weld_monitor.bags.silences import clock_step_ns
from weld_monitor.bags.sqlite_file import SqliteFile
from weld_monitor.bags.storage import MAX_UNPACKED_BYTES, PAST_ALL_POSITIONS, Message, Storage
from weld_monitor.core.errors import InputError
from weld_monitor.core.text import printable
from weld_monitor.messages import cdr, stored

METADATA_FILE = "metadata.yaml"
# The recorder stores each topic under this, so that `ros2 bag play` reaches no cell.
RECORDED_NAMESPACE = "/weld_recording"
_ROSBAG2_FILE = re.compile(r"([^.].*?)(?:_(\d+))?\.(?:mcap|db3)(?:\.zstd)?", re.IGNORECASE)
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_EXAMPLES = 250  # of a topic, to tell which release wrote it
_TIME = itemgetter(0)
_log = logging.getLogger(__name__)


def _split_files(folder: Path) -> list[Path]:
    """The folder's files in order, if they are the parts of one recording."""
    parts = {}
    for path in sorted(folder.iterdir(), reverse=True):  # an unpacked file wins over its .zstd
        if (match := _ROSBAG2_FILE.fullmatch(path.name)) and path.is_file():
            parts[match[1], int(match[2] or -1)] = path
    if len(parts) > 1 and (len({stem for stem, _ in parts}) > 1 or min(parts)[1] != 0):
        return []
    return [parts[key] for key in sorted(parts)]


def is_bag(path: str | Path) -> bool:
    """A folder of several separate recordings is not a bag."""
    path = Path(path)
    if path.is_dir():
        return (path / METADATA_FILE).is_file() or bool(_split_files(path))
    is_named_so = path.suffix.lower() == ".bag" or _ROSBAG2_FILE.fullmatch(path.name)
    return bool(is_named_so) and path.is_file()


def _warn_once(bag: Path, warnings: list[str], text: str) -> None:
    if text not in warnings:
        warnings.append(text)
        _log.warning("%s", printable(f"{bag}: {text}"))


class Bag:
    """`topics` maps names to types, and `start_ns` is the time of the first message.

    Damage is logged once and kept in `warnings`. The bag is never written to.
    """

    def __init__(self, path: str | Path) -> None:
        path = Path(path)
        self.path = path.parent if path.name == METADATA_FILE else path
        self.warnings: list[str] = []
        # No reference back to the bag, so that its copies go as soon as it is out of use.
        self._warn = partial(_warn_once, self.path, self.warnings)
        if not is_bag(self.path):
            cause = "is not a bag" if self.path.exists() else "does not exist"
            raise InputError(f"{path} {cause}; give one rosbag2 folder, .mcap, .db3 or .bag file")
        self._files: list[Storage] = []
        refusals = []
        for file in self._folder_files() if self.path.is_dir() else [self.path]:
            try:
                self._files.append(self._open(file))
            except InputError as error:
                refusals.append(str(error))
        if not self._files:
            cause = refusals[0] if refusals else "no .mcap or .db3 file; copy the whole bag"
            raise InputError(f"{self.path}: {cause}")
        for refusal in refusals:
            self._warn(refusal)
        in_files = {name: kind for file in self._files for name, kind in file.topics.items()}
        is_recorded = all(name.startswith(f"{RECORDED_NAMESPACE}/") for name in in_files)
        self._prefix = RECORDED_NAMESPACE if is_recorded else ""
        self.topics = {name.removeprefix(self._prefix): kind for name, kind in in_files.items()}
        self._definitions = {
            type_name: definition
            for file in self._files
            for type_name, definition in file.definitions.items()
            if definition.text.strip() and definition.encoding in stored.ENCODINGS
        }
        self._earliest_ns: dict[Storage, int] = {}
        self._clock = self._read_clock()
        self.start_ns = self._clock.start_ns

    def _read_clock(self) -> Clock:
        clock = Clock()
        for number, file in enumerate(self._files):
            for position, topic, time_ns in file.arrivals():
                clock.observe((number, position), topic, time_ns)
                if time_ns <= self._earliest_ns.get(file, time_ns):
                    self._earliest_ns[file] = time_ns
        for silence in clock.silences:
            if step_ns := clock_step_ns(self._files, silence):
                insort(clock.jumps, Jump(silence.place, step_ns))
            elif len(silence.last) > 1:
                self._warn(
                    f"all topics are silent for {silence.size_ns / 1e9:.2f} s, and that stretch "
                    "counts as unseen; check that the recorder kept up, and that its clock was "
                    "not set"
                )
        if clock.jumps:
            size_s = clock.jumps[0].size_ns / 1e9
            self._warn(
                f"the recorder's clock jumps {'forward' if size_s > 0 else 'back'} by "
                f"{abs(size_s):.2f} s; reading on as if it had not"
            )
        return clock

    def _folder_files(self) -> list[Path]:
        try:
            metadata = YAML(typ="safe").load(self.path / METADATA_FILE)
            names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
            listed = [self.path / Path(name).name for name in names]
        except (OSError, YAMLError, LookupError, TypeError, ValueError, RecursionError):
            self._warn(f"{METADATA_FILE} is missing or damaged; reading the files in its folder")
            return _split_files(self.path)
        present = [file for file in listed if file.is_file()]
        if not present:  # renamed, or unpacked by hand
            return _split_files(self.path)
        for file in listed:
            if file not in present:
                self._warn(f"{file.name} is missing; reading the other files")
        return present

    def _scratch(self) -> Path:
        """A folder for unpacked and recovered copies, which goes when this object does."""
        folder = tempfile.mkdtemp(prefix="weld-bag-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    def _unpack(self, file: Path) -> Path:
        copy = self._scratch() / file.stem
        with file.open("rb") as packed, copy.open("wb") as unpacked:
            with suppress(zstandard.ZstdError):  # what came before the damage reads as a cut file
                zstandard.ZstdDecompressor().copy_stream(packed, unpacked)
            if not unpacked.tell():
                raise InputError(f"{file.name} cannot be unpacked; copy the bag again")
        return copy

    def _open(self, file: Path) -> Storage:
        if file.suffix.lower() == ".zstd":
            file = self._unpack(file)
        if file.suffix.lower() == ".db3":
            return SqliteFile(file, self._warn, self._scratch)
        if file.suffix.lower() == ".bag":
            from weld_monitor.bags.ros1_file import Ros1File

            return Ros1File(file, self._warn)
        return McapFile(file, self._warn)

    def _stretches(self) -> Iterator[tuple[Storage, range, int]]:
        """The positions in each file between jumps of the clock, and what to add to their times."""
        shift_ns, jumps = self._clock.first_shift_ns, deque(self._clock.jumps)
        for number, file in enumerate(self._files):
            start = 0
            while jumps and jumps[0].place[0] == number:
                (_, end), size_ns = jumps.popleft()
                yield file, range(start, end), shift_ns
                start, shift_ns = end, shift_ns - size_ns
            yield file, range(start, PAST_ALL_POSITIONS), shift_ns

    def _stored_messages(self, topics: Collection[str]) -> Iterator[Message]:
        latest_ns, names = self.start_ns, {self._prefix + topic: topic for topic in topics}
        stretches = (self._timed(names, *stretch) for stretch in self._stretches())
        # Files may overlap in time. Across a jump, only the order of writing is to be trusted.
        in_order = chain(*stretches) if self._clock.jumps else heapq.merge(*stretches, key=_TIME)
        for time_ns, message in in_order:
            if message:
                topic, type_name, _, data = message
                latest_ns = max(latest_ns, time_ns)
                if data[:4] == _ZSTD_MAGIC:  # recorded with --compression-mode message
                    data = _unpacked(data)
                yield Message(names[topic], type_name, latest_ns, data)

    def _timed(
        self, names: Collection[str], file: Storage, positions: range, shift_ns: int
    ) -> Iterator[tuple[int, Message | None]]:
        """The first item has only the file's start, so that a merge opens it no sooner."""
        yield self._earliest_ns.get(file, 0), None
        for message in file.messages(names, positions):
            yield message.time_ns + shift_ns, message

    def _upgrader(self, topic: str, type_name: str) -> stored.Upgrader | None:
        if not _is_ours(type_name):
            return None
        first = islice(self._stored_messages([topic]), _EXAMPLES)
        examples = (message.data for message in first)
        return stored.Upgrader(type_name, self._definitions.get(type_name), examples)

    def messages(self, topics: Collection[str] | None = None) -> Iterator[Message]:
        """Times never go back, and weld_msgs have today's fields.

        `data` may be a memoryview; rclpy needs `bytes(data)`.
        """
        upgrader_of = cache(self._upgrader)
        for message in self._stored_messages(frozenset(self.topics if topics is None else topics)):
            upgrade = upgrader_of(message.topic, message.type_name)
            if upgrade and (data := upgrade(message.data)) is not message.data:
                message = message._replace(data=data)
            yield message

    def deserialise(self, message: Message) -> Any:
        """A message of any type from `messages`, as an object with an attribute for each field."""
        type_name, definition = message.type_name, self._definitions.get(message.type_name)
        if definition and not _is_ours(type_name):
            return stored.deserialise(type_name, definition, message.data)
        if not cdr.is_known(type_name):
            raise InputError(
                f"the bag has no definition of {type_name}; record it with '--storage mcap', "
                "or convert it with 'ros2 bag convert' where that type is installed"
            )
        return cdr.deserialise(type_name, message.data)


def _is_ours(type_name: str) -> bool:
    return type_name.startswith("weld_msgs/") and cdr.is_known(type_name)


def _unpacked(data: bytes | memoryview) -> bytes:
    try:
        if zstandard.frame_content_size(data) <= MAX_UNPACKED_BYTES:
            return zstandard.decompress(data, MAX_UNPACKED_BYTES)
    except zstandard.ZstdError:
        pass
    return b""  # the decoder refuses and counts it
