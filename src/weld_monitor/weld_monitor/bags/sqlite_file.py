"""Reads rosbag2's db3 files, and writes nothing beside them."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from pathlib import Path

from weld_monitor.bags.storage import Message, Warn
from weld_monitor.core.errors import InputError


def _whole_pages(path: Path) -> int | None:
    """How many bytes of a cut file are whole pages, or None if it is not cut."""
    with path.open("rb") as file:
        head = file.read(32)
    if not head.startswith(b"SQLite format 3"):
        return None
    page_size = int.from_bytes(head[16:18], "big")
    page_size = 65536 if page_size <= 1 else page_size
    size, pages = path.stat().st_size, int.from_bytes(head[28:], "big")
    return size - size % page_size if size < page_size * pages else None


class SqliteFile:
    def __init__(self, path: Path, warn: Warn, scratch: Callable[[], Path]) -> None:
        self._path, self._warn = path, warn
        self._uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        self._order = "timestamp, id"
        # A recorder that crashed has left its newest messages in a journal.
        journal = path.with_name(f"{path.name}-wal")
        has_journal = journal.is_file() and journal.stat().st_size > 0
        whole_size = None if has_journal else _whole_pages(path)
        if has_journal or whole_size is not None:
            copy = Path(shutil.copyfile(path, scratch() / f"copy of {path.name}"))
            self._uri = copy.as_uri()
            if whole_size is None:
                shutil.copyfile(journal, f"{copy}-wal")
            else:
                warn(f"{path.name} is cut short; reading all of its whole messages")
                os.truncate(copy, whole_size)  # SQLite would fill half a page with zeros
                self._order = "id"  # the time index is cut too
        try:
            with closing(self._connect()) as database:
                rows = database.execute("SELECT id, name, type FROM topics").fetchall()
        except sqlite3.Error as error:
            raise InputError(
                f"{path.name} is not a rosbag2 database ({error}); give a bag that ROS recorded"
            ) from None
        self._channels = {number: (name, type_name) for number, name, type_name in rows}
        self.topics = dict(self._channels.values())
        first = next(self.messages(self.topics), None)
        self.start_ns = first.time_ns if first else None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
        database.execute("PRAGMA writable_schema = ON")  # or SQLite refuses all of a cut file
        return database

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = [number for number, (name, _) in self._channels.items() if name in topics]
        query = (
            "SELECT topic_id, CAST(timestamp AS INTEGER), CAST(data AS BLOB) FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(wanted))}) ORDER BY {self._order}"
        )
        try:
            with closing(self._connect()) as database:
                for number, time_ns, data in database.execute(query, wanted):
                    yield Message(*self._channels[number], time_ns or 0, data or b"")
        except sqlite3.Error as error:
            self._warn(f"{self._path.name} is damaged ({error}); skipping the rest of it")
