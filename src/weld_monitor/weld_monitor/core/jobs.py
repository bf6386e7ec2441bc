"""Something that differs from job to job, such as the recipe or what is derived from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class JobTable(Generic[T]):
    """With no jobs listed, `base` serves every job. `untaught` says that no recipe was given.

    `by_seam` has, under a job's key, the entries of its `seams` that have settings of their own.
    """

    base: T
    by_job: Mapping[int, T] = field(default_factory=dict)
    untaught: bool = False
    by_seam: Mapping[int, Mapping[int, T]] = field(default_factory=dict)

    def key(self, job: int) -> int:
        """The number under which a job's evidence travels."""
        return job if self.by_job else 0

    def knows(self, job: int) -> bool:
        return job in self.by_job or not self.by_job

    def seams_of(self, job: int) -> Mapping[int, T]:
        return self.by_seam.get(self.key(job), {})

    def of(self, job: int, seam_entry: int = 0) -> T:
        return self.seams_of(job).get(seam_entry, self.by_job.get(job, self.base))

    def in_use(self) -> list[T]:
        """Those that some weld may be judged by."""
        seams = (value for entries in self.by_seam.values() for value in entries.values())
        return [*(self.by_job.values() or [self.base]), *seams]

    def map(self, derive: Callable[[T], U]) -> "JobTable[U]":
        def each(values: Mapping[int, T]) -> dict[int, U]:
            return {number: derive(value) for number, value in values.items()}

        by_seam = {job: each(entries) for job, entries in self.by_seam.items()}
        return JobTable(derive(self.base), each(self.by_job), self.untaught, by_seam)
