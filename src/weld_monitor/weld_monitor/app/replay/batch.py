"""Replays many bags, on local cores or a Dask cluster, with the results in the order given."""

import multiprocessing
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path

from weld_monitor.app.replay.bag import Outcome, Task, replay
from weld_monitor.bags.reader import is_bag
from weld_monitor.core.errors import InputError

MAX_FOLDER_DEPTH = 6


def find_bags(given: Iterable[Path]) -> list[Path]:
    """A folder that is no bag stands for the bags under it, if it has any."""
    return list(dict.fromkeys(bag for path in given for bag in _bags_in(path) or [path]))


def _bags_in(path: Path, depth: int = 0) -> list[Path]:
    if is_bag(path):
        return [path]
    if not path.is_dir() or depth == MAX_FOLDER_DEPTH:
        return []
    inside = (child for child in sorted(path.iterdir()) if not child.name.startswith("."))
    return [bag for child in inside for bag in _bags_in(child, depth + 1)]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def replay_locally(tasks: Sequence[Task], workers: int) -> Iterator[Outcome]:
    if min(workers, len(tasks)) == 1:
        yield from map(replay, tasks)
        return
    done = 0
    while done < len(tasks):
        try:
            for outcome in _in_processes(tasks[done:], workers):
                done += 1
                yield outcome
        except BrokenExecutor:
            # Any running bag may have crashed its worker, so try the next one by itself.
            try:
                (outcome,) = _in_processes(tasks[done : done + 1], 1)
            except BrokenExecutor:
                outcome = _crashed(tasks[done])
            done += 1
            yield outcome


def _in_processes(tasks: Sequence[Task], workers: int) -> Iterator[Outcome]:
    # Not fork: neither CUDA nor ONNX Runtime survives one.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(workers, len(tasks)), context) as pool:
        yield from pool.map(replay, tasks)


def _crashed(task: Task) -> Outcome:
    return Outcome(error=f"{task.bag} crashed its worker; check the bag and the free memory")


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
