"""The recipes of all of a cell's jobs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from weld_monitor.app.recipe import Recipe
from weld_monitor.app.recipe_file import load_recipe


@dataclass(frozen=True)
class RecipeBook:
    """Topics, devices, records and the gateway always come from `base`."""

    base: Recipe
    by_job: Mapping[int, Recipe] = field(default_factory=dict)
    untaught: bool = False

    @classmethod
    def load(cls, name: str | Path, overrides: Mapping[str, Any] | None = None) -> "RecipeBook":
        """Checks every job's recipe now, not in the middle of a shift. No name means no recipe."""
        base = load_recipe(name, overrides)
        by_job = {job: load_recipe(path, overrides) for job, path in base.jobs.items()}
        return cls(base, by_job, untaught=not name)

    def key(self, job: int) -> int:
        """The number under which a job's evidence travels."""
        return job if self.by_job else 0

    def knows(self, job: int) -> bool:
        return job in self.by_job or not self.by_job

    def recipe(self, job: int) -> Recipe:
        return self.by_job.get(job, self.base)

    @staticmethod
    def advice(faults: str) -> str:
        return (
            f"no recipe{', and ' if faults else ''}{faults}. Record some good welds, run "
            "'weld teach BAG... -o job.yaml' and start with recipe:=job.yaml; or try sim:=true"
        )
