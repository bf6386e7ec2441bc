"""Notices that Fast DDS has cut this process off, which it does without a word."""

import math
import os
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NoReturn

from rclpy.node import Node

from weld_monitor.core.decisions import Phase
from weld_monitor.ros.command_tap import CommandTap

FIRST_PATIENCE_S = 10.0
_CHECK_S = 1.0
# With no command from a weld under way for this long, a restart breaks none off.
_QUIET_S = 1.0


def open_files() -> set[str]:
    targets = set()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            targets.add(str(descriptor.readlink()))
    return targets


def has_lost_shared_memory() -> bool:
    """Fast DDS holds a lock file open for each segment and port that is this process's own."""
    return any(fnmatch(file, "/dev/shm/fast*_el (deleted)") for file in open_files())


def replace_process(environment: Mapping[str, str]) -> NoReturn:
    """Runs the same command anew, under the same process id, without shutting Fast DDS down.

    That would delete its ports by name, and the names may by now be another process's.
    """
    for descriptor in Path("/proc/self/fd").iterdir():
        if int(descriptor.name) > sys.stderr.fileno():
            with suppress(OSError):
                os.set_inheritable(int(descriptor.name), False)
    os.execve(sys.executable, sys.orig_argv, environment)


class Recovery:
    """`unheard` names the processes that ran before this one, still do, and have not been heard."""

    def __init__(
        self, node: Node, unheard: Callable[[], Collection[str]], patience_s: float
    ) -> None:
        self._node, self._unheard, self._patience_s = node, unheard, patience_s
        self._started_s, self._check_s, self._welding_s = math.inf, -math.inf, math.inf
        self._tap: CommandTap | None = None
        self.trouble = ""

    def needs_restart(self, now_s: float) -> bool:
        self._started_s = min(self._started_s, now_s)
        if now_s < self._check_s:
            return False
        self._check_s = now_s + _CHECK_S
        if has_lost_shared_memory():
            self.trouble = (
                "its shared memory was deleted, as systemd does at logout. Restart the drivers "
                "too, and prevent it with 'loginctl enable-linger'"
            )
            return True
        if now_s - self._started_s > self._patience_s and (unheard := self._unheard()):
            self.trouble = f"it has not heard {', '.join(unheard)} in {self._patience_s:g} s"
            return self._is_between_welds(now_s)
        return False

    def _is_between_welds(self, now_s: float) -> bool:
        """A weld may be going well without the process that is not heard."""
        if self._tap is None:
            self._tap, self._welding_s = CommandTap(self._node), now_s
        if any(command.phase != Phase.IDLE for command in self._tap.take()):
            self._welding_s = now_s
        return now_s - self._welding_s > _QUIET_S
