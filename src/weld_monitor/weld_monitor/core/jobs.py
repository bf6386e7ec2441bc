"""Something that differs from job to job, such as the recipe or what is derived from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class JobTable(Generic[T]):
    """With no jobs listed, `base` serves every job. `untaught` says that no recipe was given."""

    base: T
    by_job: Mapping[int, T] = field(default_factory=dict)
    untaught: bool = False

    def key(self, job: int) -> int:
        """The number under which a job's evidence travels."""
        return job if self.by_job else 0

    def knows(self, job: int) -> bool:
        return job in self.by_job or not self.by_job

    def of(self, job: int) -> T:
        return self.by_job.get(job, self.base)

    def in_use(self) -> list[T]:
        """Those that some weld may be judged by."""
        return list(self.by_job.values()) or [self.base]

    def map(self, derive: Callable[[T], U]) -> "JobTable[U]":
        by_job = {job: derive(value) for job, value in self.by_job.items()}
        return JobTable(derive(self.base), by_job, self.untaught)
