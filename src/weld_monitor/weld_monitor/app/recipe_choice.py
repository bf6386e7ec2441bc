"""Changes a running cell's recipes between welds, and keeps each change.

The console asks for a change. The supervisor's process makes it, by one rename, at a moment when
nothing is being welded. Each process that judges sees that, and starts its nodes afresh.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from weld_monitor.app.claims import domain_id
from weld_monitor.app.lifeline import run_folder
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core import paths, topics
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import PartSummary, Phase, WeldCommand
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.text import printable

_LOOK_S = 0.1


class Choice(BaseModel):
    """With no `taught` recipes and no `shadow`, the cell runs as it was launched."""

    format_version: Literal[1] = 1
    taught: dict[int, str] = {}  # files, by the key of the job whose recipe each replaces
    shadow: bool = False
    by: str = ""
    asked: datetime = Field(default_factory=lambda: datetime.now(timezone.utc))


class Choices:
    """They belong to one cell and launch: another recipe, or an edited one, starts with none.

    Only a launcher's processes are sure to be on one machine, so others have no `folder`.
    """

    def __init__(self, launched: RecipeBook, namespace: str, given: Mapping[str, Any]) -> None:
        self._recipe, self.is_shadow_forced = given["recipe"], given["shadow"]
        recipes = (launched.base, *launched.by_job.values())
        content = [recipe.model_dump(mode="json", exclude_unset=True) for recipe in recipes]
        key = json.dumps([domain_id(), namespace, self.is_shadow_forced, content], sort_keys=True)
        self.folder = None
        if (own := run_folder()) and not launched.untaught:
            home = own if given["rehearsal"] else paths.home()
            self.folder = home / "recipe_changes" / hashlib.sha256(key.encode()).hexdigest()[:16]
        self.made = self._read_all()  # oldest first
        self.current = self.made[-1] if self.made else Choice()

    @property
    def shadow(self) -> bool:
        return self.is_shadow_forced or self.current.shadow

    def describe(self) -> str:
        recipes = ", ".join(self.current.taught.values()) or "the launched recipe"
        mode = "in shadow" if self.shadow else "live"
        return printable(f"{self.current.by} chose in the console to run {recipes} {mode}")

    def _file(self, name: int | str) -> Path:
        if self.folder is None:
            raise InputError("only a monitor that was launched with a recipe can change it here")
        return self.folder / f"{name}.json"

    def _read(self, path: Path) -> Choice:
        try:
            return Choice.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise InputError(f"{path}: {first_fault(error)}; {self._remedy}") from None

    @property
    def _remedy(self) -> str:
        return f"move {self.folder} away to go back to the recipe that is launched"

    def _read_all(self) -> list[Choice]:
        made: list[Choice] = []
        while self.folder and (path := self._file(len(made) + 1)).exists():
            made.append(self._read(path))
        return made

    def book(self, overrides: Mapping[str, Any]) -> RecipeBook:
        try:
            return RecipeBook.load(self._recipe, overrides, self.current.taught)
        except InputError as error:
            if not self.current.taught:
                raise
            raise InputError(f"{error}. It was chosen in the console: {self._remedy}") from None

    def has_changed(self) -> bool:
        with suppress(OSError):
            return self.folder is not None and self._file(len(self.made) + 1).exists()
        return False

    def wanted(self) -> Choice | None:
        with suppress(FileNotFoundError):
            return self._read(self._file("wanted")) if self.folder else None
        return None

    def ask(self, choice: Choice) -> None:
        RecipeBook.load(self._recipe, None, choice.taught)  # no node must be the first to refuse it
        paths.write_atomically(self._file("wanted"), choice.model_dump_json(indent=1).encode())

    def withdraw(self) -> None:
        self._file("wanted").unlink(missing_ok=True)

    def grant(self) -> None:
        with suppress(OSError):  # mostly, nothing is wanted
            self._file("wanted").rename(self._file(len(self.made) + 1))


class ChoiceWatcher(Component):
    """Sets `has_changed`. Beside the supervisor it also `grants`, between parts."""

    def __init__(self, bus: Bus, choices: Choices, grants: bool) -> None:
        super().__init__(bus)
        self._choices, self._look_s = choices, 0.0
        self.has_changed = self._is_idle = self._is_in_part = False
        if grants:
            self.inputs = {topics.COMMAND: self._on_command, topics.PART: self._on_part}

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        # Shadow mode knows no latch, so a change must not be a way round acknowledging.
        self._is_idle = command.phase == Phase.IDLE and not command.latched

    def _on_part(self, part: PartSummary, now_s: float) -> None:
        self._is_in_part = not part.finished

    def tick(self, now_s: float) -> None:
        if now_s >= self._look_s and self._choices.folder and not self.has_changed:
            self._look_s = now_s + _LOOK_S
            if self._is_idle and not self._is_in_part:
                self._choices.grant()
            self.has_changed = self._choices.has_changed()
