"""Runs one stage under the recipe of the current job."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from weld_monitor.app.layout import Step
from weld_monitor.app.recipe import Recipe
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.settings import NamedSection
from weld_monitor.core.specs import Describes, Stage
from weld_monitor.core.topics import CELL_STATE, COMMAND, Flow
from weld_monitor.samples import Arc, CellState, Moment

# The section that the stage runs on under a job's recipe, or None if that job does not need it.
SettingsOf = Callable[[Recipe], NamedSection | None]


class StageRunner(Component):
    def __init__(
        self, bus: Bus, book: JobTable[Recipe], step: Step, settings_of: SettingsOf
    ) -> None:
        super().__init__(bus)
        self.book, self.job = book, 0
        self.stage: Stage | None = None
        self._step, self._settings_of = step, settings_of
        self._routes = {topic.carries: topic for topic in step.results}
        self._cell, self._cell_s = CellState(), -math.inf
        self._arc = Arc.UNKNOWN
        self.is_in_use = any(map(settings_of, book.in_use()))
        if not self.is_in_use:
            return
        self.inputs[bus.cell_topic] = self._on_cell
        self.inputs[COMMAND] = self._on_command
        if step.takes != CELL_STATE:
            self.inputs[step.takes] = self.on_sample
        if step.also_takes:
            self.inputs[step.also_takes] = self.on_sample
        if step.takes.flow == Flow.FRAMES:
            self.urgent = [step.takes]
        self.outputs = step.results
        if book.knows(self.job):
            self._load()

    def _load(self) -> None:
        # If the new stage cannot load, the old one must not judge the new job.
        self.stage = None
        recipe = self.book.of(self.job)
        if settings := self._settings_of(recipe):
            self.stage = self._step.stage.build(settings, recipe.context)

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        self._arc = Arc.ON if command.phase in (Phase.IGNITION, Phase.MAIN) else Arc.OFF
        if command.job != self.job:
            self.job = command.job
            self._load()

    def _on_cell(self, cell: CellState, now_s: float) -> None:
        self._cell, self._cell_s = cell.sane(), now_s
        if self._step.takes == CELL_STATE:
            self.on_sample(self._cell, now_s)

    def moment(self, now_s: float) -> Moment:
        is_fresh = now_s - self._cell_s <= self.book.base.cell.timeout_s
        return Moment(now_s, self._cell if is_fresh else CellState(), self._arc)

    def on_sample(self, sample: Any, now_s: float) -> None:
        if self.stage is not None:
            self.emit(self.stage.process(sample, self.moment(now_s)), now_s)

    def emit(self, results: Sequence[Any], now_s: float) -> None:
        for result in results:
            self.bus.publish(self._routes[type(result)], result, now_s)

    def describe(self) -> Mapping[str, str]:
        if self.stage is None:
            return {"stage": "not in this job's recipe"}
        return self.stage.describe() if isinstance(self.stage, Describes) else {}
