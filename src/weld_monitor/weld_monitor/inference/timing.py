"""Times engines."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weld_monitor.inference.protocol import Engine


@dataclass(frozen=True)
class Timing:
    """Of one call, with its copies. `cpu_ms` is what it takes from the other senses."""

    latency_ms: float
    p99_ms: float
    cpu_ms: float


def time_engines(engines: Sequence[Engine], batch: np.ndarray, runs: int) -> list[Timing]:
    """The engines take turns, so that other load on the machine falls on all alike."""
    spent = np.empty((len(engines), runs, 2))
    for run in range(runs):
        for index, engine in enumerate(engines):
            wall, cpu = time.perf_counter(), time.process_time()
            engine.run(batch)
            spent[index, run] = time.perf_counter() - wall, time.process_time() - cpu
    return [
        Timing(float(np.median(wall)), float(np.percentile(wall, 99)), float(np.mean(cpu)))
        for wall, cpu in 1000 * spent.swapaxes(1, 2)
    ]
