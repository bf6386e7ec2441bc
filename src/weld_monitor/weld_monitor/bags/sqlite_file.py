"""Reads rosbag2's db3 files, and writes nothing beside them."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from weld_monitor.bags.storage import Message, Warn
from weld_monitor.errors import InputError


def journal_of(path: Path) -> Path:
    """Where a recorder that crashed has left its newest messages."""
    return path.with_name(f"{path.name}-wal")


class SqliteFile:
    def __init__(self, path: Path, warn: Warn, is_copy: bool) -> None:
        self._path, self._warn = path, warn
        self._uri = path.resolve().as_uri() + ("" if is_copy else "?mode=ro&immutable=1")
        self._order = "timestamp, id"
        try:
            with closing(self._connect()) as database:
                rows = database.execute("SELECT id, name, type FROM topics").fetchall()
        except sqlite3.Error as error:
            raise InputError(
                f"{path.name} is not a rosbag2 database ({error}); give a bag that ROS recorded"
            ) from None
        self._channels = {number: (name, type_name) for number, name, type_name in rows}
        self.topics = dict(self._channels.values())
        # A cut file has lost part of its time index, but its rows are still in order of arrival.
        with path.open("rb") as file:
            head = file.read(32)
        page_size, pages = int.from_bytes(head[16:18], "big"), int.from_bytes(head[28:], "big")
        if path.stat().st_size < page_size * pages:
            warn(f"{path.name} is cut short; reading all of its whole messages")
            self._order = "id"
        first = next(self.messages(self.topics), None)
        self.start_ns = first.time_ns if first else None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
        database.execute("PRAGMA writable_schema = ON")  # or SQLite refuses all of a cut file
        return database

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = [number for number, (name, _) in self._channels.items() if name in topics]
        query = (
            "SELECT topic_id, timestamp, data FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(wanted))}) ORDER BY {self._order}"
        )
        try:
            with closing(self._connect()) as database:
                for number, time_ns, data in database.execute(query, wanted):
                    yield Message(*self._channels[number], time_ns, data or b"")
        except sqlite3.Error as error:
            self._warn(f"{self._path.name} is damaged ({error}); skipping the rest of it")
