"""An SQLite index of the records under a folder. The files are the truth; it can be deleted."""

import hashlib
import json
import math
import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from weld_monitor.core.errors import InputError
from weld_monitor.records.album import cover_of
from weld_monitor.records.parts import PARTS_FOLDER
from weld_monitor.records.record import (
    BAGS_FOLDER,
    CLIPS_FOLDER,
    RECIPES_FOLDER,
    RECORD_FILE,
    Record,
    read_record,
)
from weld_monitor.records.reviews import read_reviews

# Few welds are any of these. Their own index makes them quick to sum up.
UNUSUAL = "result != 'ok' OR stopped OR repairs"
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS welds (
    id INTEGER PRIMARY KEY, started REAL, day TEXT, minute INTEGER, weld INTEGER, job INTEGER,
    part TEXT, seam TEXT, result TEXT, stopped INTEGER, repairs INTEGER, finished INTEGER,
    review TEXT, has_bag INTEGER, measure_set BLOB);
CREATE INDEX IF NOT EXISTS welds_by_time ON welds (started);
CREATE INDEX IF NOT EXISTS welds_by_day ON welds (day, started, minute);
CREATE INDEX IF NOT EXISTS welds_by_part ON welds (part);
CREATE INDEX IF NOT EXISTS unusual_welds ON welds (started) WHERE {UNUSUAL};
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, folder TEXT UNIQUE, parent TEXT, stamp TEXT, fault TEXT);
CREATE INDEX IF NOT EXISTS files_by_parent ON files (parent);
CREATE INDEX IF NOT EXISTS damaged_files ON files (id) WHERE fault != '';
CREATE TABLE IF NOT EXISTS details (
    id INTEGER PRIMARY KEY, sender TEXT, recipe TEXT, recipe_sha256 TEXT, reason TEXT,
    length_mm REAL, shadow INTEGER, means TEXT, limits TEXT, picture TEXT);
