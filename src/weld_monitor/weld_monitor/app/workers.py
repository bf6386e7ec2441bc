"""Shares work among processes on this machine."""

import logging
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from types import TracebackType
from typing import Any, TypeVar

from weld_monitor.core.libraries import limit_libraries

Item = TypeVar("Item")
Result = TypeVar("Result")
_CHECK_WORKERS_S = 1.0


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """With a `count` of 0, the caller does the work itself. Leaving `with` ends the workers.

    If one of them dies, the results that are still due raise BrokenExecutor.
    """

    def __init__(self, count: int = 0) -> None:
        self.count, self._pool = count, None
        self._processes: set[multiprocessing.process.BaseProcess] = set()
        if count:
            # Not fork: neither CUDA nor ONNX Runtime survives one.
            self._pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _set_up)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self._pool:
            if error:
                self._kill()
            self._pool.shutdown(cancel_futures=True)

    def _kill(self) -> None:
        for process in self._processes:
            process.kill()
        # The pool holds both ends of its pipes, so it would wait for ever on half a message.
        pool: Any = self._pool
        pool._result_queue._writer.close()
        if sys.version_info < (3, 11, 5):  # later ones close it themselves
            pool._call_queue._reader.close()

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in order. Workers begin at once, before the first result is asked for."""
        if self._pool is None:
            return map(work, items)
        others = set(multiprocessing.active_children())
        # Workers inherit the mask, so Ctrl-C does not make each of them print a traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return self._results(deque(self._pool.submit(work, item) for item in items))
        finally:
            self._processes |= set(multiprocessing.active_children()) - others
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _results(self, futures: deque[Future[Result]]) -> Iterator[Result]:
        while futures:  # a result that has been handed on takes no more memory here
            if wait([futures[0]], _CHECK_WORKERS_S).done:
                yield futures.popleft().result()
            elif multiprocessing.connection.wait([each.sentinel for each in self._processes], 0):
                # The pool misses a death in the middle of a result.
                raise BrokenExecutor("a worker has died")


def _set_up() -> None:
    limit_libraries()
    logging.basicConfig(format="weld: %(message)s")
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for its next task for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
