"""Work for a batch. It has a module of its own, since a spawned worker cannot import a test."""

import os
import signal

from weld_monitor.app.replay.task import replay


def dies_once(task):
    mark = task.records_folder.with_suffix(".tried")
    outcome = replay(task)
    if task.path.name == "camera_loss" and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return outcome
