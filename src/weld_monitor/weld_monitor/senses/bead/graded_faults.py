"""Presses faults of known size into good profiles, to learn the smallest that the sense finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from weld_monitor.core.evidence import UNKNOWN, Evidence, Status
from weld_monitor.core.specs import Context
from weld_monitor.core.teaching import Sensitivity
from weld_monitor.samples import Moment, Profile
from weld_monitor.senses.bead.geometry import BeadGeometry
from weld_monitor.senses.bead.sense import BeadSense
from weld_monitor.senses.bead.settings import BeadSettings

LOWER_BEAD = "a lower bead"
SIZES_MM = (0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_GROOVE_WIDTH_MM = 1.5
# A fault is caught if this share of its profiles shows it, which soon fills any hold time.
_LEAST_SHARE = 0.75
# They lie past the ramp, and are in true millimetres.
_ON_SPECIMENS = {"ramp_mm": 0.0, "cloud_unit": "m"}


@dataclass(frozen=True)
class Specimen:
    """Some profiles of one good weld, and the settings that were taught without it."""

    settings: BeadSettings
    profiles: Sequence[tuple[Profile, BeadGeometry]]


def _hollow(x: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.sin(np.pi * np.clip((x - start) / (end - start), 0, 1))


def _sunk(x: np.ndarray, left: float, right: float) -> tuple[float, np.ndarray]:
    return 0.0, _hollow(x, left, right)


def _grooved(x: np.ndarray, left: float, right: float) -> tuple[float, np.ndarray]:
    return 0.0, _hollow(x, right, right + _GROOVE_WIDTH_MM)


def _stepped(x: np.ndarray, left: float, right: float) -> tuple[float, np.ndarray]:
    return 0.0, np.clip((x - left) / (right - left), 0, 1)


def _shifted(x: np.ndarray, left: float, right: float) -> tuple[float, np.ndarray]:
    return 1.0, np.zeros_like(x)


# From x and the toes: how far a fault of 1 mm moves the points sideways, and into the work.
Shape = Callable[[np.ndarray, float, float], tuple[float, np.ndarray]]
_FAULTS: dict[str, Shape] = {
    LOWER_BEAD: _sunk,
    "a groove at a toe": _grooved,
    "a step between the plates": _stepped,
    "a bead off to one side": _shifted,
}


def sensitivities(specimens: Sequence[Specimen], context: Context) -> list[Sensitivity]:
    """A size counts only if it, and each larger one, is caught in every specimen."""
    # A finding that the untouched profiles have too is no catch.
    known = [_findings(specimen, context, _shifted, 0.0) for specimen in specimens]
    found = []
    for fault, shape in _FAULTS.items():
        smallest = None
        for size_mm in reversed(SIZES_MM):
            if not all(
                _is_caught(_findings(specimen, context, shape, size_mm), before)
                for specimen, before in zip(specimens, known, strict=True)
            ):
                break
            smallest = f"{size_mm:g} mm"
        found.append(Sensitivity(fault, smallest, f"{SIZES_MM[-1]:g} mm"))
    return found


def _is_caught(findings: list[set[str]], before: list[set[str]]) -> bool:
    new = sum(bool(now - then) for now, then in zip(findings, before, strict=True))
    return new >= _LEAST_SHARE * len(findings)


def _findings(specimen: Specimen, context: Context, shape: Shape, size_mm: float) -> list[set[str]]:
    """The likely defects of each profile. One with no bead left cannot be `ok` either."""
    sense = BeadSense(specimen.settings.model_copy(update=_ON_SPECIMENS), context)
    down = 1 if specimen.settings.z_is_distance else -1
    findings = []
    for index, (profile, bead) in enumerate(specimen.profiles):
        sideways, depth = shape(profile.x, *sorted((bead.left_toe_x_mm, bead.right_toe_x_mm)))
        x, z = profile.x + size_mm * sideways, profile.z + size_mm * down * depth
        evidence = sense.process(replace(profile, x=x, z=z), Moment(0.01 * index))[0]
        assert isinstance(evidence, Evidence)
        likely = {defect for defect, p in evidence.defects.items() if p > 0.5}
        findings.append(likely if evidence.status == Status.OK else {UNKNOWN})
    return findings
