"""The recipe's `seams`: the welds that make up a part."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeInt, model_validator

from weld_monitor.core.along import Along
from weld_monitor.core.settings import Section

MAX_WELDS_A_PART = 1000


def _as_text(name: Any) -> Any:
    if isinstance(name, bool | float):
        raise ValueError("put the name in quotes")
    return str(name) if isinstance(name, int) else name


Name = Annotated[str, BeforeValidator(_as_text), Field(max_length=200)]


def comparable(name: str) -> str:
    """Letter case does not tell seams apart, nor do the zeros that YAML drops from a number."""
    name = unicodedata.normalize("NFKC", name).strip().casefold()
    return (name.lstrip("0") or "0") if name.isdigit() else name


class SeamSettings(Section):
    """One seam. Entries with the same name and job are its passes, in their order.

    It may also give keys of `procedure`, `supervisor`, `trims` and any sense.
    """

    model_config = ConfigDict(extra="allow")

    name: Name | None = None
    """What the cell calls the seam. With no name, the entry fits any seam."""
    job: NonNegativeInt | None = None
    """The cell's job number for it. With none, the entry fits any job."""
    welds: int = Field(1, ge=1, le=MAX_WELDS_A_PART)
    """How many welds it takes, such as tacks, or stitches with the arc signal off between them."""
    part_type: Name = ""
    """A part needs all the seams of its type. Give it if one recipe serves different parts."""
    along: Along = {}
    """Its own limits along the seam, in place of the recipe's."""

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, content: Any) -> Any:
        if isinstance(content, dict):
            return {k: v for k, v in content.items() if v is not None or k in cls.model_fields}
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


def _key(seam: SeamSettings) -> tuple[str | None, int | None]:
    return None if seam.name is None else comparable(seam.name), seam.job


def entry_labels(seams: Sequence[SeamSettings]) -> list[str]:
    passes = Counter(map(_key, seams))
    listed: Counter[tuple[str | None, int | None]] = Counter()
    labels = []
    for seam in seams:
        key, label = _key(seam), seam_label(seam.name, seam.job)
        listed[key] += 1
        labels.append(f"pass {listed[key]} of {label}" if passes[key] > 1 else label)
    return labels


def due_welds(seams: Sequence[SeamSettings]) -> tuple[DueWeld, ...]:
    due = []
    for entry, (seam, label) in enumerate(zip(seams, entry_labels(seams), strict=True), 1):
        for number in range(1, seam.welds + 1):
            own = f"weld {number} of {label}" if seam.welds > 1 else label
            due.append(DueWeld(entry, own, *_key(seam), seam.part_type))
    return tuple(due)


def fitting(due: Sequence[DueWeld], job: int, seam: str) -> list[DueWeld]:
    """The welds that the cell may mean. Entries that name the seam or the job come first."""
    name = comparable(seam)
    for wanted in (name, job), (name, None), (None, job), (None, None):
        if found := [weld for weld in due if (weld.name, weld.job) == wanted]:
            return found
    return []
