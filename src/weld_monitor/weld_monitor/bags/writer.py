"""Writes rosbag2 folders in MCAP, with the definition of each message type."""

import io
from pathlib import Path

from ruamel.yaml import YAML

from weld_monitor.bags.mcap_writer import McapWriter
from weld_monitor.bags.reader import METADATA_FILE
from weld_monitor.core import paths
from weld_monitor.core.errors import InputError
from weld_monitor.messages import cdr

# Humble's version, which later distributions read too.
_METADATA_VERSION = 5


class BagWriter:
    """What has been flushed stays readable if the process is killed."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        if self.folder.exists() and (not self.folder.is_dir() or any(self.folder.iterdir())):
            raise InputError(f"{folder} already exists; remove it or choose another name")
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path = self.folder / f"{self.folder.resolve().name.lstrip('.')}_0.mcap"
        self._file = self._path.open("xb", buffering=2**16)
        self._writer = McapWriter(self._file)
        self._channels: dict[tuple[str, str], int] = {}

    @property
    def size_bytes(self) -> int:
        return self._writer.size_bytes

    def write(self, topic: str, type_name: str, time_ns: int, data: cdr.Buffer) -> None:
        """`data` is held by reference until the next flush."""
        if (topic, type_name) not in self._channels:
            cdr.definition(type_name)
            text, _ = cdr.STORE.generate_msgdef(type_name, ros_version=2)
            self._channels[topic, type_name] = self._writer.add_channel(topic, type_name, text)
        self._writer.add_message(self._channels[topic, type_name], time_ns, data)

    def flush(self) -> None:
        self._writer.flush()

    def _metadata(self) -> bytes:
        first, last = self._writer.span_ns
        extent = {
            "starting_time": {"nanoseconds_since_epoch": first},
            "duration": {"nanoseconds": last - first},
            "message_count": self._writer.counts.total(),
        }
        topics = [
            {
                "topic_metadata": {
                    "name": topic,
                    "type": type_name,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": "",
                },
                "message_count": self._writer.counts[channel],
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
