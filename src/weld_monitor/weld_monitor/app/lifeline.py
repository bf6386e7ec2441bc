"""Ties the monitor's processes to the launcher that started them. Standard library alone."""

import os
import secrets
import shutil
import threading
import time
from collections.abc import Callable
from pathlib import Path

from weld_monitor.app.claims import Claims
from weld_monitor.app.graph import Options

_LAUNCHER, _RUN_FOLDER = "WELD_LAUNCHER_PID", "WELD_RUN_FOLDER"
_POLL_S = 0.2
# Less than a new monitor waits for its claims.
_GRACE_S = 3.0


def claim_cell(options: Options) -> Claims:
    """For a launcher, before it starts anything. Keep the result for as long as it runs."""
    claims = Claims(options.namespace, options.is_rehearsal)
    try:
        if claims.holders(["launcher"]):
            claims.take(["launcher"], patience_s=0)
        claims.take(["launcher", "supervisor"])
        claims.unmark("supervisor")  # it was only to be sure that none runs by itself
    except BaseException:
        claims.close()
        raise
    return claims


class Lifeline:
    """The launcher's end. Give `environment` to each process."""

    def __init__(self) -> None:
        self._folder = Path(os.environ.get("TMPDIR") or "/tmp", f"weld-run-{secrets.token_hex(8)}")
        self.environment = {_LAUNCHER: str(os.getpid()), _RUN_FOLDER: str(self._folder)}

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def run_folder() -> Path | None:
    """For files that outlast a respawn, but not the launcher."""
    return Path(os.environ[_RUN_FOLDER]) if _RUN_FOLDER in os.environ else None


def _command(pid: str) -> list[str]:
    try:
        return Path("/proc", pid, "cmdline").read_text(errors="replace").split("\0")[:-1]
    except OSError:
        return []


def _is_alive(pid: str) -> bool:
    try:
        state = Path("/proc", pid, "stat").read_text(errors="replace").rpartition(") ")[2][:1]
    except OSError:
        return False
    return state not in "ZX"


def end_with_launcher(stop: Callable[[], None]) -> None:
    """Calls `stop` once the launcher has gone, and ends this process if that is not enough."""
    parent = str(os.getppid())
    # `ros2 run` and users' own launch files are launchers too. A shell is not.
    is_ros2 = any(Path(word).name == "ros2" for word in _command(parent)[:2])
    launcher = os.environ.get(_LAUNCHER) or (parent if is_ros2 else "")

    def watch() -> None:
        while _is_alive(launcher):
            time.sleep(_POLL_S)
        stop()
        time.sleep(_GRACE_S)
        os._exit(1)

    if launcher:
        threading.Thread(target=watch, daemon=True).start()
