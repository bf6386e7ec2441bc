"""Judges the bag of one recorded weld by another recipe, for a trial or a comparison."""

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from weld_monitor.core.seams import due_welds, fitting

if TYPE_CHECKING:
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.app.replay.task import Outcome


class BaggedWeld(BaseModel):
    """A bag holds one weld, so it cannot show how many passes of its seam came before."""

    bag: Path
    job: int = 0
    seam: str = ""
    earlier_passes: int = 0


class Result(BaseModel):
    result: str
    stopped: bool = False
    reason: str = ""


def rejudge(weld: BaggedWeld, book: "RecipeBook") -> "Outcome":
    """`book` holds the recipe of one job."""
    from weld_monitor.app.recipe_book import RecipeBook
    from weld_monitor.app.replay.task import Task, replay

    recipe = book.base
    if passes := fitting(due_welds(recipe.seams), weld.job, weld.seam):
        entry = passes[weld.earlier_passes % len(passes)].entry
        book = RecipeBook(recipe.model_copy(update={"seams": [recipe.seams[entry - 1]]}))
    return replay(Task(weld.bag, book))


def result_of(outcome: "Outcome") -> Result:
    if not outcome.welds:
        return Result(result="not_decidable", reason=outcome.error or "no weld was found")
    weld = outcome.welds[0]
    return Result(result=weld.summary.result, stopped=weld.stopped, reason=weld.summary.reason)
