"""Screens sections against the quality levels of ISO 5817. The limits themselves are data."""

import math
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field, ValidationError, field_validator
from ruamel.yaml import YAML, YAMLError

from weld_monitor.core import paths
from weld_monitor.core.errors import InputError, first_fault
from weld_monitor.core.settings import Section
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.settings import BeadSettings, Joint, Level

LEVELS: tuple[Level, ...] = ("B", "C", "D")
# Unlike the bead's size and shape, these are no natural part of its start or stop.
JUDGED_ON_RAMPS = ("undercut", "misalignment")
_MAX_FILE_BYTES = 100_000
# The size of each imperfection, from a section and the nominal throat.
_SIZES: dict[str, Callable[[BeadGeometry, float], float]] = {
    "undercut": lambda bead, _: bead.undercut_mm,
    "excess_weld_metal": lambda bead, _: bead.height_mm,
    "convexity": lambda bead, _: bead.convexity_mm,
    "toe_angle": lambda bead, _: bead.toe_angle_deg,
    "underfill": lambda bead, _: bead.underfill_mm,
    "misalignment": lambda bead, _: bead.misalignment_mm,
    "unequal_legs": lambda bead, _: abs(bead.left_leg_mm - bead.right_leg_mm),
    "throat_too_small": lambda bead, throat: throat - bead.throat_mm,
    "throat_too_large": lambda bead, throat: bead.throat_mm - throat,
}


class Limit(Section):
    base: float = Field(0.0, ge=0)
    t: float = Field(0.0, ge=0)
    b: float = Field(0.0, ge=0)
    a: float = Field(0.0, ge=0)
    max: float | None = Field(None, ge=0)
    short: bool = False

    def size(self, thickness: float, width: float, throat: float) -> float:
        """`t`, `b` and `a` are the standard's letters. A size that has no share may be unknown."""
        size = self.base
        for share, whole in ((self.t, thickness), (self.b, width), (self.a, throat)):
            if share:
                size += share * whole
        return size if self.max is None else min(size, self.max)


class Rule(Section):
    imperfection: str
    reference: str | int = ""
    joints: list[Joint]
    up_to_thickness_mm: float | None = Field(None, gt=0)
    levels: dict[Level, Limit]

    @field_validator("imperfection")
    @classmethod
    def _is_measured(cls, name: str) -> str:
        if name not in _SIZES:
            raise ValueError(f"must be one of {', '.join(_SIZES)}")
        return name


class Limits(Section):
    format_version: Literal[1]
    checked: bool = False
    short_mm: float = Field(gt=0)
    within_mm: float = Field(gt=0)
    rules: list[Rule]
    not_assessed: list[str] = []

    def rules_for(self, joint: Joint, thickness_mm: float) -> list[Rule]:
        rules: dict[str, Rule] = {}
        for rule in self.rules:
            if joint in rule.joints and thickness_mm <= (rule.up_to_thickness_mm or math.inf):
                rules.setdefault(rule.imperfection, rule)
        return list(rules.values())


@lru_cache(maxsize=8)
def _parsed(content: bytes) -> Limits:
    return Limits.model_validate(YAML(typ="safe").load(content))


def load_limits(name: str = "") -> Limits:
    path = Path(name) if name else paths.CONFIG / "iso5817.yaml"
    try:
        if path.stat().st_size <= _MAX_FILE_BYTES:
            return _parsed(path.read_bytes())
        cause = f"larger than {_MAX_FILE_BYTES} bytes"
    except ValidationError as error:
        cause = first_fault(error)
    except (OSError, YAMLError, RecursionError, ValueError, TypeError) as error:
        cause = " ".join(str(error).split())
    raise InputError(f"{path}: {cause}; start from a copy of {paths.CONFIG / 'iso5817.yaml'}")


class Check(NamedTuple):
    """`excess` is positive where `size` is not permitted."""

    size: float
    limit: float
    excess: float


class LevelScreen:
    """Checks the sections of one weld, in order, against one level.

    With no thickness, only the caps that hold for any thickness are applied.
    """

    def __init__(
        self,
        limits: Limits,
        level: Level,
        settings: BeadSettings,
        thickness_mm: float | None,
        weld_length_mm: float = math.inf,
    ) -> None:
        self._thickness = thickness_mm or math.inf
        self._throat = settings.throat_mm or math.nan
        self.rules = limits.rules_for(settings.joint, self._thickness)
        self._limits = {r.imperfection: r.levels[level] for r in self.rules if level in r.levels}
        self._within_mm = limits.within_mm
        self._short_mm = limits.short_mm * min(weld_length_mm / limits.within_mm, 1)
        self.reset()

    def reset(self) -> None:
        # Where each imperfection was present of late, as [from, to] in mm.
        self._present: dict[str, deque[list[float]]] = {name: deque() for name in self._limits}

    def _too_long(self, name: str, start_mm: float, end_mm: float) -> bool:
        spans = self._present[name]
        if spans and start_mm - spans[-1][1] < 1e-6:
            spans[-1][1] = end_mm
        else:
            spans.append([start_mm, end_mm])
        horizon = end_mm - self._within_mm
        while spans[0][1] < horizon:
            spans.popleft()
        return sum(end - max(start, horizon) for start, end in spans) > self._short_mm

    def check(self, bead: BeadGeometry, start_mm: float = 0, end_mm: float = 0) -> dict[str, Check]:
        """`bead` stands for the seam from `start_mm` to `end_mm`. Omits what was not measured."""
        checks = {}
        throat = bead.throat_mm if math.isnan(self._throat) else self._throat
        for name, rule in self._limits.items():
            size = _SIZES[name](bead, self._throat)
            limit = rule.size(self._thickness, bead.width_mm, throat)
            if math.isnan(size + limit):
                continue
            if name == "toe_angle":
                checks[name] = Check(size, limit, limit - size)
                continue
            if rule.short and size > bead.floor_mm and self._too_long(name, start_mm, end_mm):
                limit = 0.0
            checks[name] = Check(size, limit, size - max(limit, bead.floor_mm))
        return checks
