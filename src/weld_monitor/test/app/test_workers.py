import multiprocessing
import os
from concurrent.futures import BrokenExecutor
from multiprocessing.connection import Connection

import pytest

from weld_monitor.app.workers import Workers


def die_in_mid_result(_):
    def send_half(connection, data):
        os.write(connection.fileno(), data[: len(data) // 2])
        os._exit(1)

    Connection._send = send_half
    return bytes(1000)


def test_a_worker_that_dies_in_mid_result_is_noticed():
    with pytest.raises(BrokenExecutor), Workers(1) as workers:
        list(workers.map(die_in_mid_result, [0]))


def test_an_interruption_ends_workers_with_large_tasks_and_results_under_way():
    with pytest.raises(KeyboardInterrupt), Workers(2) as workers:
        results = workers.map(bytes, [bytes(4_000_000)] * 100)
        next(results)
        raise KeyboardInterrupt
    assert not multiprocessing.active_children()
