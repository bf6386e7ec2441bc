"""Writes rosbag2 folders in MCAP, with the definition of each message type."""

import io
from collections import Counter
from pathlib import Path
from typing import cast

from mcap.writer import CompressionType, Writer
from ruamel.yaml import YAML

from weld_monitor.bags.reader import METADATA_FILE
from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr

# Humble's version, which later distributions read too. rosbags writes only 8 and 9.
_METADATA_VERSION = 5
_MESSAGE_OVERHEAD_BYTES = 47  # its record's head, and its entry in the index


class BagWriter:
    """What has been flushed stays readable if the process is killed."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise InputError(f"{folder} already exists; remove it or choose another name")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path = self.folder / f"{self.folder.resolve().name.lstrip('.')}_0.mcap"
        self._file = self._path.open("xb", buffering=2**16)
        # Camera noise barely compresses.
        self._writer = Writer(self._file, compression=CompressionType.NONE, enable_crcs=False)
        self._writer.start("ros2")
        self._channels: dict[tuple[str, str], int] = {}
        self._counts: Counter[int] = Counter()
        self._span_ns: tuple[int, int] | None = None
        self.size_bytes = 0
        self.flush()

    def write(self, topic: str, type_name: str, time_ns: int, data: cdr.Buffer) -> None:
        if (topic, type_name) not in self._channels:
            text = cdr.definition_text(type_name)
            schema = self._writer.register_schema(type_name, "ros2msg", text.encode())
            self._channels[topic, type_name] = self._writer.register_channel(
                topic, "cdr", schema, {"offered_qos_profiles": ""}
            )
        channel = self._channels[topic, type_name]
        self._writer.add_message(channel, time_ns, cast(bytes, data), publish_time=time_ns)
        self._counts[channel] += 1
        first, last = self._span_ns or (time_ns, time_ns)
        self._span_ns = min(first, time_ns), max(last, time_ns)
        self.size_bytes += len(data) + _MESSAGE_OVERHEAD_BYTES

    def flush(self) -> None:
        self._writer.flush()
        self.size_bytes = self._file.tell()

    def _metadata(self) -> bytes:
        first, last = self._span_ns or (0, 0)
        extent = {
            "starting_time": {"nanoseconds_since_epoch": first},
            "duration": {"nanoseconds": last - first},
            "message_count": self._counts.total(),
        }
        topics = [
            {
                "topic_metadata": {
                    "name": topic,
                    "type": type_name,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": "",
                },
                "message_count": self._counts[channel],
            }
            for (topic, type_name), channel in self._channels.items()
        ]
        information = {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **extent,
            "topics_with_message_count": topics,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent}],
        }
        text = io.BytesIO()
        YAML().dump({"rosbag2_bagfile_information": information}, text)
        return text.getvalue()

    def close(self) -> None:
        if self._file.closed:
            return
        with self._file:
            self._writer.finish()
        paths.write_atomically(self.folder / METADATA_FILE, self._metadata())

    def __enter__(self) -> "BagWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
