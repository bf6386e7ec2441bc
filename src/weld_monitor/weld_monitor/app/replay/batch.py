"""Replays many recordings on local cores or a Dask cluster, with the results in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from typing import TypeVar

from weld_monitor.app.replay.task import Outcome, Task, replay
from weld_monitor.core.errors import InputError

AnyTask = TypeVar("AnyTask", bound=Task)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_pool(workers: int) -> ProcessPoolExecutor:
    # Not fork: neither CUDA nor ONNX Runtime survives one.
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _end_with_parent)


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for its next task for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def replay_locally(
    tasks: Sequence[AnyTask], workers: int, work: Callable[[AnyTask], Outcome] = replay
) -> Iterator[Outcome]:
    if min(workers, len(tasks)) == 1:
        yield from map(work, tasks)
        return
    done = 0
    while done < len(tasks):
        try:
            for outcome in _in_processes(tasks[done:], workers, work):
                done += 1
                yield outcome
        except BrokenExecutor:
            # Any running recording may have crashed its worker, so try the next one by itself.
            try:
                (outcome,) = _in_processes(tasks[done : done + 1], 1, work)
            except BrokenExecutor:
                outcome = _crashed(tasks[done])
            done += 1
            yield outcome


def _in_processes(
    tasks: Sequence[AnyTask], workers: int, work: Callable[[AnyTask], Outcome]
) -> Iterator[Outcome]:
    with worker_pool(min(workers, len(tasks))) as pool:
        others = set(multiprocessing.active_children())
        try:
            # Workers inherit the mask, so Ctrl-C does not make each of them print a traceback.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            try:
                futures = deque(pool.submit(work, task) for task in tasks)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            while futures:
                yield futures.popleft().result()
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
            raise


def _crashed(task: Task) -> Outcome:
    return Outcome(error=f"{task.path} crashed its worker; check it and the free memory")


def replay_on_cluster(tasks: Sequence[Task], address: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("Dask is not installed: pip install '.[cluster]' in a checkout") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler at {address} ({error}): check the address") from None
    with client:
        for task, future in zip(tasks, client.map(replay, tasks, pure=False), strict=True):
            try:
                yield future.result()
            except KilledWorker:
                yield _crashed(task)
            except (CancelledError, OSError):
                raise InputError(
                    f"the Dask scheduler at {address} was lost: start it again and repeat the "
                    "command, which goes on where it was"
                ) from None
            future.release()
