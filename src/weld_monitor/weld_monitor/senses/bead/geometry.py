"""The dimensions of one cross-section."""

from dataclasses import dataclass
from math import isnan, nan

from weld_monitor.samples import Header

NO_BEAD = "no bead"
NO_PLATE = "no plate in view"
WRONG_UNIT = "the unit is wrong"
SQUARE_EDGE = "a square edge"
POINT_FIELDS = tuple(
    (f"{point}_x_mm", f"{point}_z_mm") for point in ("left_toe", "right_toe", "crown", "root")
)


@dataclass(frozen=True, slots=True)
class BeadGeometry:
    """BeadGeometry.msg defines each field. NaN was not measured; left is the side of smaller x."""

    header: Header = Header()
    valid: bool = False
    reason: str = ""
    quality: float = nan
    width_mm: float = nan
    height_mm: float = nan
    area_mm2: float = nan
    offset_mm: float = nan
    standoff_mm: float = nan
    tilt_deg: float = nan
    left_toe_angle_deg: float = nan
    right_toe_angle_deg: float = nan
    undercut_mm: float = nan
    underfill_mm: float = nan
    misalignment_mm: float = nan
    floor_mm: float = nan
    left_leg_mm: float = nan
    right_leg_mm: float = nan
    throat_mm: float = nan
    convexity_mm: float = nan
    layer_height_mm: float = nan
    w2_mm: float = nan
    w3_mm: float = nan
    h1_mm: float = nan
    h2_mm: float = nan
    h3_mm: float = nan
    left_toe_x_mm: float = nan
    left_toe_z_mm: float = nan
    right_toe_x_mm: float = nan
    right_toe_z_mm: float = nan
    crown_x_mm: float = nan
    crown_z_mm: float = nan
    root_x_mm: float = nan
    root_z_mm: float = nan

    @property
    def toe_angle_deg(self) -> float:
        """The steeper of the toes that were seen."""
        left, right = self.left_toe_angle_deg, self.right_toe_angle_deg
        return right if isnan(left) else min(left, right)

    @property
    def sunk(self) -> bool:
        """There is a hollow where the bead should be."""
        return not self.valid and self.underfill_mm > 0

    @property
    def is_in_wrong_unit(self) -> bool:
        return self.reason.startswith(WRONG_UNIT)

    @property
    def has_square_edge(self) -> bool:
        """Something stands on the plate, but it is a block or a step."""
        return self.reason.startswith(SQUARE_EDGE)

    @property
    def bare(self) -> bool:
        """The plate was seen well, and there is no bead on it."""
        return self.reason.startswith(NO_BEAD) and not self.sunk
