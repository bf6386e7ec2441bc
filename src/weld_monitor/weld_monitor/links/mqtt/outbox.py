"""Keeps each message on disk until the broker has it."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

from weld_monitor.links.mqtt.payloads import Letter

MOST_WAITING = 200_000
# The ids of this many sent messages are kept, which is more than a supervisor can repeat.
_REMEMBERED = 4096
_DRAFT, _WAITING, _SENT = range(3)
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS letters (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, kind TEXT, sender TEXT, body TEXT,
    state INTEGER
);
CREATE INDEX IF NOT EXISTS by_state ON letters (state, number);
"""


class Outbox:
    """Each method may raise sqlite3.Error, and has then changed nothing."""

    def __init__(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(file, timeout=0.1)
        try:
            self._db.executescript(_SCHEMA)
            self.waiting, self.lost = self._count(), 0
        except sqlite3.Error:
            self._db.close()
            raise

    def _count(self) -> int:
        query = "SELECT count(*) FROM letters WHERE state = ?"
        return int(self._db.execute(query, [_WAITING]).fetchone()[0])

    def put(self, letters: Iterable[Letter]) -> None:
        """One that is known is ignored, unless it is a draft so far."""
        added = 0
        with self._db:
            for letter in letters:
                self._db.execute(
                    "DELETE FROM letters WHERE id = ? AND state = ?", [letter.id, _DRAFT]
                )
                state = _DRAFT if letter.is_draft else _WAITING
                inserted = self._db.execute(
                    "INSERT OR IGNORE INTO letters VALUES (NULL, ?, ?, ?, ?, ?)",
                    [letter.id, letter.kind, letter.sender, letter.body, state],
                )
                if not letter.is_draft:
                    added += inserted.rowcount
            excess = max(self.waiting + added - MOST_WAITING, 0)
            self._db.execute(
                "DELETE FROM letters WHERE number IN "
                "(SELECT number FROM letters WHERE state = ? ORDER BY number LIMIT ?)",
                [_WAITING, excess],
            )
        self.waiting += added - excess
        self.lost += excess

    def release_drafts(self, successor: str) -> None:
        """No other sender will finish its weld any more."""
        with self._db:
            released = self._db.execute(
                "UPDATE letters SET state = ? WHERE state = ? AND sender != ?",
                [_WAITING, _DRAFT, successor],
            )
        self.waiting += released.rowcount

    def oldest(self, count: int) -> list[Letter]:
        query = "SELECT id, kind, sender, body FROM letters WHERE state = ? ORDER BY number LIMIT ?"
        return [Letter(*row) for row in self._db.execute(query, [_WAITING, count])]

    def mark_sent(self, ids: Iterable[str]) -> None:
        with self._db:
            marked = self._db.executemany(
                "UPDATE letters SET state = ?, body = '' WHERE id = ? AND state = ?",
                [(_SENT, each, _WAITING) for each in ids],
            )
            self._db.execute(
                "DELETE FROM letters WHERE number IN (SELECT number FROM letters "
                "WHERE state = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
                [_SENT, _REMEMBERED],
            )
        self.waiting -= marked.rowcount

    def close(self) -> None:
        self._db.close()
