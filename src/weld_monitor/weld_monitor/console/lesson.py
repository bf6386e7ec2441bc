"""One teach-in: its folder, and the process that does it at a low priority."""

import fcntl
import json
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from weld_monitor.console.accounts import console_home
from weld_monitor.console.rejudging import BaggedWeld
from weld_monitor.core.errors import InputError
from weld_monitor.core.paths import write_atomically

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,59}")
_ORDER = "order.json"
_beginning = threading.Lock()


class Compared(BaggedWeld):
    """A reviewed weld: its record in the index, and what the review made of it."""

    record: str
    started: float
    label: str


class Order(BaseModel):
    """What was asked for."""

    by: str
    job: int
    good: list[Path]
    reviewed: list[Compared]
    keep_all: bool = False


def _home() -> Path:
    return console_home() / "taught"


class Lesson:
    def __init__(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise InputError("Name the recipe with up to 60 letters, digits, - and _.")
        self.name, self.folder = name, _home() / name
        self.recipe = self.folder / "recipe" / f"{name}.yaml"
        self.start, self.current = self.folder / "start.yaml", self.folder / "current.yaml"
        self.cancel_mark = self.folder / "cancel"

    @classmethod
    def all(cls) -> list["Lesson"]:
        """Newest first."""
        orders = sorted(_home().glob(f"*/{_ORDER}"), key=lambda path: -path.stat().st_mtime)
        return [cls(path.parent.name) for path in orders if _NAME.fullmatch(path.parent.name)]

    def exists(self) -> bool:
        return (self.folder / _ORDER).exists()

    def order(self) -> Order:
        return Order.model_validate_json((self.folder / _ORDER).read_bytes())

    def is_running(self) -> bool:
        """Its process holds a lock on the order, which ends with it."""
        with (self.folder / _ORDER).open() as order:
            try:
                fcntl.flock(order, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def note(self, state: Mapping[str, Any]) -> None:
        write_atomically(self.folder / "state.json", json.dumps(state).encode())

    def state(self) -> dict[str, Any]:
        """It has `step` while the lesson runs, and then `error` or `account`."""
        is_running, state = self.is_running(), {"step": "starting", "done": 0, "total": 1}
        with suppress(FileNotFoundError):
            state = json.loads((self.folder / "state.json").read_bytes())
        if "step" in state and not is_running:
            return {"error": f"It ended before it was done; see {self.folder / 'log.txt'}."}
        return state

    def begin(self, order: Order, start: str, current: str | None) -> None:
        """Takes the text of the starting recipe, and of the one to compare with."""
        with _beginning:
            if running := next((each for each in self.all() if each.is_running()), None):
                raise InputError(f"{running.name} is being taught. Wait for it, or cancel it.")
            if self.recipe.exists():
                raise InputError(f"There is a recipe {self.name} already. Give a new name.")
            shutil.rmtree(self.folder, ignore_errors=True)  # what a failed one left
            write_atomically(self.start, start.encode())
            if current is not None:
                write_atomically(self.current, current.encode())
            write_atomically(self.folder / _ORDER, order.model_dump_json(indent=1).encode())
            self._spawn()

    def _spawn(self) -> None:
        command = [sys.executable, "-m", "weld_monitor.console.lesson_process", self.name]
        with (self.folder / _ORDER).open() as lock, (self.folder / "log.txt").open("wb") as log:
            fcntl.flock(lock, fcntl.LOCK_EX)
            child = subprocess.Popen(command, stdin=lock, stdout=log, stderr=log)
        threading.Thread(target=child.wait, daemon=True).start()
