"""The recipes of all of a cell's jobs."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe
from weld_monitor.core.jobs import JobTable


@dataclass(frozen=True)
class RecipeBook(JobTable[Recipe]):
    """Topics, devices, records and links always come from `base`, if it has their section."""

    def __post_init__(self) -> None:
        jobs = self.by_job or {0: self.base}
        object.__setattr__(self, "by_seam", {job: _by_seam(each) for job, each in jobs.items()})

    @classmethod
    def load(
        cls,
        name: str | Path,
        overrides: Mapping[str, Any] | None = None,
        taught: Mapping[int, str] | None = None,
    ) -> "RecipeBook":
        """Checks every job's recipe now, not in the middle of a shift. No name means no recipe.

        `taught` has files to use in place of some, by the job's key.
        """
        base = load_recipe(name, overrides)
        if taught and base.jobs:
            base = base.model_copy(update={"jobs": {**base.jobs, **taught}})
        elif taught:
            base = load_recipe(taught[0], overrides)
        by_job = {
            job: _with_seams(load_recipe(path, overrides), job, base)
            for job, path in base.jobs.items()
        }
        return cls(base, by_job, untaught=not name)


def _with_seams(recipe: Recipe, job: int, base: Recipe) -> Recipe:
    """A job has seams of its own, or else shares those of a part that takes several jobs."""
    own = [seam.model_copy(update={"job": job}) for seam in recipe.seams]
    return recipe.model_copy(update={"seams": own or base.seams})


def _by_seam(recipe: Recipe) -> dict[int, Recipe]:
    entries = enumerate(recipe.seams, 1)
    return {n: recipe.for_seam(seam) for n, seam in entries if seam.along or seam.model_extra}
