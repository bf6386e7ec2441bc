"""Runs one stage under the recipe of the current job."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import WeldCommand
from weld_monitor.core.evidence import Evidence
from weld_monitor.core.topics import (
    CELL_STATE,
    COMMAND,
    VIEW_PERIOD_S,
    VIEWS,
    Flow,
    Topic,
    imported,
)
from weld_monitor.samples import CellState, Frame, Moment


class CellAware(Component):
    """Knows what the cell last reported, and which job the supervisor has selected."""

    def __init__(self, bus: Bus, book: RecipeBook) -> None:
        super().__init__(bus)
        self.book, self.job = book, 0
        self._cell, self._cell_s = CellState(), -math.inf
        self.inputs[CELL_STATE] = self.on_cell
        if book.by_job:
            self.inputs[COMMAND] = self.on_command

    def on_cell(self, cell: CellState, now_s: float) -> None:
        self._cell, self._cell_s = cell, now_s

    def on_command(self, command: WeldCommand, now_s: float) -> None:
        if command.job != self.job:
            self.job = command.job
            self.use(self.book.recipe(self.job))

    def use(self, recipe: Recipe) -> None:
        raise NotImplementedError

    def moment(self, now_s: float) -> Moment:
        fresh = now_s - self._cell_s <= self.book.base.cell.timeout_s
        return Moment(now_s, self._cell.sane()) if fresh else Moment(now_s)


class Station(CellAware):
    def __init__(
        self,
        bus: Bus,
        book: RecipeBook,
        stage: str,
        enabled: Callable[[Recipe], bool],
        takes: Topic,
        gives: Sequence[Topic],
    ) -> None:
        super().__init__(bus, book)
        self._stage_path, self._enabled = stage, enabled
        self._routes = {topic.carries.rpartition(".")[2]: topic for topic in gives}
        self._view = next((topic for topic in gives if topic in VIEWS.values()), None)
        self._view_s = -math.inf
        self.stage: Any = None
        if any(map(enabled, book.by_job.values() or [book.base])):
            self.inputs[takes] = self._on_cell_sample if takes == CELL_STATE else self.on_sample
            self.outputs = gives
            self.urgent = [takes] if takes.flow == Flow.FRAMES else []
        else:
            self.inputs.clear()
        if book.knows(self.job):
            self.use(book.recipe(self.job))

    def use(self, recipe: Recipe) -> None:
        # If the new stage cannot load, the old one must not judge the new job.
        self.stage = None
        if self._enabled(recipe):
            self.stage = imported(self._stage_path)(recipe)

    def on_sample(self, sample: Any, now_s: float) -> None:
        if self.stage is not None:
            self.emit(self.stage.process(sample, self.moment(now_s)), now_s)

    def _on_cell_sample(self, cell: CellState, now_s: float) -> None:
        self.on_cell(cell, now_s)
        self.on_sample(cell.sane(), now_s)

    def emit(self, results: Sequence[Any], now_s: float) -> None:
        for result in results:
            if self.job and isinstance(result, Evidence):
                result = replace(result, job=self.job)
            self.bus.publish(self._routes[type(result).__name__], result, now_s)

    def tick(self, now_s: float) -> None:
        if self._view and self.outputs and now_s >= self._view_s:
            self._view_s = now_s + VIEW_PERIOD_S
            if self.bus.is_watched(self._view) and (picture := self.picture()) is not None:
                self.bus.publish(self._view, Frame(self.bus.header(now_s), picture), now_s)

    def picture(self) -> Any:
        return self.stage.picture() if hasattr(self.stage, "picture") else None

    def describe(self) -> Mapping[str, str]:
        if self.stage is None:
            return {"stage": "not in this job's recipe"}
        return self.stage.describe() if hasattr(self.stage, "describe") else {}
