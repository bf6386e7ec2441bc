"""The recipe's `camera` section."""

from typing import Literal

from pydantic import Field, model_validator

from weld_monitor.core.settings import NamedSection, Resource


class CameraSettings(NamedSection):
    """Where frames come from, and how those deeper than 8 bits are tone-mapped."""

    kind: Literal["camera"] = "camera"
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
    device_format: str = Field(default="", pattern=r"^\w*$", max_length=32)
    """The FFmpeg name of the format to ask of a V4L2 device, such as gray16le or mjpeg."""
    bit_depth: int = Field(default=0, ge=0, le=32)
    """The bits that a deep frame really uses. 0 learns 10, 12, 14 or 16 from the frames."""
    black_level: float = Field(default=-1.0, ge=-1, le=2**32)
    """The level of black in a deep frame. -1 learns a raised one from the darkest pixels seen."""
    gamma: float = Field(default=1.0, ge=0.2, le=5)
    """Above 1 lifts the shadows of deep frames; about 2.2 suits a linear sensor."""

    @model_validator(mode="after")
    def _deep_enough(self) -> "CameraSettings":
        if 0 < self.bit_depth < 8:
            raise ValueError("bit_depth must be 8 or more, or 0 to learn it")
        if self.bit_depth and self.black_level >= 2**self.bit_depth - 1:
            raise ValueError(f"black_level must be below white, {2**self.bit_depth - 1}")
        return self
