"""Puts each Python process that a node test starts on the test's clock. PYTHONPATH leads here."""

import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path

from paced_clock import FOLDER_VARIABLE, Follower


class _BusFinder:
    """Waits for the bus to be imported, so that the process starts in its usual order."""

    def __init__(self, follower):
        self._follower = follower

    def find_spec(self, name, path, target=None):
        if name != "weld_monitor.ros.live_bus":
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_follow(module):
            execute(module)
            self._follower.report_passes(module.LiveBus)

        spec.loader.exec_module = execute_and_follow
        return spec


if folder := os.environ.get(FOLDER_VARIABLE):
    follower = Follower(Path(folder))
    follower.clock.install()
    sys.meta_path.insert(0, _BusFinder(follower))
