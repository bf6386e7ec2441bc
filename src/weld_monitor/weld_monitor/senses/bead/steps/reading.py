"""What the steps are asked, and what they write into: the dimensions, or why there are none."""

from dataclasses import fields
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from weld_monitor.senses.bead.geometry import (
    NO_BEAD,
    NO_PLATE,
    SQUARE_EDGE,
    WRONG_UNIT,
    BeadGeometry,
)
from weld_monitor.senses.bead.steps.compiled import step

# The numbers of a BeadGeometry, after a Refusal or 0, and the amount that the refusal names.
COLUMNS = ("refusal", "amount", *(f.name for f in fields(BeadGeometry) if f.type is float))
READING = np.dtype([(name, float) for name in COLUMNS])
Reading = np.void


class Options(NamedTuple):
    is_fillet: bool
    is_wall: bool
    min_width_mm: float
    min_height_mm: float
    near_mm: float  # the x at which to look for the bead; NaN for the middle of the view


class Refusal(IntEnum):
    FEW_POINTS = auto()
    OUT_OF_ORDER = auto()
    SHORT_LINE = auto()
    LONG_LINE = auto()
    SCATTERED_LINE = auto()
    NOTHING_STRAIGHT = auto()
    NO_LEFT_PLATE = auto()
    NO_RIGHT_PLATE = auto()
    NO_CORNER = auto()
    BARE = auto()
    HOLLOW = auto()
    CUT_OFF = auto()
    FEW_POINTS_ON_BEAD = auto()
    SCATTERED_BEAD = auto()
    HIDDEN_FACE = auto()
    HIDDEN_FILLET = auto()
    HIDDEN_FLANKS = auto()
    HIDDEN_TOE = auto()
    STRAY_TOE = auto()
    SQUARE = auto()


_REASONS = {
    Refusal.FEW_POINTS: NO_PLATE + ": only {:.0f} points",
    Refusal.OUT_OF_ORDER: NO_PLATE + ": the points are out of order",
    Refusal.SHORT_LINE: NO_PLATE + ": the points span only {:.2f} mm; check their unit",
    Refusal.LONG_LINE: WRONG_UNIT + ", as the line is {:.0f} m long: for a cloud in millimetres, "
    "set cloud_unit to mm in the recipe, or give --unit mm",
    Refusal.SCATTERED_LINE: NO_PLATE + ": the points are scattered",
    Refusal.NOTHING_STRAIGHT: NO_PLATE + ": no straight stretch",
    Refusal.NO_LEFT_PLATE: NO_PLATE + " on the bead's left",
    Refusal.NO_RIGHT_PLATE: NO_PLATE + " on the bead's right",
    Refusal.NO_CORNER: NO_PLATE + ": no inside corner of two plates; check the joint and the z "
    "direction",
    Refusal.BARE: NO_BEAD,
    Refusal.HOLLOW: NO_BEAD + ", but a hollow {:.2f} mm deep: sunk, or z runs the other way",
    Refusal.CUT_OFF: NO_BEAD + " lies wholly in view",
    Refusal.FEW_POINTS_ON_BEAD: "too few points on the bead",
    Refusal.SCATTERED_BEAD: "the bead's points are scattered: a reflection or spatter",
    Refusal.HIDDEN_FACE: "{:.1f} mm of the bead is hidden",
    Refusal.HIDDEN_FILLET: "the fillet's face is hidden, or cannot be told from its plates",
    Refusal.HIDDEN_FLANKS: "{:.1f} mm of the bead's flanks is hidden",
    Refusal.HIDDEN_TOE: "a toe is hidden in a gap of {:.1f} mm",
    Refusal.STRAY_TOE: "a toe is hidden: only stray points lie beside it",
    Refusal.SQUARE: SQUARE_EDGE + " {:.1f} mm high, as of a clamp or a step, and no flank of a "
    "weld: to measure a block or a wall, set the joint to wall",
}


def reason(refusal: Refusal, amount: float) -> str:
    return _REASONS[refusal].format(amount)


@step
def refuse(reading: Reading, refusal: Refusal, amount: float = 0.0) -> None:
    """The first refusal stands. What the step then returns has no meaning."""
    if not reading["refusal"]:
        reading["refusal"], reading["amount"] = refusal.value, amount


@step
def refuse_as_bare(reading: Reading, refusal: Refusal, standoff_mm: float) -> None:
    refuse(reading, refusal)
    reading["standoff_mm"] = standoff_mm
