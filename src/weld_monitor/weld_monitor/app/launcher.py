"""Starts and stops the monitor's processes, where `ros2 launch` is not installed."""

import importlib.util
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import IO, Any

from weld_monitor.app.graph import RESPAWN_S, Process
from weld_monitor.app.lifeline import Lifeline

_GRACE_S = 10.0
_log = logging.getLogger(__name__)


def ros_is_available() -> bool:
    return all(importlib.util.find_spec(name) for name in ("rclpy", "weld_msgs"))


class Runner:
    def __init__(
        self,
        processes: Sequence[Process],
        respawn: bool = False,
        environment: Mapping[str, str] | None = None,
        log: IO[Any] | None = None,
    ) -> None:
        self._processes = {process.executable: process for process in processes}
        self._respawn, self._log_file = respawn, log
        self._lifeline = Lifeline()
        self._environment = {**os.environ, **self._lifeline.environment, **(environment or {})}
        self._died_s: dict[str, float] = {}
        self.children: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Runner":
        for name in self._processes:
            self.start(name)
        return self

    def start(self, name: str) -> None:
        process = self._processes[name]
        arguments = [name, "--ros-args", *process.ros_arguments]
        self.start_command(name, [sys.executable, "-m", process.module, *arguments])

    def start_command(self, name: str, command: Sequence[str]) -> None:
        self._died_s.pop(name, None)
        self.children[name] = subprocess.Popen(
            command, env=self._environment, stdout=self._log_file, stderr=self._log_file
        )

    def poll(self) -> int | None:
        """The run's exit code, once it should end."""
        for name, process in list(self._processes.items()):
            if (code := self.children[name].poll()) is None:
                continue
            if process.is_done(code):
                del self._processes[name], self.children[name]
                continue
            if process.ends_run(code):
                return code
            if name not in self._died_s:
                self._died_s[name] = time.monotonic()
                _log.warning("%s ended with code %d", name, code)
            is_due = time.monotonic() > self._died_s[name] + RESPAWN_S
            if is_due and process.comes_back(self._respawn):
                self.start(name)
        return 1 if len(self._died_s) == len(self._processes) and not self._respawn else None

    def __exit__(self, *_: object) -> None:
        for child in self.children.values():
            child.send_signal(signal.SIGTERM)
            child.send_signal(signal.SIGCONT)
        deadline_s = time.monotonic() + _GRACE_S
        for child in self.children.values():
            try:
                child.wait(max(deadline_s - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()
        self._lifeline.close()
