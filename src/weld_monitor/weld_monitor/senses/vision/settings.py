"""The recipe's `vision` section."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from weld_monitor.core.settings import Resource, Section, SectionName, SenseSection

DEFAULT_MODEL = "tig-ss304"
FEATURE_MODEL = "look-features"
WHOLE_FRAME = "frame"
_ROUNDING = 1e-6
# With the length in the pattern, compiling it for Unicode would cost each process 6 MB.
_Name = Annotated[str, Field(pattern=r"^\w+$", max_length=64)]


class RegionSettings(Section):
    """One region of interest, in fractions of the frame's width and height."""

    x: float = Field(default=0.0, ge=-1, le=1)
    """Its left edge, from the frame's left edge or, with `follow_arc`, from the arc."""
    y: float = Field(default=0.0, ge=-1, le=1)
    """Its top edge, from the frame's top edge or, with `follow_arc`, from the arc."""
    width: float = Field(default=1.0, gt=0, le=1)
    """Its width."""
    height: float = Field(default=1.0, gt=0, le=1)
    """Its height."""
    follow_arc: bool = False
    """Whether it moves with the arc. It keeps its size and stops at the frame's edges."""
    contours: bool = False
    """Whether to pass on Canny contours instead of pixels, as for metal transfer."""
    squares: int = Field(default=0, ge=0, le=16)
    """How many square crops to spread along its longer side, as for humping. 0 keeps it whole."""

    @model_validator(mode="after")
    def _inside_frame(self) -> "RegionSettings":
        far_edge = max(self.x + self.width, self.y + self.height)
        if not self.follow_arc and (min(self.x, self.y) < 0 or far_edge > 1 + _ROUNDING):
            raise ValueError("the region leaves the frame: keep x + width and y + height in 0 to 1")
        return self


# What the splitter cuts when a recipe has no regions.
WHOLE_TABLE = {WHOLE_FRAME: RegionSettings()}
RegionTable = Annotated[
    dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")], RegionSettings],
    Field(max_length=16),
]


class VisionSettings(SenseSection):
    """What judges the camera's regions."""

    kind: Literal["vision"] = "vision"
    camera: SectionName = "camera"
    """The camera's section."""
    regions: RegionTable = {}
    """Named regions of the frame. With none, the whole frame is one region, named `frame`."""
    model: Resource = Field(DEFAULT_MODEL, min_length=1)
    """The model of each region that has none of its own: a shipped name, or a model's folder."""
    models: dict[_Name, Resource] = Field({}, max_length=16)
    """A model for each named region. An empty name leaves that region unjudged."""
    looks: dict[_Name, Resource] = Field({}, max_length=16)
    """The taught look of each named region, which is then judged by that alone, not by classes."""
    gross_score: float = Field(2.0, ge=1, le=1000)
    """The anomaly score above which a taught look stops a weld in its ignition or crater too."""
    arc_light: Resource = ""
    """What was taught of how the arc shines, and of how the cell looks without one."""
    defects: dict[_Name, _Name] = Field({}, max_length=100)
    """The defect that each named class stands for, or `good`. Other classes keep their names."""

    def model_of_regions(self) -> dict[str, str]:
        """The model of each region that is judged."""
        chosen = {name: self.models.get(name, self.model) for name in self.regions or WHOLE_TABLE}
        return {name: model for name, model in chosen.items() if model}
