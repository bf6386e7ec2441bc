"""Drives a supervisor with made-up evidence, on a made-up clock."""

from dataclasses import replace
from functools import partial

from weld_monitor.app.layout import Layout
from weld_monitor.app.plans import supervisor_plan
from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_book import RecipeBook
from weld_monitor.core.evidence import Evidence, Status
from weld_monitor.samples import Arc, CellState, Header
from weld_monitor.supervisor.machine import Supervisor

STEP_S = 0.02
EVERY = {"vision": 1, "bead": 1, "sound": 5, "electrical": 2}
SILENT = object()


def recipe(**sections):
    return Recipe.model_validate(sections)


def told(recipe, section):
    """The arguments of a stage or a teacher."""
    return recipe.sections[section], recipe.context


class Rig:
    def __init__(self, book=None, shadow=False, latch=None, **sections):
        book = book or RecipeBook(recipe(**sections))
        plans = book.map(partial(supervisor_plan, Layout(book)))
        self.supervisor = Supervisor(plans, shadow, latch)
        self.cell = CellState(arc=Arc.OFF, travel_speed_mm_s=10.0)
        self.steps = self.job = 0
        self.commands, self.welds = [], []

    @property
    def now_s(self):
        return self.steps * STEP_S

    @property
    def command(self):
        return self.commands[-1]

    def run(self, seconds, cell=True, **senses):
        """Give a sense SILENT, its defects, or fields of Evidence. The others see no fault."""
        for _ in range(round(seconds / STEP_S)):
            self.steps += 1
            if cell:
                self.supervisor.on_cell(self.cell, self.now_s)
            for sense, every in EVERY.items():
                said = senses.get(sense, {})
                if said is not SILENT and self.steps % every == 0:
                    self.supervisor.on_evidence(self._evidence(sense, said), self.now_s)
            self.decide()
        return self

    def decide(self):
        summaries, command = self.supervisor.decide(self.now_s, Header())
        self.welds += [summary for summary in summaries if summary.finished]
        self.commands.append(command)
        return command

    def _evidence(self, sense, said):
        fields = said if said.keys() & Evidence.__slots__ else {"defects": said}
        defects = {"contamination": 0.01, **fields.get("defects", {})}
        arc = Arc.UNKNOWN if sense == "bead" else self.cell.arc
        usual = Evidence(Header(), sense, Status.OK, arc=arc, job=self.job)
        return replace(usual, **{**fields, "defects": defects})

    def set(self, **fields):
        self.cell = replace(self.cell, **fields)
        return self

    def ignite(self):
        return self.run(0.2).set(arc=Arc.ON).run(1.0)

    def finish(self, **senses):
        return self.set(arc=Arc.OFF).run(0.5, **senses).welds[-1]

    def seconds_to_stop(self, limit_s=10.0, **senses):
        began_s = self.now_s
        while self.command.permit and self.now_s - began_s < limit_s:
            self.run(STEP_S, **senses)
        return None if self.command.permit else self.now_s - began_s

    def acknowledge(self):
        accepted, _ = self.supervisor.acknowledge(self.now_s)
        self.decide()
        return accepted
