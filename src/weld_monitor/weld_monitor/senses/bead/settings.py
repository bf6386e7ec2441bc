"""The recipe's `bead` section."""

import math
from contextlib import suppress
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from weld_monitor.core.errors import InputError
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.settings import Resource, SectionName, SenseSection
from weld_monitor.senses.bead.calibration import load_calibration

Joint = Literal["bead", "butt", "fillet", "wall", "groove"]
Level = Literal["B", "C", "D"]
_FLANK_ROOM_SHARE, _MOST_FLANK_ROOM_MM = 0.1, 1.0
TOLERANCE_KEYS = {
    "width_mm": "width_tolerance_percent",
    "height_mm": "height_tolerance_percent",
    "area_mm2": "area_tolerance_percent",
    "offset_mm": "offset_tolerance_mm",
    "standoff_mm": "standoff_tolerance_mm",
}


class BeadSettings(SenseSection):
    """The bead sense: a laser profiler that follows the torch."""

    kind: Literal["bead"] = "bead"
    topic: str = "profile"
    """The PointCloud2 topic of the profiler."""
    laser: SectionName = ""
    """A `laser_line` section, whose camera serves as the profiler in place of `topic`."""
    joint: Joint = "bead"
    """What is welded: a bead on plate, a butt joint, a fillet or a WAAM wall. `groove` is the open
    joint ahead of the torch."""
    flush: bool = False
    """Whether a good butt weld is level with its plates. A flat profile is then judged. It could
    also be an unwelded joint, so another sense must vouch."""
    allow_tacks: bool = False
    """Whether a short swelling of the bead is taken for a tack beneath it, and for no defect."""
    lag_mm: float = Field(0.0, ge=-1000, le=1000)
    """How far the laser is behind the torch. For a groove it is negative: the laser leads."""
    scan: bool = False
    """Whether it sees the weld afterwards, in a pass with the arc off that the cell signals."""
    scan_speed_mm_s: float | None = Field(None, gt=0, le=5000)
    """The speed of that pass, where the cell reports none. It defaults to that of welding."""
    max_unseen_mm: float = Field(2.0, ge=0, le=1000)
    """How much of the seam's end may stay unprofiled in an ok weld. The laser sees the last
    `lag_mm` only if the torch runs on that far, and the cell reports its speed. In a scan it is
    also the widest step between profiles."""
    cloud_unit: Literal["m", "mm"] = "m"
    """The unit of the topic's points. ROS asks for metres, but some drivers send millimetres."""
    window_min_mm: float | None = None
    """Points with a smaller x are ignored."""
    window_max_mm: float | None = None
    """Points with a larger x are ignored."""
    calibration: Resource = ""
    """A file from `weld gauge`, whose scales are applied to each profile."""
    z_down: bool | None = Field(None, validate_default=True)
    """Whether z is the distance from the sensor; false for a Gocator or Keyence. Teach-in and
    `calibration` settle it. Until then z is taken as distance, and the sense does not vouch."""
    min_width_mm: float = Field(1.5, gt=0, le=100)
    """Anything narrower is spatter, not a bead."""
    min_height_mm: float = Field(0.2, gt=0, le=100)
    """Anything lower is a ripple of the plate, not a bead."""
    previous_height_mm: float | None = Field(None, ge=0, le=10000)
    """The wall's height before this layer, from which the layer's height is counted."""
    layer_height_mm: float | None = Field(None, gt=0, le=100)
    """How much a wall's median height grows with each layer."""
    first_layer_mm: float | None = Field(None, gt=0, le=100)
    """The height of a wall's first layer, if it differs from the others."""
    layer_tolerance_mm: float = Field(0.4, gt=0, le=100)
    """A layer that is further from its nominal height is `layer_height`."""
    max_waviness_mm: float | None = Field(None, gt=0, le=100)
    """A wall whose top is further from its own median for 3 mm is `uneven_layer`."""
    highest_taught_mm: float | None = Field(None, gt=0, le=10000)
    """The height of the highest wall that was taught. Above it, each flank may stray further, by a
    tenth of the extra height and at most 1 mm."""

    width_mm: float | None = Field(None, gt=0, le=500)
    """The nominal width, toe to toe."""
    width_tolerance_percent: float = Field(15.0, gt=0, le=100)
    """A width further from nominal is `bead_drift`."""
    height_mm: float | None = Field(None, gt=0, le=10000)
    """The nominal height."""
    height_tolerance_percent: float = Field(15.0, gt=0, le=100)
    """A height further from nominal is `bead_drift`."""
    area_mm2: float | None = Field(None, gt=0, le=100000)
    """The nominal area of the visible section."""
    area_tolerance_percent: float = Field(10.0, gt=0, le=100)
    """An area further from nominal is `bead_drift`."""
    offset_mm: float | None = None
    """The nominal x of the bead's centre."""
    offset_tolerance_mm: float = Field(0.5, gt=0, le=100)
    """A centre further from nominal is `bead_drift`."""
    standoff_mm: float | None = None
    """The nominal distance from the sensor to the plate."""
    standoff_tolerance_mm: float = Field(0.5, gt=0, le=100)
    """A distance further from nominal is `bead_drift`."""
    throat_mm: float | None = Field(None, gt=0, le=100)
    """The throat of a fillet on the drawing. Without it, the throat is not assessed."""
    min_toe_angle_deg: float | None = Field(None, gt=0, lt=180)
    """A steeper toe is `toe_angle`, whatever the quality level allows. A flat bead has 180°."""
    max_misalignment_mm: float | None = Field(None, gt=0, le=100)
    """A larger step between the plates is `misalignment`, whatever the quality level allows."""
    max_height_to_width: float | None = Field(None, gt=0, le=100)
    """A bead that is higher for its width is `peaked_bead`: the sign of a cold weld."""
    max_gap_mm: float | None = Field(None, gt=0, le=100)
    """A groove with a wider gap is `gap_too_wide`."""
    min_gap_mm: float | None = Field(None, gt=0, le=100)
    """A groove with a narrower gap is `gap_too_narrow`."""
    max_offset_mm: float | None = Field(None, gt=0, le=100)
    """A groove whose root is further from `offset_mm` is `joint_off_course`."""
    reinforcement_mm2: float = Field(0.0, ge=0, le=1000)
    """How much this pass deposits beyond the groove's area."""

    ramp_mm: float = Field(8.0, ge=0, le=200)
    """The length of a bead's start and stop, whose size and shape are not judged."""
    humping_percent: float = Field(30.0, gt=0, le=200)
    """A section that rises and falls again by this much is `humping`."""
    necking_percent: float = Field(20.0, gt=0, lt=100)
    """A bead this much narrower than the stretch before it is `necking`."""
    quality_level: Level = "C"
    """The ISO 5817 level that is screened for while welding."""
    limits: Resource = ""
    """A file of limits to use in place of the shipped iso5817.yaml."""
    hidden_model: Resource = ""
    """A model from `weld train geometry`, to estimate penetration and heat-affected zone."""

    @field_validator("z_down")
    @classmethod
    def _as_the_block_showed(cls, z_down: bool | None, info: ValidationInfo) -> bool | None:
        if z_down is None and (calibration := info.data.get("calibration")):
            with suppress(InputError):  # the gauge refuses it, if the sense is used
                return load_calibration(calibration).z_down
        return z_down

    @property
    def stated_z_down(self) -> bool | None:
        return True if self.laser else self.z_down

    @property
    def z_is_distance(self) -> bool:
        return self.stated_z_down is not False

    @property
    def mm_per_decoded_mm(self) -> float:
        """Clouds are decoded as metres."""
        return 0.001 if self.cloud_unit == "mm" and not self.laser else 1.0

    @property
    def is_direction_settled(self) -> bool:
        """A bead's nominal place comes from good welds, which were read with z as distance."""
        is_wall_taught = self.joint == "wall" and None not in (self.width_mm, self.offset_mm)
        return self.stated_z_down is not None or self.standoff_mm is not None or is_wall_taught

    @property
    def key_needed_to_vouch(self) -> str:
        return "" if self.joint == "groove" or self.is_direction_settled else "z_down"

    @property
    def can_vouch(self) -> bool:
        """With z the wrong way, a sunk seam reads as a good bead."""
        sees_a_bead = self.joint != "groove" and not self.flush
        return self.vouches and sees_a_bead and self.is_direction_settled

    @model_validator(mode="after")
    def _window_is_open(self) -> "BeadSettings":
        low, high = self.window_min_mm, self.window_max_mm
        if low is not None and high is not None and low >= high:
            raise ValueError("window_min_mm must be less than window_max_mm")
        return self

    @model_validator(mode="after")
    def _leads_only_in_a_groove(self) -> "BeadSettings":
        if (self.joint == "groove") != (self.lag_mm < 0):
            raise ValueError(
                "joint: groove and a negative lag_mm go together: give both or neither"
            )
        if self.joint == "groove":
            if self.max_offset_mm and self.offset_mm is None:
                raise ValueError("max_offset_mm counts from offset_mm: give that too")
            if (self.min_gap_mm or 0) >= (self.max_gap_mm or math.inf):
                raise ValueError("min_gap_mm must be less than max_gap_mm")
        elif self.max_gap_mm or self.min_gap_mm or self.max_offset_mm or self.reinforcement_mm2:
            raise ValueError(
                "the limits of a gap or an offset, and reinforcement, need joint: groove"
            )
        return self

    @model_validator(mode="after")
    def _keys_suit_their_use(self) -> "BeadSettings":
        if self.scan and self.lag_mm:
            raise ValueError("a profiler that scans does not ride with the torch: remove lag_mm")
        if self.flush and (self.joint != "butt" or self.scan):
            raise ValueError("flush needs joint: butt, and a profiler that trails the torch")
        if self.joint != "wall" and (self.layer_height_mm or self.max_waviness_mm):
            raise ValueError("layer_height_mm and max_waviness_mm need joint: wall")
        return self

    def programmed_speed_mm_s(self, procedure: Procedure) -> float:
        """Of the profiler along the seam."""
        if self.scan and self.scan_speed_mm_s:
            return self.scan_speed_mm_s
        return procedure.travel_speed_mm_s

    def flank_room_mm(self, height_mm: float) -> float:
        """A wall is as wide as its widest layer, and the higher it is, the more of it is hidden."""
        above_mm = max(height_mm - (self.highest_taught_mm or math.inf), 0.0)
        return min(_FLANK_ROOM_SHARE * above_mm, _MOST_FLANK_ROOM_MM)

    def tolerances(self) -> dict[str, tuple[float, float]]:
        """The nominal value and the tolerance, in the same unit, of each measure that has them."""
        found = {}
        for name, key in TOLERANCE_KEYS.items():
            if (nominal := getattr(self, name)) is not None:
                scale = nominal / 100 if key.endswith("percent") else 1
                found[name] = nominal, getattr(self, key) * scale
        return found
