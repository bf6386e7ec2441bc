"""The recipe's `camera` and `regions` sections."""

from typing import Annotated

from pydantic import Field

from weld_monitor.settings import Section


class CameraSettings(Section):
    """Where frames come from."""


class RegionSettings(Section):
    """One region of interest."""


# With no regions, the splitter gives one named "frame" that covers everything.
RegionTable = Annotated[dict[str, RegionSettings], Field(max_length=16)]
