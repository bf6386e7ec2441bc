"""All that the recorder needs of one job's recipe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from weld_monitor.core.along import Along
from weld_monitor.core.settings import Section
from weld_monitor.core.specs import Limits
from weld_monitor.core.topics import Topic
from weld_monitor.core.traits import Traits


@dataclass(frozen=True)
class Trace:
    """Once every `period_s`, what comes on `topic` is condensed into the `key` of a step."""

    topic: Topic
    key: str
    period_s: float
    condense: Callable[[Any], list[Any]]


@dataclass(frozen=True)
class RecordedSense:
    traits: Traits
    pictures: Topic | None = None
    trace: Trace | None = None
    clip_source: Topic | None = None  # its 8-bit frames, or its sound


@dataclass(frozen=True)
class SeamLimits:
    """What one seam is judged by, for its plots."""

    fixed: Mapping[str, Limits]  # by sense
    along: Along


@dataclass(frozen=True, eq=False)
class RecordPlan:
    """`recipe` is only hashed and stored. `senses` holds those that are enabled, by name."""

    name: str
    recipe: Section
    senses: Mapping[str, RecordedSense]
    limits: Sequence[SeamLimits]  # by the entry of `seams`, after the recipe's own

    def limits_of(self, seam_entry: int) -> SeamLimits:
        return self.limits[seam_entry if seam_entry < len(self.limits) else 0]

    @property
    def lag_mm(self) -> dict[str, float]:
        lags = {name: s.traits.lag_mm - s.traits.lead_mm for name, s in self.senses.items()}
        return {name: lag_mm for name, lag_mm in lags.items() if lag_mm}

    def scans(self, sense: str) -> bool:
        return sense in self.senses and self.senses[sense].traits.scans

    def judges_parts(self, sense: str) -> bool:
        return sense in self.senses and self.senses[sense].traits.per_part
