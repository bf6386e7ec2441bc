"""Keeps a latched stop across a restart."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from weld_monitor.core.paths import write_atomically
from weld_monitor.supervisor.machine import Cause

FORMAT_VERSION = 1
_log = logging.getLogger(__name__)


class LatchFile:
    """The file's existence is the latch, so that it holds on a full disk or if it is damaged."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        self.saved = self._read() if path.exists() else None

    def _read(self) -> Cause | None:
        try:
            stored = json.loads(self._path.read_bytes())
            return Cause(str(stored["name"]), str(stored["reason"]))
        except (OSError, ValueError, LookupError, TypeError):
            return Cause("restored", "a stop from before the restart; its reason was lost")

    def save(self, latch: Cause | None) -> None:
        if latch == self.saved:
            return
        self.saved = latch
        try:
            if latch is None:
                self._path.unlink(missing_ok=True)
            else:
                self._path.touch()
                content = {"format_version": FORMAT_VERSION, **asdict(latch)}
                write_atomically(self._path, json.dumps(content).encode())
        except OSError as error:
            _log.error("cannot keep the stop in %s: %s", self._path, error)
