"""Keeps a latched stop, and the fact that a weld is under way, across a restart."""

import json
import logging
import math
from dataclasses import asdict
from pathlib import Path

from weld_monitor.core.paths import write_atomically
from weld_monitor.supervisor.causes import Cause

FORMAT_VERSION = 1
_INTERRUPTED = Cause("interrupted", "the monitor ended in the middle of a weld; check that part")
_TRIAL_PERIOD_S = 1.0
_log = logging.getLogger(__name__)


class LatchFile:
    """The file's existence is the latch, so that it holds on a full disk or if it is damaged.

    An empty file beside it marks a weld under way. It goes only once that weld's stop is stored,
    and if it is found at the start it is a stop too.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._marker = path.with_name(f"{path.name}.welding")
        self._is_marked = False
        self._stored: Cause | None = None
        self._trial_s = -math.inf
        self.fault: Cause | None = None
        try:
            self._is_marked = self._marker.exists()
            self._stored = self._read() if path.exists() else None
        except OSError as error:
            self._stored = Cause("restored", f"{path} cannot be read ({error.strerror})")
        self.restored = self._stored or (_INTERRUPTED if self._is_marked else None)

    def _read(self) -> Cause:
        try:
            stored = json.loads(self._path.read_bytes())
            return Cause(str(stored["name"]), str(stored["reason"]))
        except (OSError, ValueError, LookupError, TypeError):
            return Cause("restored", "a stop from before the restart; its reason was lost")

    def save(self, latch: Cause | None, is_welding: bool, now_s: float) -> None:
        """Sets `fault` while a stop could not be kept. Between welds it tries each second."""
        has_changed = (latch, is_welding) != (self._stored, self._is_marked)
        is_due = now_s >= self._trial_s
        if not (is_due if self.fault else has_changed or (is_due and not is_welding)):
            return
        self._trial_s = now_s + _TRIAL_PERIOD_S
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._store(latch)
            self._mark(is_welding)
            if not is_welding:
                trial = self._path.with_name(f"{self._path.name}.trial")
                trial.touch()
                trial.unlink()
        except OSError as error:
            self.fault = Cause(
                "no_storage",
                f"a stop cannot be kept in {self._path.parent} ({error.strerror}); "
                "set WELD_HOME to a folder that can be written",
            )
        else:
            self.fault = None

    def _store(self, latch: Cause | None) -> None:
        if latch == self._stored:
            return
        if latch is None:
            self._path.unlink(missing_ok=True)
        else:
            self._path.touch()
            content = {"format_version": FORMAT_VERSION, **asdict(latch)}
            try:
                write_atomically(self._path, json.dumps(content).encode())
            except OSError as error:
                _log.warning("the stop is kept without its reason: %s", error)
        self._stored = latch

    def _mark(self, is_welding: bool) -> None:
        if is_welding:
            self._marker.touch()
        elif self._is_marked:
            self._marker.unlink(missing_ok=True)
        self._is_marked = is_welding
