"""Takes slow work off the caller's thread, which must never wait for a disk."""

import logging
import queue
import threading
import time
from collections.abc import Callable

from weld_monitor.core.text import printable

Job = Callable[[], object]
_JOB_BYTES = 2048  # so that small jobs are bounded too
_WARNING_LASTS_S = 60.0
_log = logging.getLogger(__name__)


class Warnings:
    """Logs each trouble once while it lasts, and keeps it for diagnostics."""

    def __init__(self) -> None:
        self._raised_s: dict[str, float] = {}

    def add(self, text: str) -> None:
        current = {old: self._raised_s.get(old, 0.0) for old in self.current()}
        if text not in current:
            _log.warning("%s", printable(text))
        self._raised_s = current | {text: time.monotonic()}

    def current(self) -> list[str]:
        since_s = time.monotonic() - _WARNING_LASTS_S
        return [text for text, raised_s in self._raised_s.items() if raised_s > since_s]


class Worker:
    """Runs jobs in order. If `synchronous`, it runs them at once and lets their errors through."""

    def __init__(self, name: str, limit_bytes: int, warnings: Warnings, synchronous: bool) -> None:
        self._name, self._limit_bytes, self._warnings = name, limit_bytes, warnings
        self._jobs: queue.SimpleQueue[tuple[Job, int] | None] = queue.SimpleQueue()
        # Each count has one thread that writes it, so neither needs a lock.
        self._taken_bytes = self._done_bytes = 0
        self._thread = None
        if not synchronous:
            self._thread = threading.Thread(target=self._work, name=name, daemon=True)
            self._thread.start()

    def submit(self, job: Job, size_bytes: int = 0, essential: bool = False) -> bool:
        """False if too much is waiting. Essential jobs have room of their own."""
        if self._thread is None:
            job()
            return True
        size_bytes += _JOB_BYTES
        waiting_bytes = self._taken_bytes - self._done_bytes
        if waiting_bytes > self._limit_bytes * (2 if essential else 1):
            return False
        self._taken_bytes += size_bytes
        self._jobs.put((job, size_bytes))
        return True

    def _work(self) -> None:
        while (entry := self._jobs.get()) is not None:
            try:
                entry[0]()
            except Exception as error:  # one weld's trouble must not cost the records after it
                cause = getattr(error, "strerror", None) or repr(error)
                self._warnings.add(f"cannot write {self._name}: {cause}")
            self._done_bytes += entry[1]
            del entry  # or its frames would stay in memory until the next job

    def close(self, timeout_s: float = 10.0) -> None:
        if self._thread is not None:
            self._jobs.put(None)
            self._thread.join(timeout_s)
            if self._thread.is_alive():
                self._warnings.add(f"the disk does not answer: some {self._name} are not written")
