"""Runs one stage under the recipe of the current job and seam."""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from weld_monitor.app.layout import Step
from weld_monitor.app.recipe import Recipe
from weld_monitor.core.bus import Bus, Component
from weld_monitor.core.decisions import Phase, WeldCommand
from weld_monitor.core.errors import InputError
from weld_monitor.core.jobs import JobTable
from weld_monitor.core.settings import NamedSection
from weld_monitor.core.specs import Context, Describes, Stage
from weld_monitor.core.topics import CELL_STATE, COMMAND, Flow
from weld_monitor.inference.engine import sharing_engines
from weld_monitor.samples import Arc, CellState, Moment

_MOST_RECENT = 2000
# The section that the stage runs on under a job's recipe, or None if that job does not need it.
SettingsOf = Callable[[Recipe], NamedSection | None]


@dataclass
class _Built:
    settings: NamedSection
    context: Context
    stage: Stage
    fed_s: float = -math.inf


class StageRunner(Component):
    """All seams' stages are built with their job, since a seam's name may come with its arc."""

    # A stage that takes over is first shown the samples of this last stretch of time.
    memory_s = 0.0

    def __init__(
        self, bus: Bus, book: JobTable[Recipe], step: Step, settings_of: SettingsOf
    ) -> None:
        super().__init__(bus)
        self.book, self.job, self.seam_entry = book, 0, 0
        self._built: dict[int, _Built] = {}  # by seam entry
        self._current: _Built | None = None
        self._recent: deque[tuple[Any, Moment]] = deque(maxlen=_MOST_RECENT)
        self._step, self._settings_of = step, settings_of
        self._routes = {topic.carries: topic for topic in step.results}
        self._cell, self._cell_s = CellState(), -math.inf
        self._arc, self._speed_trim_percent = Arc.UNKNOWN, 0.0
        self._scans = 0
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

    @property
    def stage(self) -> Stage | None:
        return self._current.stage if self._current else None

    def _load(self) -> None:
        # If the new stage cannot load, the old one must not judge the new job.
        self._built, self._current = {}, None
        self._recent.clear()
        with sharing_engines():
            self._built = self._build()
        self._switch()

    def _build(self) -> dict[int, _Built]:
        built: dict[int, _Built] = {}
        for entry, recipe in {0: self.book.of(self.job), **self.book.seams_of(self.job)}.items():
            if settings := self._settings_of(recipe):
                wanted = settings, recipe.context
                alike = (each for each in built.values() if (each.settings, each.context) == wanted)
                built[entry] = next(alike, None) or _Built(*wanted, self._step.stage.build(*wanted))
        return built

    def _switch(self) -> None:
        self._current = current = self._built.get(self.seam_entry, self._built.get(0))
        if current:
            for sample, moment in [each for each in self._recent if each[1].now_s > current.fed_s]:
                current.fed_s = moment.now_s
                with suppress(InputError):  # it was counted when it came
                    current.stage.process(sample, moment)

    def _on_command(self, command: WeldCommand, now_s: float) -> None:
        self._arc = Arc.ON if command.phase in (Phase.IGNITION, Phase.MAIN) else Arc.OFF
        self._speed_trim_percent = command.trims.travel_speed_percent
        if command.job != self.job:
            self.job, self.seam_entry = command.job, command.seam_entry
            self._load()
        elif command.seam_entry != self.seam_entry:
            self.seam_entry = command.seam_entry
            self._switch()

    def _on_cell(self, cell: CellState, now_s: float) -> None:
        if cell.scan and not self._cell.scan:
            self._scans += 1
        self._cell, self._cell_s = cell.sane(), now_s
        if self._step.takes == CELL_STATE:
            self.on_sample(self._cell, now_s)

    def moment(self, now_s: float) -> Moment:
        is_fresh = now_s - self._cell_s <= self.book.base.cell.timeout_s
        cell = self._cell if is_fresh else CellState()
        scan = self._scans if cell.scan else 0
        may_skip = not any(map(self.bus.is_watched, self._step.results))
        return Moment(now_s, cell, self._arc, self._speed_trim_percent, scan, may_skip)

    def on_sample(self, sample: Any, now_s: float) -> None:
        if self._current is None:
            return
        moment, self._current.fed_s = self.moment(now_s), now_s
        if self.memory_s and len(self._built) > 1:
            self._recent.append((sample, moment))
            while now_s - self._recent[0][1].now_s > self.memory_s:
                self._recent.popleft()
        self.emit(self._current.stage.process(sample, moment), now_s)

    def emit(self, results: Sequence[Any], now_s: float) -> None:
        for result in results:
            self.bus.publish(self._routes[type(result)], result, now_s)

    def describe(self) -> Mapping[str, str]:
        if self.stage is None:
            return {"stage": "not in this job's recipe"}
        return self.stage.describe() if isinstance(self.stage, Describes) else {}
