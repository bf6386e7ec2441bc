"""Reads rosbag2's db3 files, and writes nothing beside them.

rosbags ignores a crashed recorder's journal, refuses a cut file, and hides the order of writing.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from weld_monitor.bags.storage import Arrival, Message, Warn
from weld_monitor.core.errors import InputError
from weld_monitor.messages.stored import Definition

_LARGEST_ID = 2**63 - 1
_TIME = "IFNULL(CAST(timestamp AS INTEGER), 0)"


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
        self._last_whole = _LARGEST_ID  # `arrivals` lowers it to the last id before any damage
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
        try:
            with closing(self._connect()) as database:
                rows = database.execute("SELECT id, name, type FROM topics").fetchall()
        except sqlite3.Error as error:
            raise InputError(
                f"{path.name} is not a rosbag2 database ({error}); give a bag that ROS recorded"
            ) from None
        self._channels = {number: (name, type_name) for number, name, type_name in rows}
        self.topics = dict(self._channels.values())
        self.definitions: dict[str, Definition] = {}
        query = "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions"
        with closing(self._connect()) as database, suppress(sqlite3.Error):  # Humble has none
            for type_name, encoding, text in database.execute(query):
                self.definitions[type_name] = Definition(encoding, str(text))

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
        database.execute("PRAGMA writable_schema = ON")  # or SQLite refuses all of a cut file
        return database

    def _warn_of(self, error: sqlite3.Error) -> None:
        self._warn(f"{self._path.name} is damaged ({error}); skipping the rest of it")

    def arrivals(self) -> Iterator[Arrival]:
        query = f"SELECT id, topic_id, {_TIME} FROM messages ORDER BY id"
        try:
            with closing(self._connect()) as database:
                for position, number, time_ns in database.execute(query):
                    self._last_whole = position
                    if number in self._channels:
                        yield position, self._channels[number][0], time_ns
            self._last_whole = _LARGEST_ID
        except sqlite3.Error as error:
            self._warn_of(error)

    def messages(self, topics: Collection[str], positions: range) -> Iterator[Message]:
        wanted = [number for number, (name, _) in self._channels.items() if name in topics]
        # The data is fetched apart, or SQLite would copy all of it in order to sort.
        order = (
            f"SELECT id, topic_id, {_TIME} AS time FROM messages WHERE id BETWEEN ? AND ? "
            f"AND topic_id IN ({','.join('?' * len(wanted))}) ORDER BY time, id"
        )
        content = "SELECT CAST(data AS BLOB) FROM messages WHERE id = ?"
        span = positions.start, min(positions.stop - 1, self._last_whole)
        try:
            with closing(self._connect()) as database:
                for position, number, time_ns in database.execute(order, (*span, *wanted)):
                    (data,) = database.execute(content, (position,)).fetchone() or (None,)
                    yield Message(*self._channels[number], time_ns, data or b"")
        except sqlite3.Error as error:
            self._warn_of(error)
