"""Replays many recordings on local cores or a Dask cluster, with the results in order."""

import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from functools import partial

from weld_monitor.app.replay.task import Outcome, Task, replay
from weld_monitor.app.workers import Workers
from weld_monitor.core.errors import InputError

Work = Callable[[Task], Outcome]


def replay_locally(tasks: Sequence[Task], workers: int, work: Work = replay) -> Iterator[Outcome]:
    if len(tasks) > 1:
        work = partial(_leaving_no_garbage, work)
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


def _in_processes(tasks: Sequence[Task], count: int, work: Work) -> Iterator[Outcome]:
    with Workers(min(count, len(tasks))) as workers:
        yield from workers.map(work, tasks)


def _leaving_no_garbage(work: Work, task: Task) -> Outcome:
    """A monitor's parts refer to each other, so its models would stay until the next collection."""
    outcome = work(task)
    gc.collect(generation=1)
    return outcome


def _crashed(task: Task) -> Outcome:
    return Outcome(error=f"{task.path} crashed its worker; check it and the free memory")


def replay_on_cluster(
    tasks: Sequence[Task], address: str, work: Work = replay
) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("Dask is not installed: pip install '.[cluster]' in a checkout") from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler at {address} ({error}): check the address") from None
    with client:
        futures = client.map(partial(_leaving_no_garbage, work), tasks, pure=False)
        for task, future in zip(tasks, futures, strict=True):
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