CREATE TABLE IF NOT EXISTS causes (id INTEGER, cause TEXT, PRIMARY KEY (id, cause)) WITHOUT ROWID;
"""
_TABLES = ("files", "welds", "details", "causes")
_NO_RECORDS_IN = (BAGS_FOLDER, CLIPS_FOLDER, PARTS_FOLDER, RECIPES_FOLDER)
_FULL_SCAN_EVERY_S = 300.0
# A page waits this long for the first scan, and then shows what has been read so far.
_FIRST_SCAN_WAIT_S = 2.0
# A file system may give two changes in quick succession the same time.
_SETTLED_NS = 2 * 10**9
_NEWEST = 20
_BATCH = 200


class RecordIndex:
    """It does nothing until it is asked. Any thread may use it.

    A weld's `day` is its working day, which begins `day_start` after midnight.
    """

    def __init__(self, root: Path, home: Path, day_start: timedelta = timedelta()) -> None:
        self.root, self.day_start = root.absolute(), day_start
        # Days and shifts are stored in local time.
        key = repr((_SCHEMA, self.root.resolve(), time.tzname, time.timezone, day_start))
        self.file = home / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.sqlite"
        self._writing, self._starting = threading.Lock(), threading.Lock()
        self._closed = False
        self._scanner: threading.Thread | None = None
        self._first_scanner: threading.Thread | None = None
        self._scanned_s = -math.inf
        # For each folder that is no record itself: its time of change when it was last listed,
        # and its subfolders that are no records either.
        self._listed: dict[str, tuple[int, list[str]]] = {}

    @property
    def is_scanning(self) -> bool:
        """Whether its first scan is still going on, so that records may be missing."""
        return self._first_scanner is not None and self._first_scanner.is_alive()

    def close(self) -> None:
        self._closed = True
        if self._scanner:
            self._scanner.join()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.file, timeout=30)) as database, database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA synchronous = NORMAL")
            yield database

    def _create(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        with self._connect() as database:
            database.executescript(f"PRAGMA journal_mode = WAL; {_SCHEMA}")

    def _start_anew(self) -> None:
        with self._writing:
            for ending in ("", "-wal", "-shm"):
                Path(f"{self.file}{ending}").unlink(missing_ok=True)
            self._listed, self._scanned_s = {}, -math.inf
            self._create()

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        try:
            return self._rows(sql, values)
        except sqlite3.DatabaseError:
            self._start_anew()
            self.refresh()
            return self._rows(sql, values)

    def _rows(self, sql: str, values: Sequence[Any]) -> list[sqlite3.Row]:
        with self._connect() as database:
            return database.execute(sql, values).fetchall()

    def refresh(self) -> None:
        """Takes in new records at once. Every few minutes it also checks all, in the background."""
        try:
            self._refresh()
        except sqlite3.DatabaseError:
            self._start_anew()
            self._refresh()

    def _refresh(self) -> None:
        with self._starting:
            is_first = self._scanned_s == -math.inf
            is_busy = self._scanner is not None and self._scanner.is_alive()
            if time.monotonic() - self._scanned_s > _FULL_SCAN_EVERY_S and not is_busy:
                self._create()
                self._scanned_s = time.monotonic()
                self._scanner = threading.Thread(target=self.scan, daemon=True)
                self._scanner.start()
                if is_first:
                    self._first_scanner = self._scanner
                    self._scanner.join(_FIRST_SCAN_WAIT_S)
        if not self.is_scanning:
            self._walk("", thorough=False)
            newest = "SELECT folder FROM welds JOIN files USING (id) ORDER BY started DESC LIMIT ?"
            self.update([row["folder"] for row in self._rows(newest, [_NEWEST])])

    def scan(self) -> None:
        """Compares every record with its entry."""
        self._create()
        seen = self._walk("", thorough=True)
        for (parent,) in self._rows("SELECT DISTINCT parent FROM files", ()):
            if parent not in seen and not self._closed:
                self.update(list(self._known(parent)))
        self.update(["."])  # the folder may itself be one record

    def _known(self, parent: str) -> dict[str, str]:
        rows = self._rows("SELECT folder, stamp FROM files WHERE parent = ?", [parent])
        return {row["folder"]: row["stamp"] for row in rows}

    def _walk(self, parent: str, thorough: bool) -> set[str]:
        """Returns the folders that it has been through."""
        try:
            changed_ns = (self.root / parent).stat().st_mtime_ns
        except OSError:
            changed_ns = -1
        listed_ns, inner = self._listed.get(parent, (None, []))
        if parent and changed_ns != listed_ns and self._stamp(parent):
            self.update([parent])  # it was listed before its record was written
            return set()
        if thorough or changed_ns != listed_ns:
            before, inner = inner, self._list(parent, thorough)
            for gone in set(before) - set(inner):
                self.update(list(self._known(gone)))
            is_settled = time.time_ns() - changed_ns > _SETTLED_NS
            self._listed[parent] = changed_ns if is_settled else 0, inner
        return {parent}.union(*(self._walk(each, thorough) for each in inner if not self._closed))

    def _list(self, parent: str, thorough: bool) -> list[str]:
        """Takes in the records that lie right in it, and returns its other folders."""
        known, folders = self._known(parent), []
        with suppress(OSError), os.scandir(self.root / parent) as entries:
            folders = [
                f"{parent}/{entry.name}".lstrip("/")
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and entry.name not in _NO_RECORDS_IN
                and entry.name.isprintable()
            ]
        changed, inner = list(known.keys() - set(folders)), []
        for folder in sorted(folders, reverse=True):
            if thorough or folder not in known:
                stamp = self._stamp(folder)
                if stamp != known.get(folder, ""):
                    changed.append(folder)
                if not stamp:
                    inner.append(folder)
        for first in range(0, len(changed), _BATCH):
            if not self._closed:
                self.update(changed[first : first + _BATCH])
        return inner

    def _stamp(self, folder: str) -> str:
        """It changes with the record and its reviews. It is empty if there is no record."""
        try:
            own = os.stat(f"{self.root}/{folder}")  # noqa: PTH116 - pathlib triples a scan's time
            record = os.stat(f"{self.root}/{folder}/{RECORD_FILE}")  # noqa: PTH116
        except OSError:
            return ""
        return f"{own.st_mtime_ns} {record.st_mtime_ns} {record.st_size}"

    def update(self, folders: Sequence[str], even_if_unchanged: bool = False) -> None:
        """Reads these records again if they have changed, and forgets those that are gone."""
        with self._writing, self._connect() as database:
            for folder in folders:
                stamp = self._stamp(folder)
                find = "SELECT id, stamp FROM files WHERE folder = ?"
                if known := database.execute(find, [folder]).fetchone():
                    if known["stamp"] == stamp and not even_if_unchanged:
                        continue
                    for table in _TABLES:
                        database.execute(f"DELETE FROM {table} WHERE id = ?", [known["id"]])
                if stamp:
                    self._add(database, folder, stamp)

    def _add(self, database: sqlite3.Connection, folder: str, stamp: str) -> None:
        parent = folder.rpartition("/")[0] if folder != "." else folder
        file = [folder, parent, stamp]
        number = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, '')", file).lastrowid
        try:
            record = read_record(self.root / folder)
            weld = _weld_row(record, read_reviews(self.root / folder).label, self.day_start)
            database.execute(f"INSERT INTO welds VALUES (?{', ?' * len(weld)})", [number, *weld])
        except (InputError, OSError, OverflowError, ValueError) as error:
            database.execute("UPDATE files SET fault = ? WHERE id = ?", [str(error), number])
            return
        details = _details_row(record)
        database.execute(
            f"INSERT INTO details VALUES (?{', ?' * len(details)})", [number, *details]
        )
        causes = {(number, finding.cause) for finding in record.findings}
        database.executemany("INSERT INTO causes VALUES (?, ?)", causes)


def _weld_row(record: Record, review: str, day_start: timedelta) -> list[Any]:
    local = record.started.astimezone()
    return [
        *(local.timestamp(), f"{local - day_start:%Y-%m-%d}", 60 * local.hour + local.minute),
        *(record.weld, record.job, record.part, record.seam, record.result),
        *(record.stop_s is not None, record.repairs, record.finished, review, bool(record.bag)),
        _measure_set(record),
    ]


def _measure_set(record: Record) -> bytes:
    """The same for all welds that have the same measures, whatever their values."""
    names = [(sense, *means) for sense, means in record.means.items()]
    return hashlib.sha256(repr(names).encode()).digest()[:8]


def _details_row(record: Record) -> list[Any]:
    return [
        *(record.sender, record.recipe.name, record.recipe.sha256, record.reason),
        *(record.length_mm, record.shadow, json.dumps(record.means), json.dumps(record.limits)),
        cover_of(record.frames),
    ]
