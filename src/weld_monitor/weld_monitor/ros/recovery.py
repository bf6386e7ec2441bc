"""Notices that Fast DDS has cut this process off, which it does without a word."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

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
        """It waits for the end of a weld, since the connections that exist may go on working."""
        self._started_s = min(self._started_s, now_s)
        if now_s >= self._check_s:
            self._check_s = now_s + _CHECK_S
            self.trouble = self._diagnose(now_s)
        if not self.trouble:
            return False
        if self._tap is None:
            self._tap, self._welding_s = CommandTap(self._node), now_s
        if any(command.phase != Phase.IDLE for command in self._tap.take()):
            self._welding_s = now_s
        return now_s - self._welding_s > _QUIET_S

    def _diagnose(self, now_s: float) -> str:
        if has_lost_shared_memory():
            return (
                "its shared memory was deleted, as systemd does at logout. Restart the drivers "
                "too, and prevent it with 'loginctl enable-linger'"
            )
        if now_s - self._started_s > self._patience_s and (unheard := self._unheard()):
            return f"it has not heard {', '.join(unheard)} in {self._patience_s:g} s"
        return ""
