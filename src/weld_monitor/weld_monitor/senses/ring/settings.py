"""The recipe's `ring` section."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from weld_monitor.core.settings import Resource, Section, SectionName, SenseSection

Fill = Literal["brightness", "constant", "median", "patch", "none"]
MAX_PART_TYPES = 64
_LENGTHS = ("radius", "seam_radius", "max_offset", "min_width", "max_width")
_Length = Annotated[float | None, Field(gt=0, le=100_000)]


class PartType(Section):
    """One kind of part. Give each length in pixels or, with `ring.mm_per_px`, in mm."""

    radius_px: _Length = None
    """The part's outer radius, by which its type is known."""
    radius_mm: _Length = None
    """The same in mm."""
    seam_radius_px: _Length = None
    """The radius of the seam's middle. Rings over 15% from it are not taken for the seam."""
    seam_radius_mm: _Length = None
    """The same in mm."""
    max_offset_px: _Length = None
    """The seam's centre further than this from the part's is `misalignment`."""
    max_offset_mm: _Length = None
    """The same in mm."""
    min_width_px: _Length = None
    """A seam narrower than this anywhere is `thin_seam`."""
    min_width_mm: _Length = None
    """The same in mm."""
    max_width_px: _Length = None
    """A seam wider than this anywhere is `wide_seam`."""
    max_width_mm: _Length = None
    """The same in mm."""

    def in_px(self, length: str, mm_per_px: float | None) -> float:
        """One of the lengths, named without its unit; 0 for a seam radius that is not given."""
        mm = getattr(self, f"{length}_mm")
        return mm / mm_per_px if mm and mm_per_px else getattr(self, f"{length}_px") or 0.0

    @model_validator(mode="after")
    def _each_length_once(self) -> "PartType":
        for length in _LENGTHS:
            given = sum(getattr(self, f"{length}_{unit}") is not None for unit in ("px", "mm"))
            if given > 1 or (not given and length != "seam_radius"):
                raise ValueError(f"give either {length}_px or {length}_mm")
        return self


class RingSettings(SenseSection):
    """Inspects a round seam from one picture along the part's axis."""

    kind: Literal["ring"] = "ring"
    enabled: bool = False
    """Whether the cell inspects round seams."""
    camera: SectionName = "camera"
    """The camera's section."""
    mm_per_px: float | None = Field(None, gt=0, le=100)
    """The size of a pixel on the part's face. With it, results are in mm too."""
    parts: dict[Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,39}$")], PartType] = Field(
        {}, max_length=MAX_PART_TYPES
    )
    """The part types by name, with their limits. A part of no type is never accepted."""
    radius_tolerance_percent: float = Field(3.0, gt=0, le=50)
    """How far a part's radius may be from that of its type."""
    min_continuity: float = Field(1.0, ge=0, le=1)
    """A seam that covers less of its circle than this has a `gap`."""
    surface: bool = True
    """Whether a part needs its surface judged, by `model` or `good_look`, to be accepted."""
    model: Resource = Field("", max_length=4096)
    """The classifier of seam tiles, which names surface defects."""
    reject_probability: float = Field(0.5, gt=0, lt=1)
    """A tile at least this likely to be defective rejects the part. Lower it for full recall."""
    good_look: Resource = Field("", max_length=4096)
    """What teach-in learnt of good seams. A tile unlike them is an `anomaly`."""
    good_look_model: str = Field("", max_length=64)
    """The checksum of the model whose features `good_look` holds. Teach-in sets it."""
    stain_fill: Fill = "brightness"
    """What replaces gold and violet stains. `constant`, `median` and `patch` hide what is below."""

    @model_validator(mode="after")
    def _lengths_agree(self) -> "RingSettings":
        for name, part in self.parts.items():
            px = {length: part.in_px(length, self.mm_per_px) for length in _LENGTHS}
            if not self.mm_per_px and any(getattr(part, f"{length}_mm") for length in _LENGTHS):
                raise ValueError(f"the part '{name}' has lengths in mm: give mm_per_px")
            if px["min_width"] >= px["max_width"] or px["seam_radius"] >= px["radius"]:
                raise ValueError(
                    f"the part '{name}' cannot exist: keep min_width under max_width, "
                    "and seam_radius under radius"
                )
        return self
