"""The recipe's `camera` and `regions` sections."""

from typing import Annotated

from pydantic import Field, model_validator

from weld_monitor.core.settings import Resource, Section

WHOLE_FRAME = "frame"
_ROUNDING = 1e-6


class CameraSettings(Section):
    """Where frames come from, and how those deeper than 8 bits are tone-mapped."""

    source: Resource = Field(default="", max_length=4096)
    """A V4L2 device, GStreamer pipeline, RTSP URL, video file or folder. Empty uses `topic`."""
    topic: str = Field(default="image_raw", min_length=1, max_length=255)
    """The Image topic. CompressedImage is read from the same name plus /compressed."""
    rate_hz: float = Field(default=0.0, ge=0, le=1000)
    """Frames a second from a file, folder or V4L2 device. 0 is its own rate; 50 for a folder."""
    loop: bool = False
    """Whether a file or folder starts again at its end."""
    device_size: str = Field(default="", pattern=r"^(\d{2,5}x\d{2,5})?$")
    """The size to ask of a V4L2 device, such as 1280x1024. Empty keeps its present size."""
    device_format: str = Field(default="", pattern=r"^\w{0,32}$")
    """The FFmpeg name of the format to ask of a V4L2 device, such as gray16le or mjpeg."""
    bit_depth: int = Field(default=0, ge=0, le=32)
    """The bits that a deep frame really uses. 0 learns 10, 12, 14 or 16 from the frames."""
    gamma: float = Field(default=1.0, ge=0.2, le=5)
    """Above 1 lifts the shadows of deep frames; about 2.2 suits a linear sensor."""

    @model_validator(mode="after")
    def _deep_enough(self) -> "CameraSettings":
        if 0 < self.bit_depth < 8:
            raise ValueError("bit_depth must be 8 or more, or 0 to learn it")
        return self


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
