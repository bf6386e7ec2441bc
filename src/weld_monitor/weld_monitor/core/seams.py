"""The recipe's `seams`: the welds that make up a part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from weld_monitor.core.settings import Section

MAX_WELDS_A_PART = 1000


def _as_text(name: Any) -> Any:
    if isinstance(name, bool | float):
        raise ValueError("put the name in quotes")
    return str(name) if isinstance(name, int) else name


Name = Annotated[str, BeforeValidator(_as_text), Field(max_length=200)]


def comparable(name: str) -> str:
    """Letter case does not tell seams apart, nor do the zeros that YAML drops from a number."""
    name = name.strip().casefold()
    return (name.lstrip("0") or "0") if name.isdigit() else name


class SeamSettings(Section):
    """One seam. Entries with the same name and job are its passes, in their order."""

    name: Name | None = None
    """What the cell calls the seam. With no name, the entry fits any seam."""
    job: NonNegativeInt | None = None
    """The cell's job number for it. With none, the entry fits any job."""
    welds: int = Field(1, ge=1, le=MAX_WELDS_A_PART)
    """How many welds it takes, such as tacks, or stitches with the arc signal off between them."""
    part_type: Name = ""
    """A part needs all the seams of its type. Give it if one recipe serves different parts."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, content: Any) -> Any:
        return {"name": content} if isinstance(content, str | int | float) else content


@dataclass(frozen=True, slots=True)
class DueWeld:
    """One weld that a part needs. `entry` counts the recipe's seams from 1."""

    entry: int
    label: str
    name: str | None
    job: int | None
    part_type: str


def seam_label(name: str | None, job: int | None = None) -> str:
    seam = f"seam {name}" if name else "the seam"
    return seam if job is None else f"{seam} of job {job}"


def due_welds(seams: Sequence[SeamSettings]) -> tuple[DueWeld, ...]:
    names = [None if seam.name is None else comparable(seam.name) for seam in seams]
    passes = Counter((name, seam.job) for name, seam in zip(names, seams, strict=True))
    listed: Counter[tuple[str | None, int | None]] = Counter()
    due = []
    for entry, (name, seam) in enumerate(zip(names, seams, strict=True), 1):
        listed[name, seam.job] += 1
        label = seam_label(seam.name, seam.job)
        if passes[name, seam.job] > 1:
            label = f"pass {listed[name, seam.job]} of {label}"
        for number in range(1, seam.welds + 1):
            own = f"weld {number} of {label}" if seam.welds > 1 else label
            due.append(DueWeld(entry, own, name, seam.job, seam.part_type))
    return tuple(due)


def fitting(due: Sequence[DueWeld], job: int, seam: str) -> list[DueWeld]:
    """The welds that the cell may mean. Entries that name the seam or the job come first."""
    name = comparable(seam)
    for wanted in (name, job), (name, None), (None, job), (None, None):
        if found := [weld for weld in due if (weld.name, weld.job) == wanted]:
            return found
    return []
