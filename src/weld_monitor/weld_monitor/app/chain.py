"""Runs some of a sense's stages by themselves, with no bus."""

from collections.abc import Sequence
from typing import Any

from weld_monitor.app.layout import Step
from weld_monitor.app.recipe import Recipe
from weld_monitor.samples import Moment


class Chain:
    def __init__(self, recipe: Recipe, steps: Sequence[Step]) -> None:
        sections = recipe.sections
        self._stages = [step.stage.build(sections[step.section], recipe.context) for step in steps]

    def process(self, sample: Any, moment: Moment) -> list[Any]:
        """The results of the last stage; with no stages, the sample itself."""
        items = [sample]
        for stage in self._stages:
            items = [result for item in items for result in stage.process(item, moment)]
        return items
